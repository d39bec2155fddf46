"""The districts that a KVK may take. Each district has one KVK at most."""

from typing import TYPE_CHECKING

from msgspec import Struct

from bot.store import accounts
from bot.wording.language import Voice

if TYPE_CHECKING:
    from bot.service import Service


class Choice(Struct, frozen=True):
    key: str
    name: str
    state: str
    free: bool


async def free_districts(service: "Service", kvk_id: int | None = None) -> set[str]:
    owners = await service.read(accounts.district_owners)
    return {key for key in service.knowledge.districts if owners.get(key, kvk_id) == kvk_id}


async def district_choices(service: "Service", say: Voice, kvk_id: int | None = None) -> list[Choice]:
    free = await free_districts(service, kvk_id)
    return [
        Choice(key, say.name("district", key), district.state, key in free)
        for key, district in service.knowledge.districts.items()
    ]
