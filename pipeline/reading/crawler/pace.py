"""When a host may next be asked: its rate, and the pauses that follow a refusal for asking too often."""

import threading
from dataclasses import dataclass, field

_REQUESTS_AT_ONCE = 4
_MOST_SLOWDOWN = 8.0
_RECOVERY = 0.9  # of the slowdown remains after each answer, so that the rate comes back over some twenty


@dataclass
class Pace:
    """Of one host. Times are those of `time.monotonic`."""

    interval: float  # between two requests, when the host is content
    slowdown: float = 1.0
    last_start: float = -float("inf")
    paused_until: float = -float("inf")
    pauses: int = 0  # in a row, with no answer between them
    turn: threading.Lock = field(default_factory=threading.Lock)
    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_REQUESTS_AT_ONCE))
    _last_refusal: float = -float("inf")
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def next_start(self) -> float:
        return max(self.last_start + self.interval * self.slowdown, self.paused_until)

    def pause_until(self, moment: float) -> None:
        with self._lock:
            self.paused_until = max(self.paused_until, moment)

    def count_refusal(self, asked_at: float, now: float, slows_down: bool) -> None:
        """Requests that were under way together are refused together, and count as one."""
        with self._lock:
            if asked_at >= self._last_refusal:
                self._last_refusal = now
                self.pauses += 1
                if slows_down:
                    self.slowdown = min(2 * self.slowdown, _MOST_SLOWDOWN)

    def count_answer(self, asked_at: float) -> None:
        """An answer to a request from before the last refusal says nothing of the host's mood now."""
        with self._lock:
            if asked_at >= self._last_refusal:
                self.pauses = 0
                self.slowdown = max(1.0, _RECOVERY * self.slowdown)
