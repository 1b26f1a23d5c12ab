"""Drawing several outputs for each example."""

from dataclasses import dataclass

import torch

from pipeline.decoding.search import Guard, Stepper

_CHOICES = 20  # the likeliest tokens, among which each is drawn


@dataclass(frozen=True)
class Sampling:
    start: int
    end: int
    banned: tuple[int, ...]
    count: int
    max_tokens: int
    temperature: float

    @torch.inference_mode()
    def run(self, stepper: Stepper, examples: int, device: torch.device, guard: Guard | None) -> list[list[list[int]]]:
        """Each example's draws that came to an end; if none did, the rest. Its rows vary in number."""
        # All examples get the same noise, so that a caption does not depend on its batch or on a seed.
        uniform = torch.rand(self.max_tokens + 1, self.count, _CHOICES, generator=torch.Generator().manual_seed(0))
        noise = -(-uniform.log()).log()
        banned = torch.tensor(self.banned, dtype=torch.long, device=device)
        finished: list[list[list[int]]] = [[] for _ in range(examples)]
        # Draws that have written the same so far share a row.
        rows: list[tuple[int, list[int], list[int]]] = [(at, [], list(range(self.count))) for at in range(examples)]
        for length in range(self.max_tokens + 1):
            latest = torch.tensor([written[-1] if written else self.start for _, written, _ in rows], device=device)
            likeliest = stepper.step(latest).index_fill_(1, banned, -torch.inf).topk(_CHOICES)
            log_probs, choices = likeliest.values.cpu() / self.temperature, likeliest.indices.tolist()
            possible = log_probs.isfinite().sum(dim=1).tolist()
            parents, children = [], []
            for row, (example, written, draws) in enumerate(rows):
                orders = (
                    (log_probs[row] + noise[length, draws]).argsort(dim=1, descending=True)[:, : possible[row]].tolist()
                )
                wishes = {
                    draw: [choices[row][rank] for rank in order] for draw, order in zip(draws, orders, strict=True)
                }
                for token, takers in self._next_tokens(example, written, wishes, guard).items():
                    if token == self.end:
                        finished[example] += [written] * len(takers)
                    else:
                        parents.append(row)
                        children.append((example, [*written, token], takers))
            if not children or length == self.max_tokens:
                break
            rows = children
            stepper.select(torch.tensor([example for example, _, _ in rows]), torch.tensor(parents, device=device))
        ended = {example for example, own in enumerate(finished) if own}
        for example, written, draws in rows:
            if example not in ended and written:
                finished[example] += [written] * len(draws)
        return finished

    def _next_tokens(
        self, example: int, written: list[int], wishes: dict[int, list[int]], guard: Guard | None
    ) -> dict[int, list[int]]:
        """Each draw takes its first wish that is allowed; token -> the draws that take it."""

        def is_allowed(token: int) -> bool:
            if token == self.end:
                return bool(written) and (not guard or guard(example, written, True))
            return not guard or guard(example, [*written, token], False)

        taken: dict[int, list[int]] = {}
        for draw, tokens in wishes.items():
            token = next((token for token in tokens if token in taken or is_allowed(token)), None)
            if token is not None:
                taken.setdefault(token, []).append(draw)
        return taken
