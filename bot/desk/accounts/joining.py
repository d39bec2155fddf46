"""Where a one-time link leads: to setting up a KVK with its first admin, or to choosing a password."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from bot.desk.accounts import forms
from bot.desk.accounts.districts import district_choices, free_districts
from bot.desk.accounts.login import with_session
from bot.desk.accounts.passwords import passwords_of
from bot.desk.gate import HOME, service_of
from bot.desk.rendering import redirect, render, voice_of
from bot.store import accounts, audit
from bot.store import accounts_tokens as tokens
from bot.wording.language import N_

router = APIRouter(prefix="/desk/join")


@router.get("/{token}")
async def join_page(request: Request, token: str) -> Response:
    """Opening the link does not spend it: chat apps open links to draw their previews."""
    link = await _find(request, token)
    if link.username:
        return render(request, "accounts/choose_password.html", username=link.username, errors={})
    return await _set_up_page(request, {}, kvk_name="", name="", username="", districts=[])


@router.post("/{token}")
async def join(
    request: Request,
    token: str,
    districts: Annotated[list[str], Form(default_factory=list)],
    kvk_name: forms.Name = "",
    name: forms.Name = "",
    username: forms.Username = "",
    password: forms.Password = "",
    again: forms.Password = "",
) -> Response:
    service, say = service_of(request), voice_of(request)
    link = await _find(request, token)
    if link.staff_id:
        return await _choose_password(request, token, link, password, again)

    taken = await service.read(accounts.find, username=username)
    if errors := forms.problems(
        kvk_name=forms.name_problem(say, kvk_name),
        districts=forms.districts_problem(say, districts, await free_districts(service)),
        name=forms.name_problem(say, name),
        username=forms.username_problem(say, username, taken=bool(taken)),
        password=forms.password_problem(say, password, again, username),
    ):
        return await _set_up_page(
            request, errors, kvk_name=kvk_name, name=name, username=username, districts=districts
        )
    password_hash = await passwords_of(request).hash(password)

    def set_up(connection: Connection) -> int:
        now, is_operator = service.clock(), link.purpose == "first_kvk"
        kvk_id = accounts.add_kvk(connection, kvk_name, now)
        accounts.set_districts(connection, kvk_id, set(districts))
        tokens.drop_links(connection, "first_kvk")
        audit.add(connection, kvk_id, audit.actor(name, username), N_("Set up the KVK"), kvk_name, now)
        admin = accounts.Account(kvk_id, username, name, "admin", say.language, is_operator, password_hash)
        return accounts.add(connection, admin, now)

    return await _spend(request, token, set_up, say("Your KVK is ready. Upload a lab sheet to begin."))


async def _choose_password(
    request: Request, token: str, link: tokens.Link, password: str, again: str
) -> Response:
    say = voice_of(request)
    if errors := forms.problems(password=forms.password_problem(say, password, again, link.username or "")):
        return render(request, "accounts/choose_password.html", 422, username=link.username, errors=errors)
    password_hash = await passwords_of(request).hash(password)

    def choose(connection: Connection) -> int:
        account = accounts.find(connection, id=link.staff_id, disabled=False)
        if account is None:
            raise _spent(request)
        accounts.set_password(connection, account.id, password_hash)
        accounts.change(connection, account.id, language=say.language)
        actor, now = audit.actor(account.name, account.username), service_of(request).clock()
        audit.add(connection, account.kvk_id, actor, N_("Chose a password by link"), "", now)
        return int(account.id)

    return await _spend(request, token, choose, say("Your password is set."))


async def _spend(request: Request, token: str, work: Callable[[Connection], int], flash: str) -> Response:
    """Spends the link, does the work and signs in the account that it returns: all or none."""
    service = service_of(request)

    def spend(connection: Connection) -> str:
        if not tokens.spend_link(connection, token):
            raise _spent(request)
        return tokens.open_session(connection, work(connection), service.clock())

    try:
        return with_session(request, await service.writer.run(spend), redirect(HOME, flash))
    except IntegrityError:
        raise HTTPException(409, forms.clash(voice_of(request))) from None


async def _set_up_page(request: Request, errors: dict[str, str], **typed: object) -> Response:
    choices = await district_choices(service_of(request), voice_of(request))
    return render(
        request, "accounts/set_up.html", 422 if errors else 200, errors=errors, choices=choices, **typed
    )


async def _find(request: Request, token: str) -> tokens.Link:
    service = service_of(request)
    if link := await service.read(tokens.find_link, token, service.clock()):
        return link
    raise _spent(request)


def _spent(request: Request) -> HTTPException:
    say = voice_of(request)
    return HTTPException(404, say("This link has been used or is too old. Ask for a new one."))
