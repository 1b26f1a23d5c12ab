"""Batched beam search. Width 1 is greedy search."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from ...core.devices import has_queue

_STEPS_UNREAD = 4  # on a GPU. More would save waits, but decode on for examples that are done
_STEERED_CHOICES = 24  # of each beam's next tokens, as a guard or a bonus may pass over the likeliest


class Reward(NamedTuple):
    amount: float  # added to the output's score; minus infinity forbids the output
    gist: Hashable = None  # if several outputs have the same one, only the best of them stays in the beam


# Each is given an example's index, its tokens without start and end, and whether the output would end there.
Guard = Callable[[int, list[int], bool], bool]  # whether the output is allowed
Bonus = Callable[[int, list[int], bool], Reward]


class Stepper(Protocol):
    """A decoder's state. Each example has the same number of adjacent rows, one per beam."""

    def step(self, tokens: Tensor) -> Tensor:
        """Take each row's latest token; return log-probabilities [rows, vocabulary] for the next."""

    def select(self, examples: Tensor, rows: Tensor) -> None:
        """Go on with these of the current examples, and with these of the current rows as their beams."""


class Hypothesis(NamedTuple):
    tokens: list[int]  # without the start and end tokens
    score: float


class _Candidate(NamedTuple):
    """One beam with one more token."""

    place: int  # among its example's candidates
    tokens: list[int]
    is_finished: bool
    score: float
    gist: Hashable


class _Step(NamedTuple):
    """What one step found, still on the device."""

    prefixes: Tensor  # [rows, length]
    rows: Tensor  # [active, width]: the prefixes of each example's best candidates
    endings: Tensor  # [active, width]: their scores if they end here, else minus infinity
    leaders: Tensor  # [active]: the best score that goes on


