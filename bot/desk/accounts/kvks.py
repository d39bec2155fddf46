"""A KVK's name, districts and audit trail, and the operator's list of all KVKs."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from bot.desk.accounts import forms
from bot.desk.accounts.districts import district_choices, free_districts
from bot.desk.accounts.links import show_link
from bot.desk.officer import Admin, Operator
from bot.desk.rendering import redirect, render
from bot.store import accounts, audit
from bot.store import accounts_tokens as tokens
from bot.wording.language import N_

ENTRIES_PER_PAGE = 50

router = APIRouter(prefix="/desk/admin")


@router.get("/kvk")
async def kvk_page(request: Request, admin: Admin) -> Response:
    owners = await admin.service.read(accounts.district_owners)
    ours = [district for district, kvk_id in owners.items() if kvk_id == admin.kvk_id]
    choices = await district_choices(admin.service, admin.say, admin.kvk_id)
    return render(request, "accounts/kvk.html", choices=choices, districts=ours, errors={})


@router.post("/kvk")
async def save_kvk(
    admin: Admin, districts: Annotated[list[str], Form(default_factory=list)], kvk_name: forms.Name = ""
) -> Response:
    say, free = admin.say, await free_districts(admin.service, admin.kvk_id)
    if problem := forms.name_problem(say, kvk_name) or forms.districts_problem(say, districts, free):
        return redirect("/desk/admin/kvk", problem, "bad")

    def save(connection: Connection) -> None:
        accounts.rename_kvk(connection, admin.kvk_id, kvk_name)
        accounts.set_districts(connection, admin.kvk_id, set(districts))
        admin.record(
            connection, N_("Changed the KVK's details"), ", ".join([kvk_name, *sorted(set(districts))])
        )

    try:
        await admin.service.writer.run(save)
    except IntegrityError:
        raise HTTPException(409, forms.clash(say)) from None
    return redirect("/desk/admin/kvk", say("Saved."))


@router.get("/audit")
async def audit_page(
    request: Request, admin: Admin, before: Annotated[int | None, Query(ge=1, lt=2**63)] = None
) -> Response:
    entries = await admin.service.read(audit.latest, admin.kvk_id, before, ENTRIES_PER_PAGE + 1)
    more = len(entries) > ENTRIES_PER_PAGE
    return render(request, "accounts/audit.html", entries=entries[:ENTRIES_PER_PAGE], more=more)


@router.get("/kvks")
async def kvks_page(request: Request, operator: Operator) -> Response:
    owners = await operator.service.read(accounts.district_owners)
    kvks = [
        (kvk.name, operator.say.names("district", sorted(key for key in owners if owners[key] == kvk.id)))
        for kvk in await operator.service.read(accounts.all_kvks)
    ]
    return render(request, "accounts/kvks.html", kvks=kvks)


@router.post("/kvks")
async def invite_kvk(request: Request, operator: Operator) -> Response:
    def invite(connection: Connection) -> str:
        operator.record(connection, N_("Invited a KVK"))
        return tokens.add_link(connection, "kvk", operator.service.clock(), issuer_id=operator.id)

    say, token = operator.say, await operator.service.writer.run(invite)
    return show_link(request, say("Send this link to the new KVK's admin"), token, "/desk/admin/kvks")
