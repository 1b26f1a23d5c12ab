"""Batched beam search. Width 1 is greedy search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

# Whether an example's output may go on so, or may end so if the flag is set. The tokens are without start and end.
Guard = Callable[[int, list[int], bool], bool]
# What is added to the score of such an output.
Bonus = Callable[[int, list[int], bool], float]
_PATIENCE = 3  # a bonus may come late, so a search with one waits for this many times as many outputs
_STEERED_CHOICES = 24  # of each beam's next tokens, as a guard or a bonus may pass over the likeliest


class Stepper(Protocol):
    """A decoder's state. Each example has the same number of adjacent rows, one per beam."""

    def step(self, tokens: Tensor) -> Tensor:
        """Take each row's latest token; return log-probabilities [rows, vocabulary] for the next."""

    def select(self, examples: Tensor, rows: Tensor) -> None:
        """Go on with these of the current examples, and with these of the current rows as their beams."""


class Hypothesis(NamedTuple):
    tokens: list[int]  # without the start and end tokens
    score: float


@dataclass(frozen=True)
class Search:
    start: int
    end: int
    banned: tuple[int, ...]
    width: int
    max_tokens: int
    length_penalty: float = 1.0  # a score is log-probability / length ** length_penalty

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
        enough = self.width * (_PATIENCE if bonus else 1)
        active = list(range(examples))
        prefixes = torch.full((examples, 1), self.start, device=device)  # [rows, length]
        totals = torch.zeros(examples, 1, device=device)  # [active, beams]

        for length in range(1, self.max_tokens + 2):
            log_probs = self._allowed(stepper.step(prefixes[:, -1]), length)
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

            for slot, rank in (ends & best.isfinite())[:, : self.width].nonzero().tolist():
                output = prefixes[rows[slot, rank], 1:].tolist()
                finished[active[slot]].append(Hypothesis(output, best[slot, rank].item()))

            best, ranks = best.masked_fill(ends, -torch.inf).topk(min(self.width, best.shape[1]))
            totals = candidates.gather(1, flat.gather(1, ranks)).masked_fill(~best.isfinite(), -torch.inf)
            leaders = best[:, 0].tolist()
            slots = [slot for slot, example in enumerate(active) if _goes_on(finished[example], leaders[slot], enough)]
            if not slots:
                break
            kept = torch.tensor(slots, device=device)
            active, totals = [active[slot] for slot in slots], totals[kept]
            parents = rows.gather(1, ranks)[kept].flatten()
            prefixes = torch.cat([prefixes[parents], tokens.gather(1, ranks)[kept].view(-1, 1)], dim=1)
            stepper.select(kept, parents)

        return [sorted(outputs, key=lambda output: -output.score) for outputs in finished]

    def _allowed(self, log_probs: Tensor, length: int) -> Tensor:
        if length > self.max_tokens:
            is_end = torch.arange(log_probs.shape[1], device=log_probs.device) == self.end
            return log_probs.float().masked_fill(~is_end, -torch.inf)
        banned = [token for token in self.banned if token != self.end] + [self.end] * (length == 1)
        return log_probs.float().index_fill(1, log_probs.new_tensor(banned, dtype=torch.long), -torch.inf)

    def _steered(
        self,
        scores: Tensor,
        words: Tensor,
        prefixes: Tensor,
        active: list[int],
        guard: Guard | None,
        bonus: Bonus | None,
    ) -> Tensor:
        """With their bonus; only the best that the guard allows are kept, and it is asked no more than that needs."""
        steered = torch.full(scores.shape, -torch.inf)
        choices = scores.shape[1] // prefixes.shape[1]
        rows = zip(active, scores.tolist(), words.tolist(), prefixes[..., 1:].tolist(), strict=True)
        for slot, (example, own, tokens, written) in enumerate(rows):
            outputs = {
                place: (written[place // choices] + [token] * (token != self.end), token == self.end)
                for place, token in enumerate(tokens)
                if own[place] > -torch.inf
            }
            bonuses = {place: bonus(example, *output) if bonus else 0 for place, output in outputs.items()}
            kept: dict[object, int] = {}
            for place in sorted(outputs, key=lambda at: own[at] + bonuses[at], reverse=True):
                # Outputs with equal bonuses say the same, in other case or punctuation, and would fill the beam.
                kind = (bonuses[place], outputs[place][1]) if bonuses[place] else place
                if bonuses[place] > -torch.inf and kind not in kept and (not guard or guard(example, *outputs[place])):
                    kept[kind] = place
                    if len(kept) == 2 * self.width:
                        break
            steered[slot, list(kept.values())] = torch.tensor([own[place] + bonuses[place] for place in kept.values()])
        return steered.to(scores.device)


def _goes_on(finished: list[Hypothesis], leader: float, enough: int) -> bool:
    """Poor outputs that end early must not stop a better one that is still being written."""
    if leader == -torch.inf:
        return False
    return len(finished) < enough or leader > max(output.score for output in finished)
