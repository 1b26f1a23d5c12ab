from itertools import product
from random import Random

import pytest
import torch

from pipeline.learning.decoding.search import Reward, Search

START, END, WORDS = 0, 1, (2, 3, 4)
CPU = torch.device("cpu")


def random_language(example, prefix):
    random = Random(f"{example} {prefix}")
    return torch.tensor([random.gauss(0, 1.5) for _ in range(5)]).log_softmax(dim=0)


class Toy:
    """Its next-token distribution depends on the example and on the whole prefix."""

    def __init__(self, examples, language):
        self.rows, self.language = [(example, ()) for example in examples], language
        self.examples = list(examples)

    def step(self, tokens):
        self.rows = [
            (example, (*past, token)) for (example, past), token in zip(self.rows, tokens.tolist(), strict=True)
        ]
        return torch.stack([self.language(*row) for row in self.rows])

    def select(self, examples, rows):
        self.rows = [self.rows[row] for row in rows.tolist()]
        self.examples = [self.examples[example] for example in examples.tolist()]
        beams = len(self.rows) // len(self.examples)
        assert [example for example, _ in self.rows] == [example for example in self.examples for _ in range(beams)]


def search(examples, width, max_tokens=6, penalty=1.0, language=random_language):
    return Search(START, END, (START,), width, max_tokens, penalty).run(Toy(examples, language), len(examples), CPU)


def score(example, tokens, penalty):
    path = (START, *tokens, END)
    total = sum(random_language(example, path[:at])[path[at]].item() for at in range(1, len(path)))
    return total / (len(tokens) + 1) ** penalty


def test_width_one_is_greedy():
    for example, output in enumerate(search(range(30), width=1)):
        tokens = []
        while len(tokens) < 6:
            log_probs = random_language(example, (START, *tokens))
            token = max([*WORDS, END] if tokens else WORDS, key=log_probs.__getitem__)
            if token == END:
                break
            tokens.append(token)
        assert output.tokens == tokens


@pytest.mark.parametrize("penalty", [0.0, 1.0, 2.0])
def test_a_wide_beam_finds_the_best_of_all_outputs(penalty):
    everything = [list(tokens) for length in (1, 2, 3) for tokens in product(WORDS, repeat=length)]
    for example, output in enumerate(search(range(8), width=40, max_tokens=3, penalty=penalty)):
        assert output.tokens == max(everything, key=lambda tokens: score(example, tokens, penalty))
        assert output.score == pytest.approx(score(example, output.tokens, penalty), abs=1e-5)


@pytest.mark.parametrize("width", [2, 3, 5])
def test_company_in_the_batch_changes_nothing(width):
    assert search(range(12), width) == [search([example], width)[0] for example in range(12)]


@pytest.mark.parametrize(("width", "patience"), [(1, 1), (2, 1), (3, 2), (9, 1)])
def test_reading_the_device_seldom_changes_nothing(width, patience, monkeypatch):
    def ranked():
        search = Search(START, END, (START,), width, 9, patience=patience)
        return search.ranked(Toy(range(12), random_language), 12, CPU)

    at_every_step = ranked()
    monkeypatch.setattr("pipeline.learning.decoding.search.has_queue", lambda device: True)
    assert ranked() == at_every_step


def test_early_poor_endings_do_not_stop_a_good_output():
    def confident(_, prefix):
        return torch.tensor([0, 0.97, 0.01, 0.01, 0.01] if len(prefix) > 5 else [0, 0.05, 0.93, 0.01, 0.01]).log()

    assert search([0], width=2, max_tokens=9, language=confident)[0].tokens == [2] * 5


def test_an_output_is_neither_empty_nor_endless_nor_banned():
    assert search([0], 3, language=lambda *_: torch.tensor([-1.0, 0, -9, -8, -9]))[0].tokens == [3]
    assert search([0], 1, language=lambda *_: torch.tensor([0, -99.0, -1, -2, -2]))[0].tokens == [2] * 6


class Coin:
    """Token 2 three times in four, else token 3; then the end."""

    def step(self, tokens):
        return torch.where(tokens[:, None] == 0, torch.tensor([0, 0, 0.75, 0.25]), torch.tensor([0, 1.0, 0, 0])).log()

    def select(self, examples, rows):
        pass


def test_a_guard_and_a_bonus_each_steer_their_own_example():
    ranked = Search(0, 1, (0,), 2, 3, length_penalty=0).ranked(
        Coin(),
        3,
        torch.device("cpu"),
        guard=lambda example, tokens, _: example != 1 or tokens == [3],
        bonus=lambda example, tokens, _: Reward(5.0 if example == 2 and tokens == [3] else 0),
    )
    assert [[output.tokens for output in outputs] for outputs in ranked] == [[[2], [3]], [[3]], [[3], [2]]]
    assert ranked[2][0].score == pytest.approx(5 + torch.tensor(0.25).log().item())


def test_of_outputs_with_one_gist_only_the_best_stays():
    ranked = Search(0, 1, (0,), 2, 3).ranked(Coin(), 1, CPU, bonus=lambda *_: Reward(0, gist="the same"))
    assert [output.tokens for output in ranked[0]] == [[2]]
