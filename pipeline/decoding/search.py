"""Batched beam search. Width 1 is greedy search."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor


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

    @torch.inference_mode()
    def run(self, stepper: Stepper, examples: int, device: torch.device) -> list[Hypothesis]:
        """Each example's best output, of at least one token. The stepper starts with a row per example."""
        finished: list[list[Hypothesis]] = [[] for _ in range(examples)]
        active = list(range(examples))
        prefixes = torch.full((examples, 1), self.start, device=device)  # [rows, length]
        totals = torch.zeros(examples, 1, device=device)  # [active, beams]

        for length in range(1, self.max_tokens + 2):
            log_probs = self._allowed(stepper.step(prefixes[:, -1]), length)
            beams, vocabulary = totals.shape[1], log_probs.shape[1]
            candidates = (totals.reshape(-1, 1) + log_probs).view(len(active), beams * vocabulary)
            # At most `width` of these end here, which leaves `width` to go on.
            best, flat = candidates.topk(min(2 * self.width, beams * vocabulary))
            rows = flat // vocabulary + beams * torch.arange(len(active), device=device)[:, None]
            tokens = flat % vocabulary
            ends = tokens == self.end
            scale = length**self.length_penalty

            for slot, rank in (ends & best.isfinite())[:, : self.width].nonzero().tolist():
                output = prefixes[rows[slot, rank], 1:].tolist()
                finished[active[slot]].append(Hypothesis(output, best[slot, rank].item() / scale))

            totals, ranks = best.masked_fill(ends, -torch.inf).topk(min(self.width, best.shape[1]))
            leaders = (totals[:, 0] / scale).tolist()
            slots = [slot for slot, example in enumerate(active) if self._goes_on(finished[example], leaders[slot])]
            if not slots:
                break
            kept = torch.tensor(slots, device=device)
            active, totals = [active[slot] for slot in slots], totals[kept]
            parents = rows.gather(1, ranks)[kept].flatten()
            prefixes = torch.cat([prefixes[parents], tokens.gather(1, ranks)[kept].view(-1, 1)], dim=1)
            stepper.select(kept, parents)

        nothing = Hypothesis([], -torch.inf)
        return [max(outputs, key=lambda output: output.score, default=nothing) for outputs in finished]

    def _allowed(self, log_probs: Tensor, length: int) -> Tensor:
        forbidden = torch.zeros(log_probs.shape[1], dtype=torch.bool, device=log_probs.device)
        forbidden[list(self.banned) if length <= self.max_tokens else slice(None)] = True
        forbidden[self.end] = length == 1
        return log_probs.float().masked_fill(forbidden, -torch.inf)

    def _goes_on(self, finished: list[Hypothesis], leader: float) -> bool:
        """Poor outputs that end early must not stop a better one that is still being written."""
        if leader == -torch.inf:
            return False
        return len(finished) < self.width or leader > max(output.score for output in finished)
