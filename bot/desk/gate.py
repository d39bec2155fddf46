"""What every request to the desk passes. A stranger is turned away before their body is read."""

from secrets import token_urlsafe
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import Connection
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.channels.guards import is_secret
from bot.desk.officer import Officer
from bot.store import accounts_tokens as tokens
from bot.wording.language import LOCALES, Language, voice

if TYPE_CHECKING:
    from bot.service import Service

HOME = "/desk"
LOGIN = "/desk/login"
JOIN = "/desk/join/"
STATIC = "/desk/static/"
SESSION_COOKIE = "desk_session"
LANGUAGE_COOKIE = "desk_language"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, service: "Service") -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if scope["type"] != "http" or not is_desk(path):
            return await self._app(scope, receive, send)
        if path.startswith(STATIC):
            return await self._app(scope, receive, _adding({"Cache-Control": "no-cache"}, send))

        request = Request(scope)
        token = request.cookies.get(SESSION_COOKIE)
        officer = await self._holder(token) if token else None
        request.state.officer = officer
        request.state.language = officer.language if officer else _visitors_language(request)
        request.state.token = token or token_urlsafe()  # a stranger's only ties their form to their browser
        is_open = path in (LOGIN, "/desk/language") or path.startswith(JOIN)
        answer = self._app if officer or is_open else _to_login(request)
        return await answer(scope, receive, _adding(HEADERS, send))

    async def _holder(self, token: str) -> Officer | None:
        service = self._service

        def holder(connection: Connection) -> Officer | None:
            if not (row := tokens.session_holder(connection, token, service.clock())):
                return None
            knowledge = service.kvk_knowledge.get(connection, row.kvk_id)
            return Officer(**row._asdict(), knowledge=knowledge, service=service)

        return await service.read(holder)


def is_desk(path: str) -> bool:
    return path == HOME or path.startswith(HOME + "/")


def service_of(request: Request) -> "Service":
    service: Service = request.app.state.service
    return service


def csrf_token(request: Request) -> str:
    return tokens.digest("csrf:" + request.state.token)


async def check_csrf(request: Request) -> None:
    if request.method in ("GET", "HEAD"):
        return
    given = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
    from_here = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    if not (from_here and isinstance(given, str) and is_secret(given, csrf_token(request))):
        say = voice(request.state.language, "desk")
        raise HTTPException(403, say("This form is out of date. Go back, reload the page and try again."))


def set_cookie(
    request: Request, response: Response, name: str, value: str, life_s: int | None = None
) -> None:
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, value, life_s, path=HOME, secure=secure, httponly=True, samesite="lax")


def here(request: Request) -> str:
    """Where to come back to. A page that answered a form has no address of its own."""
    if request.method != "GET" and not request.url.path.startswith((JOIN, LOGIN)):
        return HOME
    return request.url.path + (f"?{request.url.query}" if request.url.query else "")


def _visitors_language(request: Request) -> Language:
    wishes = [
        request.cookies.get(LANGUAGE_COOKIE, ""),
        *request.headers.get("accept-language", "").split(","),
    ]
    return next((known for wish in wishes for known in LOCALES if wish.strip()[:2] == known), "en")


def _to_login(request: Request) -> Response:
    back = here(request)
    return RedirectResponse(LOGIN if back == HOME else f"{LOGIN}?{urlencode({'back': back})}", 303)


def _adding(headers: dict[str, str], send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(headers)
        await send(message)

    return send_with_headers
