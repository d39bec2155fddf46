"""The signed-in officer, as a page asks for them: `async def page(officer: SignedIn)`."""

from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, HTTPException, Path, Request
from msgspec import Struct
from sqlalchemy import Connection

from advisory.knowledge import Knowledge
from bot.store import audit as trail
from bot.store.accounts import Role
from bot.wording.language import Language, Voice, voice

if TYPE_CHECKING:
    from bot.service import Service

RowId = Annotated[int, Path(ge=1, lt=2**63)]  # a larger number would be an error in the database


class Officer(Struct, frozen=True, kw_only=True):
    id: int
    username: str
    name: str
    role: Role
    is_operator: bool
    language: Language
    kvk_id: int
    kvk_name: str
    knowledge: Knowledge  # with their KVK's overrides
    service: "Service"

    @property
    def say(self) -> Voice:
        return voice(self.language, "desk")

    def record(self, connection: Connection, action: str, subject: str = "") -> None:
        """Adds to the audit trail, within the transaction of the change itself."""
        actor = trail.actor(self.name, self.username)
        trail.add(connection, self.kvk_id, actor, action, subject, self.service.clock())


async def audit(officer: Officer, action: str, subject: str = "") -> None:
    """`await audit(officer, N_("Confirmed an upload"), filename)`. Each reader gets it in their language."""
    await officer.service.writer.run(officer.record, action, subject)


async def signed_in(request: Request) -> Officer:
    officer: Officer | None = request.state.officer
    if officer is None:
        raise HTTPException(403)
    return officer


SignedIn = Annotated[Officer, Depends(signed_in)]


async def admin(officer: SignedIn) -> Officer:
    if officer.role != "admin":
        raise HTTPException(403)
    return officer


async def operator(officer: SignedIn) -> Officer:
    if not officer.is_operator:
        raise HTTPException(403)
    return officer


Admin = Annotated[Officer, Depends(admin)]
Operator = Annotated[Officer, Depends(operator)]
