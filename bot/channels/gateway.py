"""What an SMS gateway's adapter provides. It only translates; `sms` does the rest for all of them."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from datetime import timedelta
from http import HTTPStatus
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

import aiohttp
from fastapi import Request, Response
from msgspec import Struct
from pydantic import AfterValidator, BaseModel, HttpUrl, SecretStr, ValidationInfo

from bot.sending import Failure, Outgoing, never_left, time_limit

ENV_PREFIX = "BHUMITRA_"
MAX_RETRY_AFTER_S = 3600
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def _is_url(url: SecretStr) -> SecretStr:
    HttpUrl(url.get_secret_value())
    return url


def _is_plain(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret.get_secret_value()):
        raise ValueError("it takes 1 to 256 of the characters A-Z, a-z, 0-9, _ and -")
    return secret


BaseUrl = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]
SecretUrl = Annotated[SecretStr, AfterValidator(_is_url)]
PlainSecret = Annotated[SecretStr, AfterValidator(_is_plain)]


def needs(*names: str) -> AfterValidator:
    """For a setting that is of no use without these, which are declared before it."""

    def check(value: object, info: ValidationInfo) -> object:
        if value and (missing := [ENV_PREFIX + name.upper() for name in names if not info.data.get(name)]):
            raise ValueError(f"it needs {' and '.join(missing)} as well")
        return value

    return AfterValidator(check)


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def basic_auth(user: str | None, password: SecretStr | None) -> dict[str, str]:
    return {"Authorization": "Basic " + b64encode(f"{user}:{reveal(password)}".encode()).decode()}


class Options(BaseModel):
    """An adapter adds its own fields, and they become settings."""

    public_url: BaseUrl | None = None
    sms_number: str | None = None  # ours


class Received(Struct, frozen=True):
    id: str  # the same each time that the gateway reports this SMS
    sender: str
    text: str
    to: str | None = None


class DeliveryReport(Struct, frozen=True):
    message_id: str  # of an `Outgoing`
    outcome: Literal["delivered", "failed"]
    detail: str = ""
    opted_out: str | None = None  # a number that the gateway will no longer send to


class Answer(Struct, frozen=True):
    status: int
    body: bytes
    retry_after: str = ""

    @property
    def failure(self) -> Failure | None:
        """Leaves out the body, which may hold a secret."""
        if self.status < HTTPStatus.MULTIPLE_CHOICES:
            return None
        passing = self.status >= HTTPStatus.INTERNAL_SERVER_ERROR or self.status in _PASSING
        wait_s = min(float(self.retry_after), MAX_RETRY_AFTER_S) if self.retry_after.isdecimal() else 0
        return Failure(
            f"The gateway answered {self.status}",
            "passing" if passing else "refused",
            timedelta(seconds=wait_s) or None,
        )


class Unanswered(Exception):
    def __init__(self, error: Exception) -> None:
        name = type(error).__name__  # its text may hold the URL, and so a password
        self.failure = (
            Failure(f"The gateway cannot be reached ({name})")
            if never_left(error)
            else Failure(f"The gateway gave no answer, so the outcome is unknown ({name})", "unknown")
        )


Own = TypeVar("Own", bound=Options)


class Gateway(ABC, Generic[Own]):
    name: ClassVar[str]
    options_type: type[Own]
    methods: ClassVar[Sequence[str]] = ("POST",)
    replies_inline: ClassVar[Literal["always", "unless_it_sends", "never"]] = "unless_it_sends"

    def __init__(self, settings: dict[str, Any]) -> None:
        self.options = self.options_type.model_construct(**settings)
        self._session: aiohttp.ClientSession | None = None

    @property
    def path(self) -> str:
        return f"/webhooks/sms/{self.name}"

    @property
    @abstractmethod
    def receives(self) -> bool:
        """Whether the secret of its webhook is set."""

    @property
    @abstractmethod
    def sends(self) -> bool: ...

    @abstractmethod
    async def read(self, request: Request) -> Received | DeliveryReport | None:
        """Raises `HTTPException` unless the gateway signed it. None for an event of no interest."""

    def respond(self, replies: Sequence[str]) -> Response:
        return Response()

    @abstractmethod
    async def send(self, sms: Outgoing) -> Failure | None: ...

    @abstractmethod
    async def probe(self) -> str | None:
        """What is wrong with the way out, found without sending an SMS."""

    async def check(self) -> str | None:
        """What is wrong, or None. It sends no SMS."""
        try:
            return await self.probe() if self.sends else None
        except Unanswered as unanswered:
            return unanswered.failure.reason
        finally:
            await self.close()

    async def call(self, method: str, url: str, **request: Any) -> Answer:
        """Takes aiohttp's arguments. Raises `Unanswered`."""
        self._session = self._session or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        try:
            async with self._session.request(
                method, url, timeout=time_limit(), allow_redirects=False, **request
            ) as response:
                return Answer(response.status, await response.read(), response.headers.get("Retry-After", ""))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unanswered(error) from None

    async def close(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()
