"""Judges fields: the tree's class, checked by the raster."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import cast, get_args

import msgspec
from msgspec import Struct, structs

from advisory.calendar import Calendar
from advisory.card import Ratings
from advisory.field import Field, Slope, SoilDepth, SoilType, Water
from advisory.places import District
from advisory.suitability.climate import Climate, Season, Soil
from advisory.suitability.grades import FACTORS, GRADES, RANK, Factor, Grade, Suitability, tree_stands
from advisory.suitability.raster import CropRaster, Kinds, Range, Values, nutrient_ranges
from advisory.tables import DATA, read_table
from models.c45.tree import Feature, Row, Step, Tree

TREE_FILE = DATA / "suitability_tree.json"
TREE_FEATURES = ("crop", "water", *FACTORS)
CHOICES = {"water": Water, "soil_type": SoilType, "soil_depth": SoilDepth, "slope": Slope}
SEASONS_CACHED = 1 << 17


class CropAreas(Struct, frozen=True, kw_only=True):
    district: str
    crops: tuple[str, ...]
    area_ha: tuple[int, ...]
    source: str


class Reading(Struct, frozen=True):
    """One factor of a field beside its S1 range. An unknown one has no value and no grade."""

    factor: Factor
    value: float | str | None
    grade: Grade | None
    expected_low: float | None
    expected_high: float | None
    expected_kinds: tuple[str, ...]


class Explanation(Struct, frozen=True):
    suitability: Suitability
    readings: tuple[Reading, ...]
    path: tuple[Step, ...]  # without the tests of unknown factors


class Land:
    """The limits, the climate, the crop areas and the tree."""

    def __init__(
        self,
        *,
        districts: Mapping[str, District],
        calendar: Calendar,
        rasters: Mapping[str, CropRaster],
        climates: Iterable[Climate],
        soils: Iterable[Soil],
        areas: Iterable[CropAreas],
        tree: Tree,
    ) -> None:
        self.rasters = rasters
        self.tree = tree
        self._districts = districts
        self._calendar = calendar
        self._climates = {climate.district: climate for climate in climates}
        self._soils: dict[SoilType | None, Soil] = {soil.soil_type: soil for soil in soils}
        self._soils[None] = max(self._soils.values(), key=lambda soil: soil.deep_mm)  # it limits nothing
        self._areas = {row.district: Counter(dict(zip(row.crops, row.area_ha, strict=True))) for row in areas}
        self._state_areas: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for key, district in districts.items():
            self._state_areas[district.state].update(self._areas.get(key))
        self._season = lru_cache(SEASONS_CACHED)(self._normals)
        if lacking := districts.keys() - self._climates.keys():
            raise ValueError(f"no climate for {', '.join(sorted(lacking))}")
        if tuple(feature.name for feature in tree.features) != TREE_FEATURES or {*tree.classes} - {*GRADES}:
            raise ValueError("the tree is not a suitability tree")
        if lacking := rasters.keys() - {*(tree.features[0].categories or ())}:
            raise ValueError(f"the tree must be retrained for {', '.join(sorted(lacking))}")

    def with_tree(self, tree: Tree) -> "Land":
        """The tree has this one's features and classes."""
        land = copy(self)
        land.tree = tree
        return land

    def tree_row(self, field: Field) -> Row:
        """The field's value for each of TREE_FEATURES."""
        return self._tree_row(field, self.factors(field))

    def assess(self, fields: Sequence[Field]) -> list[Suitability]:
        """Each field needs its district, crop, sowing month and water."""
        factors = list(map(self.factors, fields))
        predicted = cast("list[Grade]", self.tree.predict(map(self._tree_row, fields, factors)))
        return list(map(self._check, fields, factors, predicted))

    def factors(self, field: Field) -> Values:
        """The field's value for each of FACTORS."""
        season = self._season(
            field.district, field.crop, field.sowing_month, field.soil_type, field.soil_depth
        )
        rainfall, moisture = season.water_mm(field.rain_mm, field.stored_moisture_mm)
        temperature = season.temperature_c if field.temperature_c is None else field.temperature_c
        card = field.card
        return (
            *(rainfall, temperature, moisture, field.soil_type, field.slope),
            *(card.ph, card.ec_ds_m, card.n_kg_ha, card.p_kg_ha, card.k_kg_ha),
        )

    def rank(self, field: Field) -> list[tuple[str, Suitability]]:
        """The crops sown in the field's month or within a month of it: best class first, then most grown."""
        if field.district is None or field.sowing_month is None:
            raise ValueError("ranking crops needs a district and a sowing month")
        state, month = self._districts[field.district].state, field.sowing_month
        near = {(month - 2) % 12 + 1, month, month % 12 + 1}
        crops = [
            crop
            for crop in self.common_crops(field.district)
            if any(near.intersection(window.months) for window in self._calendar.windows(state, crop))
        ]
        verdicts = self.assess([structs.replace(field, crop=crop) for crop in crops])
        return sorted(zip(crops, verdicts, strict=True), key=lambda pair: RANK[pair[1].current])

    def common_crops(self, district: str) -> list[str]:
        """Every crop, by its area in the district. The state's areas order those that it lacks."""
        place = self._districts[district]
        local = self._areas.get(district) or self._areas.get(place.parent or "", Counter())
        statewide = self._state_areas[place.state]
        return sorted(self.rasters, key=lambda crop: (-local[crop], -statewide[crop]))

    def explain(self, field: Field) -> Explanation:
        (verdict,) = self.assess([field])
        values = self.factors(field)
        grades = {limit.factor: limit.grade for limit in verdict.limits}
        readings = tuple(
            Reading(
                rule.factor, value, None if value is None else grades.get(rule.factor, "S1"), *rule.expected
            )
            for rule, value in zip(self._raster(field).rules, values, strict=True)
        )
        path = self.tree.path(self._tree_row(field, values))
        return Explanation(verdict, readings, tuple(s for s in path if s.feature not in verdict.unchecked))

    def _raster(self, field: Field) -> CropRaster:
        return self.rasters[field.crop or ""]

    def _normals(
        self, district: str, crop: str, month: int, soil: SoilType | None, depth: SoilDepth | None
    ) -> Season:
        if district not in self._districts or crop not in self.rasters or month not in range(1, 13):
            raise ValueError(f"cannot judge {crop} in {district}, sown in month {month}")
        days = self._calendar.nearest(self._districts[district].state, crop, month).days
        capacity_mm = self._soils[soil].capacity_mm(depth)
        return self._climates[district].season(month, days, capacity_mm, self.rasters[crop])

    def _tree_row(self, field: Field, values: Values) -> Row:
        """C4.5 would average over an unknown factor. It must limit nothing, so it takes an ideal value."""
        pairs = zip(values, self._raster(field).ideals, strict=True)
        return [field.crop, field.water, *[ideal if value is None else value for value, ideal in pairs]]

    def _check(self, field: Field, values: Values, tree: Grade) -> Suitability:
        limits = self._raster(field).limits(values, field.water == "irrigated")
        raster = limits[0].grade if limits else "S1"
        stands = tree == raster or tree_stands(tree, raster)
        current = tree if stands else raster
        potential: Grade = "S1"
        for limit in limits:
            if not limit.changeable:
                potential = min(limit.grade, current, key=RANK.__getitem__)
                break
        unchecked = [factor for factor, value in zip(FACTORS, values, strict=True) if value is None]
        return Suitability(current, potential, tree, raster, not stands, tuple(limits), tuple(unchecked))


def tree_features(crops: Iterable[str]) -> tuple[Feature, ...]:
    categories = {name: get_args(kind) for name, kind in CHOICES.items()} | {"crop": tuple(crops)}
    return tuple(Feature(name, categories.get(name)) for name in TREE_FEATURES)


def load_rasters(calendar: Calendar, ratings: Ratings) -> dict[str, CropRaster]:
    rules: list[Range | Kinds] = [
        *read_table("limits", Range),
        *read_table("limits_kinds", Kinds),
        *nutrient_ranges(ratings),
    ]
    return {crop: CropRaster(crop, rules) for crop in calendar.crops}


def load_land(districts: Mapping[str, District], calendar: Calendar, ratings: Ratings) -> Land:
    return Land(
        districts=districts,
        calendar=calendar,
        rasters=load_rasters(calendar, ratings),
        climates=read_table("climate", Climate),
        soils=read_table("soils", Soil),
        areas=read_table("crop_area", CropAreas),
        tree=msgspec.json.decode(TREE_FILE.read_bytes(), type=Tree),
    )