@dataclass(frozen=True)
class Search:
    start: int
    end: int
    banned: tuple[int, ...]
    width: int
    max_tokens: int
    length_penalty: float = 1.0  # a score is log-probability / length ** length_penalty
    patience: int = 1  # it waits for this many times `width` finished outputs

    def run(self, stepper: Stepper, examples: int, device: torch.device) -> list[Hypothesis]:
        """Each example's best output, of at least one token. The stepper starts with a row per example."""
        nothing = Hypothesis([], -torch.inf)
        return [outputs[0] if outputs else nothing for outputs in self.ranked(stepper, examples, device)]

    @torch.inference_mode()
    def ranked(
        self,
        stepper: Stepper,
        examples: int,
        device: torch.device,
        guard: Guard | None = None,
        bonus: Bonus | None = None,
    ) -> list[list[Hypothesis]]:
        """All of each example's finished outputs, the best first."""
        finished: list[list[Hypothesis]] = [[] for _ in range(examples)]
        active = list(range(examples))
        prefixes = torch.full((examples, 1), self.start, device=device)  # [rows, length]
        totals = torch.zeros(examples, 1, device=device)  # [active, beams]
        banned = torch.tensor([token for token in self.banned if token != self.end], dtype=torch.long, device=device)
        # A guard or a bonus reads the text at every step anyway.
        read_every = _STEPS_UNREAD if has_queue(device) and not (guard or bonus) else 1
        unread: list[_Step] = []

        for length in range(1, self.max_tokens + 2):
            log_probs = self._allowed(stepper.step(prefixes[:, -1]), length, banned)
            # No beam gives more than this many of the best, so the rest of its vocabulary can go at once.
            choices = min(max(2 * self.width, _STEERED_CHOICES if guard or bonus else 0), log_probs.shape[1])
            log_probs, words = log_probs.topk(choices)
            beams = totals.shape[1]
            candidates, words = (totals.reshape(-1, 1) + log_probs).view(len(active), -1), words.view(len(active), -1)
            scores = candidates / length**self.length_penalty
            if guard or bonus:
                scores = self._steered(scores, words, prefixes.view(len(active), beams, -1), active, guard, bonus)
            # At most `width` of these end here, which leaves `width` to go on.
            best, flat = scores.topk(min(2 * self.width, beams * choices))
            rows = flat // choices + beams * torch.arange(len(active), device=device)[:, None]
            tokens = words.gather(1, flat)
            ends = tokens == self.end
            endings = best.masked_fill(~ends, -torch.inf)[:, : self.width]
            best, ranks = best.masked_fill(ends, -torch.inf).topk(min(self.width, best.shape[1]))
            totals = candidates.gather(1, flat.gather(1, ranks)).masked_fill(~best.isfinite(), -torch.inf)
            unread.append(_Step(prefixes, rows[:, : self.width], endings, best[:, 0]))

            kept = torch.arange(len(active), device=device)
            if len(unread) == read_every or length > self.max_tokens:
                slots = self._collect(unread, [finished[example] for example in active])
                if not slots:
                    break
                kept, active, unread = torch.tensor(slots, device=device), [active[slot] for slot in slots], []
            totals, parents = totals[kept], rows.gather(1, ranks)[kept].flatten()
            prefixes = torch.cat([prefixes[parents], tokens.gather(1, ranks)[kept].view(-1, 1)], dim=1)
            stepper.select(kept, parents)

        return [sorted(outputs, key=lambda output: -output.score) for outputs in finished]

    def _collect(self, steps: list[_Step], finished: list[list[Hypothesis]]) -> list[int]:
        """Add the outputs that ended to each active example's, and give the places of the examples that go on.

        What an example wrote after it was done is ignored, so the result is that of reading after every step.
        """
        slots, enough = list(range(len(finished))), self.width * self.patience
        for step in steps:
            prefixes = step.prefixes.cpu()
            rows, endings, leaders = step.rows.tolist(), step.endings.tolist(), step.leaders.tolist()
            for slot in slots:
                ended = [(row, score) for row, score in zip(rows[slot], endings[slot], strict=True) if isfinite(score)]
                finished[slot] += [Hypothesis(prefixes[row, 1:].tolist(), score) for row, score in ended]
            slots = [slot for slot in slots if _goes_on(finished[slot], leaders[slot], enough)]
        return slots

    def _allowed(self, log_probs: Tensor, length: int, banned: Tensor) -> Tensor:
        if length > self.max_tokens:
            is_end = torch.arange(log_probs.shape[1], device=log_probs.device) == self.end
            return log_probs.float().masked_fill(~is_end, -torch.inf)
        if length == 1:  # an output is never empty
            banned = torch.cat([banned, banned.new_full((1,), self.end)])
        return log_probs.float().index_fill(1, banned, -torch.inf)

    def _steered(
        self,
        scores: Tensor,
        words: Tensor,
        prefixes: Tensor,
        active: list[int],
        guard: Guard | None,
        bonus: Bonus | None,
    ) -> Tensor:
        """[examples, candidates] with their bonus. All but the best few that the guard allows become -inf."""
        steered = torch.full(scores.shape, -torch.inf)
        choices = scores.shape[1] // prefixes.shape[1]
        rows = zip(active, scores.tolist(), words.tolist(), prefixes[..., 1:].tolist(), strict=True)
        for slot, (example, plain_scores, tokens, written) in enumerate(rows):
            candidates = []
            for place, (score, token) in enumerate(zip(plain_scores, tokens, strict=True)):
                if score > -torch.inf:
                    prefix, is_finished = written[place // choices], token == self.end
                    output = prefix if is_finished else [*prefix, token]
                    reward = bonus(example, output, is_finished) if bonus else Reward(0)
                    candidates.append(_Candidate(place, output, is_finished, score + reward.amount, reward.gist))
            kept = self._best_allowed(candidates, example, guard)
            steered[slot, [each.place for each in kept]] = torch.tensor([each.score for each in kept])
        return steered.to(scores.device)

    def _best_allowed(self, candidates: list[_Candidate], example: int, guard: Guard | None) -> list[_Candidate]:
        """A guard is slow, so it is asked from the best down, and only until there are enough."""
        kept: list[_Candidate] = []
        gists: set[Hashable] = set()
        for candidate in sorted(candidates, key=lambda each: each.score, reverse=True):
            if len(kept) == 2 * self.width or candidate.score == -torch.inf:
                break
            is_repeat = candidate.gist is not None and candidate.gist in gists
            if not is_repeat and (not guard or guard(example, candidate.tokens, candidate.is_finished)):
                kept.append(candidate)
                gists.add(candidate.gist)
        return kept


def _goes_on(finished: list[Hypothesis], leader: float, enough: int) -> bool:
    """Poor outputs that end early must not stop a better one that is still being written."""
    if leader == -torch.inf:
        return False
    return len(finished) < enough or leader > max(output.score for output in finished)
