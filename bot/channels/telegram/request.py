"""aiohttp under python-telegram-bot's `Bot`: it takes much less CPU for a call than the default, httpx."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from http import HTTPStatus
from typing import Any

import aiohttp
import msgspec
from telegram.error import BadRequest, Forbidden, NetworkError, RetryAfter, TelegramError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

from bot.sending import TIMEOUT_S, never_left, time_limit

DOWNLOAD_TIMEOUT_S = 20.0
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class _Answer(msgspec.Struct, frozen=True):
    ok: bool
    description: str = ""
    parameters: dict[str, int] = {}


class AiohttpRequest(BaseRequest):
    _session: aiohttp.ClientSession

    @property
    def read_timeout(self) -> float:
        return TIMEOUT_S

    async def initialize(self) -> None:
        self._session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        """One time limit covers the whole call."""
        timeout = time_limit(read_timeout if isinstance(read_timeout, int | float) else None)
        form = _form(request_data) if request_data else None
        with _without_token():
            async with self._session.request(method, url, data=form, timeout=timeout) as response:
                return response.status, await response.read()

    async def call(self, url: str, parameters: Mapping[str, str | None]) -> None:
        """For the calls of every turn. `Bot` would spend as long on a result that we never read."""
        given = {name: value for name, value in parameters.items() if value is not None}
        form = URL.build(query=given).raw_query_string.encode()
        with _without_token():
            async with self._session.post(url, data=form, headers=_FORM, timeout=time_limit()) as response:
                if error := _error_in(response.status, await response.read()):
                    raise error

    async def download(self, url: str, max_bytes: int) -> bytes | None:
        """None as soon as it proves larger, whatever size was claimed for it."""
        content, timeout = bytearray(), aiohttp.ClientTimeout(DOWNLOAD_TIMEOUT_S)
        with _without_token():
            async with self._session.get(url, timeout=timeout, raise_for_status=True) as response:
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > max_bytes:
                        return None
        return bytes(content)


@contextmanager
def _without_token() -> Iterator[None]:
    """Errors leave out aiohttp's text, which may hold the token."""
    try:
        yield
    except (aiohttp.ClientError, TimeoutError) as error:
        name = type(error).__name__
        if never_left(error):
            raise NetworkError(f"Telegram cannot be reached ({name})") from None
        raise TimedOut(f"Telegram gave no answer, so the outcome is unknown ({name})") from None


def _error_in(status: int, body: bytes) -> TelegramError | None:
    try:
        answer = msgspec.json.decode(body, type=_Answer)
    except (msgspec.DecodeError, UnicodeDecodeError):
        answer = _Answer(False, f"The answer is not Telegram's (HTTP {status})")
    if answer.ok:
        return None
    if status == HTTPStatus.OK:  # something took the message, so it may have arrived
        return TimedOut(answer.description)
    if wait_s := answer.parameters.get("retry_after"):
        return RetryAfter(timedelta(seconds=wait_s))
    return {400: BadRequest, 403: Forbidden}.get(status, NetworkError)(answer.description)


def _form(request_data: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(request_data.json_parameters)
    for name, (filename, content, content_type) in request_data.multipart_data.items():
        form.add_field(name, content, filename=filename, content_type=content_type)
    return form
