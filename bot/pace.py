"""How fast one sender may write. Each server counts for itself, in memory."""

from math import ceil

from fastapi import HTTPException

from bot.clock import Clock
from bot.store.contacts import Address

BURST = 200  # several whole dialogs
SECONDS_PER_MESSAGE = 0.5
_TIDY_FROM = 1000


class Pace:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._rested_at: dict[Address, float] = {}  # when each has its whole burst again
        self._tidy_at = _TIDY_FROM

    def require(self, sender: Address) -> None:
        """Refuses before anything is stored or acknowledged, so the channel delivers the message again."""
        if wait_s := self.reserve(sender):
            self._rested_at[sender] -= SECONDS_PER_MESSAGE
            raise HTTPException(429, "This sender is writing too fast.", {"Retry-After": str(ceil(wait_s))})

    def reserve(self, sender: Address) -> float:
        """Counts a message, and gives the seconds until it may be taken."""
        now = self._clock().timestamp()
        if len(self._rested_at) >= self._tidy_at:
            self._rested_at = {each: at for each, at in self._rested_at.items() if at > now}
            self._tidy_at = _TIDY_FROM + 2 * len(self._rested_at)
        at = self._rested_at[sender] = max(self._rested_at.get(sender, now), now) + SECONDS_PER_MESSAGE
        return max(0.0, at - now - BURST * SECONDS_PER_MESSAGE)
