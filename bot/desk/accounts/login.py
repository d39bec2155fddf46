"""Signing in and out, and what anyone may change for themselves: their password and their language."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request, Response
from sqlalchemy import Connection, Row

from bot.desk.accounts import forms
from bot.desk.accounts.passwords import passwords_of
from bot.desk.gate import HOME, LANGUAGE_COOKIE, LOGIN, SESSION_COOKIE, is_desk, service_of, set_cookie
from bot.desk.officer import SignedIn
from bot.desk.rendering import redirect, render, voice_of
from bot.store import accounts, audit
from bot.store import accounts_tokens as tokens
from bot.wording.language import N_, Language

YEAR_S = 365 * 24 * 3600

router = APIRouter(prefix="/desk")


@router.get("/login")
async def login_page(request: Request, back: str = HOME) -> Response:
    if request.state.officer:
        return redirect(_on_desk(back))
    return render(request, "accounts/login.html", back=back, username="", error="")


@router.post("/login")
async def sign_in(
    request: Request,
    username: forms.Username = "",
    password: forms.Password = "",
    back: Annotated[str, Form()] = HOME,
) -> Response:
    service, say = service_of(request), voice_of(request)
    account = await _checked(request, username, password)
    token = await service.writer.run(lambda within: _enter(request, within, account)) if account else None
    if not token:
        error = say("The username or the password is wrong.")
        return render(request, "accounts/login.html", 401, back=back, username=username, error=error)
    return with_session(request, token, redirect(_on_desk(back)))


@router.post("/logout")
async def sign_out(request: Request, officer: SignedIn) -> Response:
    await officer.service.writer.run(tokens.close_session, request.state.token)
    response = redirect(LOGIN)
    response.delete_cookie(SESSION_COOKIE, path=HOME)
    return response


@router.post("/language")
async def set_language(
    request: Request, language: Annotated[Language, Form()], back: Annotated[str, Form()] = HOME
) -> Response:
    if officer := request.state.officer:
        await officer.service.writer.run(accounts.change, officer.id, language=language)
    response = redirect(_on_desk(back))
    set_cookie(request, response, LANGUAGE_COOKIE, language, YEAR_S)
    return response


@router.get("/password")
async def password_page(request: Request) -> Response:
    return render(request, "accounts/password.html", errors={})


@router.post("/password")
async def change_password(
    request: Request,
    officer: SignedIn,
    current: forms.Password = "",
    password: forms.Password = "",
    again: forms.Password = "",
) -> Response:
    say = officer.say
    errors = forms.problems(password=forms.password_problem(say, password, again, officer.username))
    if not errors and not await _checked(request, officer.username, current):
        errors["current"] = say("That is not your password.")
    if errors:
        return render(request, "accounts/password.html", 422, errors=errors)
    password_hash = await passwords_of(request).hash(password)

    def change(connection: Connection) -> str:
        accounts.set_password(connection, officer.id, password_hash)
        officer.record(connection, N_("Changed their password"))
        return tokens.open_session(connection, officer.id, officer.service.clock())

    done = redirect(HOME, say("Your password is changed. Your other devices are signed out."))
    return with_session(request, await officer.service.writer.run(change), done)


def with_session(request: Request, token: str, response: Response) -> Response:
    set_cookie(request, response, SESSION_COOKIE, token)
    return response


async def _checked(request: Request, username: str, password: str) -> Row[Any] | None:
    """The account, if this is its password. An unknown username is treated just as a known one."""
    service, say = service_of(request), voice_of(request)
    address = request.client.host if request.client else ""
    if not await service.writer.run(tokens.take_try, username, address, service.clock()):
        minutes = tokens.TRY_WINDOW.seconds // 60
        raise HTTPException(429, say("Too many wrong tries. Wait {minutes} minutes.", minutes=minutes))
    account = await service.read(accounts.find, username=username)
    stored = account.password_hash if account and not account.disabled else None
    return account if await passwords_of(request).verify(stored, password) else None


def _enter(request: Request, connection: Connection, account: Row[Any]) -> str | None:
    if not accounts.find(connection, id=account.id, password_hash=account.password_hash):
        return None  # it was changed while we checked it
    now = service_of(request).clock()
    tokens.forget_tries(connection, account.username)
    tokens.close_session(connection, request.state.token)
    audit.add(
        connection, account.kvk_id, audit.actor(account.name, account.username), N_("Signed in"), "", now
    )
    return tokens.open_session(connection, account.id, now)


def _on_desk(address: str) -> str:
    return address if is_desk(address.partition("?")[0]) else HOME
