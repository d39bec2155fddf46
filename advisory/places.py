"""The districts that we cover."""

from msgspec import Struct

from advisory.field import State
from advisory.tables import read_table


class District(Struct, frozen=True, kw_only=True):
    key: str
    state: State
    region: str | None = None  # some dose rows hold for one region only
    lat: float
    lon: float
    parent: str | None = None  # a new district borrows statistics from the one it was cut from
    source: str


def load_districts() -> dict[str, District]:
    return {district.key: district for district in read_table("districts", District)}
