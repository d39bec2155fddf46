"""An admin adds staff, resets their passwords, and changes or ends their access."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request, Response
from sqlalchemy import Connection, Row
from sqlalchemy.exc import IntegrityError

from bot.desk.accounts import forms
from bot.desk.accounts.links import show_link
from bot.desk.officer import Admin, Officer, RowId
from bot.desk.rendering import redirect, render
from bot.store import accounts
from bot.store import accounts_tokens as tokens
from bot.store.accounts import Role
from bot.wording.language import N_

PAGE = "/desk/admin"

router = APIRouter(prefix=PAGE)


@router.get("")
async def staff_page(request: Request, admin: Admin) -> Response:
    return await _page(request, admin, {}, name="", username="", role="staff")


@router.post("/staff")
async def add(
    request: Request,
    admin: Admin,
    name: forms.Name = "",
    username: forms.Username = "",
    role: Annotated[Role, Form()] = "staff",
) -> Response:
    service, say = admin.service, admin.say
    taken = await service.read(accounts.find, username=username)
    if errors := forms.problems(
        name=forms.name_problem(say, name), username=forms.username_problem(say, username, taken=bool(taken))
    ):
        return await _page(request, admin, errors, name=name, username=username, role=role)

    def add_with_link(connection: Connection) -> str:
        account = accounts.Account(admin.kvk_id, username, name, role, admin.language)
        staff_id = accounts.add(connection, account, service.clock())
        admin.record(connection, N_("Added an admin") if role == "admin" else N_("Added staff"), username)
        return tokens.add_link(connection, "password", service.clock(), staff_id, admin.id)

    try:
        token = await service.writer.run(add_with_link)
    except IntegrityError:
        raise HTTPException(409, forms.clash(say)) from None
    return show_link(request, say("Send this link to {name}", name=name), token, PAGE)


@router.post("/staff/{staff_id}/reset")
async def reset_password(request: Request, admin: Admin, staff_id: RowId) -> Response:
    """The old password ends at once, since someone else may know it."""

    def reset(connection: Connection) -> tuple[str, str]:
        colleague = _colleague(connection, admin, staff_id)
        accounts.set_password(connection, staff_id, None)
        admin.record(connection, N_("Reset a password"), colleague.username)
        return colleague.name, tokens.add_link(
            connection, "password", admin.service.clock(), staff_id, admin.id
        )

    name, token = await admin.service.writer.run(reset)
    say = admin.say
    return show_link(request, say("Send this link to {name}", name=name), token, PAGE)


@router.post("/staff/{staff_id}/role")
async def set_role(admin: Admin, staff_id: RowId, role: Annotated[Role, Form()]) -> Response:
    action = N_("Gave admin rights") if role == "admin" else N_("Took away admin rights")
    return await _change(admin, staff_id, action, role=role)


@router.post("/staff/{staff_id}/disable")
async def disable(admin: Admin, staff_id: RowId) -> Response:
    return await _change(admin, staff_id, N_("Disabled an account"), disabled=True)


@router.post("/staff/{staff_id}/enable")
async def enable(admin: Admin, staff_id: RowId) -> Response:
    return await _change(admin, staff_id, N_("Enabled an account"), disabled=False)


async def _change(admin: Officer, staff_id: int, action: str, **values: object) -> Response:
    def change(connection: Connection) -> None:
        colleague = _colleague(connection, admin, staff_id)
        accounts.change(connection, staff_id, **values)
        if values.get("disabled") or values.get("role") == "staff":
            tokens.shut_out(connection, staff_id)
            tokens.revoke_keys_made_by(connection, staff_id, admin.service.clock())
        admin.record(connection, action, colleague.username)

    await admin.service.writer.run(change)
    say = admin.say
    return redirect(PAGE, say("Saved."))


def _colleague(connection: Connection, admin: Officer, staff_id: int) -> Row[Any]:
    """Not oneself, so that a KVK always keeps an admin, and not the operator, whose rights are wider."""
    colleague = accounts.find(connection, id=staff_id, kvk_id=admin.kvk_id)
    if colleague is None:
        raise HTTPException(404)
    still_admin = accounts.find(connection, id=admin.id, role="admin", disabled=False)
    if colleague.id == admin.id or colleague.is_operator or not still_admin:
        raise HTTPException(403)
    return colleague


async def _page(request: Request, admin: Officer, errors: dict[str, str], **typed: object) -> Response:
    people = await admin.service.read(accounts.of_kvk, admin.kvk_id)
    return render(
        request, "accounts/staff.html", 422 if errors else 200, people=people, errors=errors, **typed
    )
