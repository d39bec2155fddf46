"""Argon2, in threads of its own so that signing in holds up no farmer."""

from secrets import token_urlsafe
from unicodedata import normalize

from anyio import CapacityLimiter, to_thread
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from fastapi import Request

HASHES_AT_ONCE = 2  # each takes 64 MB


class Passwords:
    def __init__(self) -> None:
        self._hasher = PasswordHasher()
        self._limiter = CapacityLimiter(HASHES_AT_ONCE)

    async def hash(self, password: str) -> str:
        return await to_thread.run_sync(
            self._hasher.hash, _same_on_any_keyboard(password), limiter=self._limiter
        )

    async def verify(self, stored: str | None, password: str) -> bool:
        """With nothing stored it takes as long, so the time does not tell which usernames exist."""
        if stored is None:
            await self.hash(token_urlsafe())
            return False
        try:
            return await to_thread.run_sync(
                self._hasher.verify, stored, _same_on_any_keyboard(password), limiter=self._limiter
            )
        except VerifyMismatchError:
            return False


def passwords_of(request: Request) -> Passwords:
    passwords: Passwords = request.app.state.passwords
    return passwords


def _same_on_any_keyboard(password: str) -> str:
    return normalize("NFKC", password)
