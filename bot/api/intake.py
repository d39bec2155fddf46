"""What a call brings: a key, and samples as JSON or as a file. The key is checked before the body is read."""

from typing import TYPE_CHECKING, Annotated

import msgspec
from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from msgspec import Meta, Struct
from starlette.datastructures import UploadFile

from advisory.knowledge import Knowledge
from bot.sheets import wording
from bot.sheets.files import MAX_MB, MB
from bot.sheets.problems import Problem
from bot.store import accounts_tokens as tokens
from bot.wording.language import Language, Voice, voice

if TYPE_CHECKING:
    from bot.service import Service

MAX_BODY_BYTES = (MAX_MB + 1) * MB  # a file and its wrapping
MAX_JSON_MB = 10
MAX_JSON_ROWS = 10_000
MAX_JSON_COLUMNS = 100

Values = Annotated[dict[str, str | int | float | bool | None], Meta(max_length=MAX_JSON_COLUMNS)]
Pairs = list[str]

_bearer = HTTPBearer(auto_error=False, description="A key from the desk's Admin page.")


class Caller(Struct, frozen=True):
    key: tokens.ApiKey
    service: "Service"
    say: Voice  # of the "sheets" catalog

    async def knowledge(self) -> Knowledge:
        return await self.service.read(self.service.kvk_knowledge.get, self.key.kvk_id)


class Rows(Struct, frozen=True):
    rows: list[dict[str, object]]
    is_single: bool


class File(Struct, frozen=True):
    name: str
    data: bytes


class Reading(Struct, frozen=True):
    """The caller's answers about how to read the samples, as `bhumitra advise` takes them."""

    fill: dict[str, str]
    names: dict[str, str]
    units: list[tuple[str, str]]


async def caller(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    lang: Annotated[Language, Query(description="The language of messages about the samples.")] = "en",
) -> Caller:
    service: Service = request.app.state.service
    key = await service.read(tokens.find_key, bearer.credentials) if bearer else None
    if key is None:
        raise HTTPException(401, "The API key is missing, wrong or revoked.", {"WWW-Authenticate": "Bearer"})
    return Caller(key, service, voice(lang, "sheets"))


async def reading(
    fill: Annotated[
        Pairs, Query(alias="set", default_factory=list, description="COLUMN=VALUE, for rows that lack it.")
    ],
    column: Annotated[Pairs, Query(default_factory=list, description="HEADER=COLUMN, for a file.")],
    unit: Annotated[Pairs, Query(default_factory=list, description="COLUMN=UNIT, for a file.")],
) -> Reading:
    return Reading(dict(map(_pair, fill)), dict(map(_pair, column)), list(map(_pair, unit)))


Calling = Annotated[Caller, Depends(caller)]
HowToRead = Annotated[Reading, Depends(reading)]


async def read_body(request: Request, how: Reading) -> Rows | File:
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await _read_file(request)
    if how.names or how.units:
        raise HTTPException(422, 'In JSON, write the unit with its value, such as "n": "85 kg/acre".')
    body = await request.body()
    if len(body) > MAX_JSON_MB * MB:
        raise HTTPException(413, f"JSON may be {MAX_JSON_MB} MB at most. Send a file instead.")
    try:
        given = msgspec.json.decode(
            body, type=Values | Annotated[list[Values], Meta(max_length=MAX_JSON_ROWS)]
        )
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        expected = "Send a JSON object of columns, a list of them, or a form with a `file`"
        raise HTTPException(422, f"{expected}: {error}") from None
    rows = [given] if isinstance(given, dict) else given
    return Rows([_cells(each) for each in rows], isinstance(given, dict))


def asked(say: Voice, query: Problem) -> str:
    """A query about a column, with the options of the command line as parameters of the URL."""
    options = wording.command_line_fix(say, query).replace("--unit ", "unit=").replace("--column ", "column=")
    return f"{wording.cause(say, query)} {options}"


async def _read_file(request: Request) -> File:
    async with request.form(max_files=1) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile) or len(form) > 1:
            raise HTTPException(
                422, "Send the sheet as the form's only field, `file`. Options go in the URL."
            )
        return File(file.filename or "sheet", await file.read())


def _cells(values: Values) -> dict[str, object]:
    given = {name: value for name, value in values.items() if value not in (None, "")}
    answers = {name: "yes" if value else "no" for name, value in given.items() if isinstance(value, bool)}
    return {**given, **answers}


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise HTTPException(422, "`set`, `column` and `unit` each take NAME=VALUE.")
    return name, value
