from itertools import product
from random import Random

import pytest
import torch

from pipeline.decoding.consensus import Consensus, count_phrases
from pipeline.decoding.sampling import Sampling
from pipeline.decoding.search import Search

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
        first, last = torch.tensor([0, 0, 0.75, 0.25, *[0] * 20]), torch.tensor([0, 1.0, *[0] * 22])
        return torch.where(tokens[:, None] == 0, first, last).log()

    def select(self, examples, rows):
        pass


def test_draws_follow_the_model_and_obey_the_guard():
    sampling, cpu = Sampling(0, 1, (0,), count=400, max_tokens=3, temperature=1), torch.device("cpu")
    free, guarded = sampling.run(Coin(), 2, cpu, lambda example, tokens, _: example == 0 or tokens == [3])
    assert free.count([2]) + free.count([3]) == 400 and 270 < free.count([2]) < 330
    assert guarded == [[3]] * 400


def test_consensus_prefers_what_the_others_share_if_it_is_rare(tmp_path):
    count_phrases(["a view of the bay", "a view of the hill"] * 9, tmp_path / "phrases.json")
    samples = ["a view of the sea", "a view of the town", "Fort Elm gate", "Fort Elm at dusk", "Old Fort Elm gate"]
    assert Consensus(tmp_path / "phrases.json").ranked(samples)[0] == "Fort Elm gate"
