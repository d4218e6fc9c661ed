"""Slows the guessing of passwords and of the set-up code."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from quor.errors import QuorError

WINDOW = 300  # seconds
# The limit for an account alone is the highest, so that one stranger cannot lock its owner out.
PER_ACCOUNT_AND_ADDRESS, PER_ADDRESS, PER_ACCOUNT = 10, 30, 100


class Throttled(QuorError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many attempts. Try again in {seconds} seconds.")
        self.seconds = seconds


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.on_failure: Callable[[str, str], None] = lambda account, address: None
        self._clock = clock
        self._failures: deque[tuple[float, str, str]] = deque()

    def note(self, account: str, address: str) -> None:
        """A failure on another server."""
        self._failures.append((self._forget_old(), account, address))

    def _forget_old(self) -> float:
        now = self._clock()
        while self._failures and self._failures[0][0] <= now - WINDOW:
            self._failures.popleft()
        return now

    @contextmanager
    def attempt(self, account: str, address: str) -> Iterator[None]:
        """Counts as a failure from the start, so that guesses made at once count too, unless it succeeds."""
        now = self._forget_old()
        for most, times in (
            (PER_ACCOUNT_AND_ADDRESS, [at for at, *who in self._failures if who == [account, address]]),
            (PER_ADDRESS, [at for at, _, where in self._failures if where == address]),
            (PER_ACCOUNT, [at for at, who, _ in self._failures if who == account]),
        ):
            if len(times) >= most:
                raise Throttled(math.ceil(times[-most] + WINDOW - now))
        self._failures.append(failure := (now, account, address))
        try:
            yield
        except BaseException:
            self.on_failure(account, address)
            raise
        if failure in self._failures:
            self._failures.remove(failure)
