"""Adds the desk and the API to the service. Every desk route is behind the gate and the CSRF check."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from bot.api import app as api
from bot.api.intake import MAX_BODY_BYTES
from bot.desk.accounts import joining, keys, kvks, login, staff
from bot.desk.accounts.passwords import Passwords
from bot.desk.gate import JOIN, STATIC, Gate, check_csrf, is_desk
from bot.desk.officer import admin
from bot.desk.pages import ROUTERS
from bot.desk.pages.common import explaining
from bot.desk.rendering import render, voice_of
from bot.reports.views import NotFound
from bot.store import accounts
from bot.store import accounts_tokens as tokens

if TYPE_CHECKING:
    from bot.service import Service


def mount(service: "Service") -> None:
    app = service.app
    app.state.service = service
    app.state.passwords = Passwords()
    desk = APIRouter(dependencies=[Depends(check_csrf)], include_in_schema=False)
    for router in (login.router, joining.router):
        desk.include_router(router)
    for router in ROUTERS:  # they take sheets
        desk.include_router(router, dependencies=[Depends(explaining)], max_body_size=MAX_BODY_BYTES)
    for router in (staff.router, keys.router, kvks.router):
        desk.include_router(router, dependencies=[Depends(admin)])
    app.include_router(desk)
    api.mount(app)
    app.mount(STATIC.rstrip("/"), StaticFiles(packages=[("bot.desk", "static")]))
    app.add_middleware(Gate, service=service)
    app.exception_handler(HTTPException)(_refused)
    app.exception_handler(NotFound)(_not_found)
    app.exception_handler(RequestValidationError)(_invalid)


def first_admin_path(service: "Service") -> str | None:
    """A one-time link to the first-run page, for as long as nobody has used one."""
    with service.engine.begin() as connection:
        if accounts.has_operator(connection):
            return None
        return JOIN + tokens.add_link(connection, "first_kvk", service.clock())


async def _refused(request: Request, error: HTTPException) -> Response:
    """On the desk, a page in the reader's language, with the error's own words if it was given any."""
    path = request.url.path
    if not is_desk(path) or path.startswith(STATIC):
        return await http_exception_handler(request, error)
    say = voice_of(request)
    usual = {
        403: say("Your account may not open this page."),
        404: say("There is no such page."),
        413: say("That is too large to send."),
    }.get(error.status_code, say("Something in that request could not be read. Go back and try again."))
    message = usual if error.detail == HTTPException(error.status_code).detail else error.detail
    return render(request, "error.html", error.status_code, status=error.status_code, message=message)


async def _not_found(request: Request, _: NotFound) -> Response:
    return await _refused(request, HTTPException(404))


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    problems = error.errors()
    if is_desk(request.url.path):
        in_address = any(problem["loc"][0] == "path" for problem in problems)
        return await _refused(request, HTTPException(404 if in_address else 422))
    detail = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems[:10])
    return await _refused(request, HTTPException(422, detail))
