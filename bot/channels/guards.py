"""What every request from outside must pass: a secret and a shape."""

from hmac import compare_digest
from typing import TypeVar

import msgspec
from fastapi import HTTPException, Request
from fastapi.security.utils import get_authorization_scheme_param

MAX_TEXT_CHARACTERS = 4096

Body = TypeVar("Body")


def is_secret(given: str | None, secret: str) -> bool:
    return compare_digest((given or "").encode(), secret.encode())


def bearer_token(request: Request) -> str:
    """Empty if there is none."""
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    return token if scheme.lower() == "bearer" else ""


def wrong_bearer() -> HTTPException:
    return HTTPException(401, "The bearer token is missing or wrong.", {"WWW-Authenticate": "Bearer"})


def require_bearer(request: Request, secret: str) -> None:
    token = bearer_token(request)
    if not (token and is_secret(token, secret)):
        raise wrong_bearer()


def require_signature(given: str | None, *right: str) -> None:
    if not any(is_secret(given, each) for each in right):
        raise HTTPException(403, "The signature or key is missing or wrong.")


async def read_json(request: Request, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(await request.body(), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, f"The body is not the JSON that we expect: {error}") from None
