"""The states' general doses, and which row is a field's own."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from advisory.field import Duration, Establishment, Field, SoilDepth, SoilType, State, Variety, Water
from advisory.places import District

DayBasis = Literal["sowing", "transplanting", "germination", "planting", "ratooning"]
KEYS = ("season", "water", "region", "variety", "soil_type", "soil_depth", "establishment", "duration")


class DoseRow(Struct, frozen=True, kw_only=True, cache_hash=True, dict=True):
    """An empty key matches any field. A split reads `when:percent`."""

    id: str
    state: State
    crop: str
    season: tuple[str, ...] = ()
    water: tuple[Water, ...] = ()
    region: tuple[str, ...] = ()
    variety: tuple[Variety, ...] = ()
    soil_type: tuple[SoilType, ...] = ()
    soil_depth: tuple[SoilDepth, ...] = ()
    establishment: tuple[Establishment, ...] = ()
    duration: tuple[Duration, ...] = ()
    assumed: tuple[str, ...] = ()  # the keys whose value an unknown field takes from this row
    fixed: bool = False  # its variety takes this row wherever and however it is sown, and no learned rule
    not_for_hybrids: bool = False  # published for plain varieties only, and the plan says so
    n_kg_ha: float
    n_max_kg_ha: float | None = None
    p2o5_kg_ha: float
    k2o_kg_ha: float
    s_kg_ha: float = 0
    manure_t_ha: float = 0
    gypsum_kg_ha: float = 0
    n_split: tuple[str, ...]
    p_split: tuple[str, ...]
    k_split: tuple[str, ...]
    gypsum_split: tuple[str, ...] = ("basal:100",)
    day_basis: DayBasis
    publisher: str
    source: str
    our_rule: str = ""

    def __post_init__(self) -> None:
        for split in (self.n_split, self.p_split, self.k_split, self.gypsum_split):
            if abs(sum(shares(split).values()) - 1) > 1e-6:
                raise ValueError(f"{self.id}: the split {split} does not add up to 100")

    @cached_property
    def npk_shares(self) -> dict[str, tuple[float, ...]]:
        """For each split, its shares of the N, P2O5 and K2O."""
        splits = [shares(split) for split in (self.n_split, self.p_split, self.k_split)]
        return {when: tuple(each.get(when, 0) for each in splits) for split in splits for when in split}

    @cached_property
    def conditions(self) -> dict[str, tuple[str, ...]]:
        return {key: allowed for key in KEYS if (allowed := getattr(self, key))}


class DoseSeason(Struct, frozen=True):
    state: State
    crop: str
    season: str
    months: tuple[int, ...]
    source: str


def shares(split: Iterable[str]) -> dict[str, float]:
    return {when: float(percent) / 100 for when, percent in (part.split(":") for part in split)}


class DoseTable:
    def __init__(self, rows: Iterable[DoseRow], seasons: Iterable[DoseSeason]) -> None:
        self.rows = {row.id: row for row in rows}
        self._fixed = [row for row in self.rows.values() if row.fixed]
        self._by_crop: dict[tuple[State, str | None], list[DoseRow]] = {}
        self._deciding: dict[str | None, set[str]] = {}
        for row in self.rows.values():
            self._by_crop.setdefault((row.state, row.crop), []).append(row)
            deciding = self._deciding.setdefault(row.crop, set())
            deciding.update(row.conditions, ["ratoon"] if "ratoon" in row.season else [])
        self._seasons: dict[tuple[State, str | None, int | None], str] = {
            (row.state, row.crop, month): row.season for row in seasons for month in row.months
        }

    def of_crop(self, state: State, crop: str | None) -> list[DoseRow]:
        return self._by_crop.get((state, crop), [])

    def deciding(self, crop: str | None) -> Collection[str]:
        """The attributes of a field that some row of this crop asks for."""
        return self._deciding.get(crop, ())

    def season(self, field: Field, state: State) -> str | None:
        if field.ratoon and any("ratoon" in row.season for row in self.of_crop(state, field.crop)):
            return "ratoon"
        return self._seasons.get((state, field.crop, field.sowing_month))

    def matches(self, field: Field, district: District) -> list[DoseRow]:
        """The rows that fit the field; the one that fits on most keys comes first."""
        for row in self._fixed:
            if row.crop == field.crop and field.variety in row.variety and field.water in row.water:
                return [row]
        keys = self._keys(field, district)
        rows = [row for row in self.of_crop(district.state, field.crop) if _fits(row, keys)]
        return sorted(rows, key=specificity, reverse=True)

    def assume(self, name: str, field: Field, district: District) -> str | None:
        """The usual value of an unknown key, from a row that nothing known about the field contradicts."""
        rows = [row for row in self.of_crop(district.state, field.crop) if name in row.assumed]
        if not rows:
            return None
        known = {key: value for key, value in self._keys(field, district).items() if value or key == "region"}
        return next((str(getattr(row, name)[0]) for row in rows if _fits(row, known)), None)

    def _keys(self, field: Field, district: District) -> dict[str, str | None]:
        own = {key: getattr(field, key, None) for key in KEYS}
        return own | {"season": self.season(field, district.state), "region": district.region}


def specificity(row: DoseRow) -> int:
    return len(row.conditions)


def _fits(row: DoseRow, keys: Mapping[str, str | None]) -> bool:
    return all(keys[key] in allowed for key, allowed in row.conditions.items() if key in keys)
