"""An admin makes and revokes the KVK's API keys."""

from fastapi import APIRouter, HTTPException, Request, Response
from sqlalchemy import Connection

from bot.desk.accounts import forms
from bot.desk.officer import Admin, RowId
from bot.desk.rendering import redirect, render
from bot.store import accounts_tokens as tokens
from bot.wording.language import N_

PAGE = "/desk/admin/keys"

router = APIRouter(prefix=PAGE)


@router.get("")
async def keys_page(request: Request, admin: Admin) -> Response:
    keys = await admin.service.read(tokens.keys_of, admin.kvk_id)
    return render(request, "accounts/keys.html", api_keys=keys)


@router.post("")
async def make(request: Request, admin: Admin, name: forms.Name = "") -> Response:
    say = admin.say
    if problem := forms.name_problem(say, name):
        return redirect(PAGE, problem, "bad")

    def add(connection: Connection) -> str:
        admin.record(connection, N_("Made an API key"), name)
        return tokens.add_key(connection, tokens.ApiKey(name, admin.kvk_id, admin.id), admin.service.clock())

    key = await admin.service.writer.run(add)
    note = say("Copy this key now. It is not shown again.")
    return render(request, "accounts/secret.html", title=name, secret=key, note=note, back=PAGE)


@router.post("/{key_id}/revoke")
async def revoke(admin: Admin, key_id: RowId) -> Response:
    def end(connection: Connection) -> None:
        name = tokens.revoke_key(connection, admin.kvk_id, key_id, admin.service.clock())
        if name is None:
            raise HTTPException(404)
        admin.record(connection, N_("Revoked an API key"), name)

    await admin.service.writer.run(end)
    say = admin.say
    return redirect(PAGE, say("That key no longer works."))
