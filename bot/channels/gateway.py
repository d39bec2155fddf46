"""Sends SMS through any HTTP gateway that takes our JSON."""

from datetime import timedelta
from http import HTTPStatus
from typing import Self

import aiohttp

from bot.courier import Failure
from bot.dialog.messages import Reply

TIMEOUT_S = 10.0
MAX_RETRY_AFTER_S = 3600
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class SmsGateway:
    def __init__(self, url: str, token: str | None) -> None:
        self._url = url
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(headers=self._headers, timeout=aiohttp.ClientTimeout(TIMEOUT_S))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def send(self, message_id: str, phone: str, reply: Reply) -> Failure | None:
        """A repeat has the same id. Failures leave out the URL and the answer, which may hold a secret."""
        body = {"id": message_id, "to": phone, "text": reply.text}
        try:
            async with self._session.post(self._url, json=body, allow_redirects=False) as response:
                status, wait = response.status, response.headers.get("Retry-After", "")
        except (aiohttp.ClientError, TimeoutError) as error:
            return Failure(f"The gateway cannot be reached ({type(error).__name__})")
        if status < HTTPStatus.MULTIPLE_CHOICES:
            return None
        return Failure(
            f"The gateway answered {status}",
            permanent=status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _PASSING,
            retry_after=timedelta(seconds=min(int(wait), MAX_RETRY_AFTER_S)) if wait.isdecimal() else None,
        )
