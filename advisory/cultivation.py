"""How a crop is grown on a field: what we assume of it, its dose row, and what is still worth asking."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from advisory.dose import dose_for
from advisory.dose_table import DoseRow
from advisory.field import Field, SoilDepth, YieldBand
from advisory.knowledge import Knowledge
from advisory.places import District
from advisory.rice import VALUES, RiceRule

LONG_DURATION_MONTH = 8  # August samba takes long-duration rice
USUAL_YIELD: dict[str | None, YieldBand] = {"wet": "5-6", "dry": "6-7"}
# The other soils may have either texture.
TEXTURES: dict[str | None, str] = {"black": "clay", "clay": "clay", "sandy": "sandy"}
_YES_NO = {True: "yes", False: "no", None: None}
_RULE_ANSWERS: dict[str, tuple[Any, ...]] = {
    **{name: VALUES[name] for name in ("duration", "duration_days", "texture")},
    **dict.fromkeys(("manure", "low_lying"), (True, False)),
}
_NOT_DISCRETE: dict[str, Any] = {
    name: getattr(Field(), name)
    for name in (
        "card", "area_acre", "taluka", "sampled_on", "planted_on", "stage_dates", "target", "officer_dose",
        "have", "lacking", "other_way", "rain_mm", "temperature_c", "stored_moisture_mm",
    )
}  # fmt: skip


class Cultivation(Struct, frozen=True):
    filled: dict[str, Any]  # the unknown attributes of the field, as we take them
    assumed: tuple[str, ...]  # those of them that the farmer should know of
    row: DoseRow | None
    by_rule: bool = False  # whether the learned rice rules give its base dose
    rule: RiceRule | None = None


def cultivation_of(field: Field, tested: bool, knowledge: Knowledge) -> Cultivation:
    """`tested` says whether the card rates any of N, P and K."""
    return _cultivation(_discrete(field, knowledge), tested, knowledge)


@lru_cache(maxsize=50_000)
def _cultivation(field: Field, tested: bool, knowledge: Knowledge) -> Cultivation:
    assert field.district is not None
    district = knowledge.districts[field.district]
    filled: dict[str, Any] = {}
    if field.sowing_month is None and field.season:
        filled["sowing_month"] = knowledge.calendar.month_of(field.season, district.state, field.crop)
        field = replace(field, **filled)
    assumed = []
    for name in ("sowing_month", "water", "establishment", "variety", "duration", "ratoon", "slope"):
        if getattr(field, name) is None and (value := _usual(name, field, district, knowledge)) is not None:
            filled[name] = value
            assumed.append(name)
            field = replace(field, **{name: value})
    row = _row(field, district, knowledge)
    if not (tested and field.crop == "rice" and row and not row.fixed):
        return Cultivation(filled, tuple(assumed), row)

    season = knowledge.doses.season(field, district.state)
    usual: dict[str, Any] = {"variety": "inbred", "yield_t_ha": USUAL_YIELD[season], "straw": "removed"}
    unknown = {name: value for name, value in usual.items() if getattr(field, name) is None}
    field = replace(field, **unknown)
    case = {name: getattr(field, name, None) for name in knowledge.rice_rules.attributes} | {
        "state": district.state,
        "season": season,
        "variety": "hybrid" if field.variety == "hybrid" else "inbred",
        "texture": TEXTURES.get(field.soil_type, field.texture),
        "manure": _YES_NO[field.manure],
        "low_lying": _YES_NO[field.low_lying],
    }
    [rule] = knowledge.rice_rules.predict([case])
    assumed += [name for name in unknown if rule and name in rule.conditions]
    return Cultivation(filled | unknown, tuple(assumed), row, by_rule=True, rule=rule)


def _usual(name: str, field: Field, district: District, knowledge: Knowledge) -> str | int | None:
    assert field.crop is not None
    calendar = knowledge.calendar
    if name == "slope":
        return "plain"
    if field.sowing_month is None:
        return calendar.windows(district.state, field.crop, field.water)[0].usual_month
    rows = knowledge.doses.of_crop(district.state, field.crop)
    if name == "ratoon":
        return False if any("ratoon" in row.season for row in rows) else None
    if name == "water":
        # Rainfed doses are the smaller, so that is the safer guess.
        usual = next((row.water[0] for row in rows if "water" in row.assumed), "rainfed")
        return calendar.only_water(district.state, field.crop, field.sowing_month) or usual
    from_table = knowledge.doses.assume(name, field, district)
    if name == "duration" and from_table and field.sowing_month == LONG_DURATION_MONTH:
        return "long"
    if name == "establishment" and field.crop == "rice":
        return from_table or ("dry_seeded" if field.water == "rainfed" else "transplanted")
    return from_table


def _row(field: Field, district: District, knowledge: Knowledge) -> DoseRow | None:
    rows = knowledge.doses.matches(field, district)
    if not rows and field.variety == "white_ponni":  # rainfed, it is a variety like any other
        rows = knowledge.doses.matches(replace(field, variety="inbred"), district)
    return rows[0] if rows else None


def options(name: str, field: Field, tested: bool, knowledge: Knowledge) -> tuple[Any, ...]:
    """The answers to offer for one attribute; none where the answer cannot change the dose or its splits."""
    if field.crop != "rice" and name not in knowledge.doses.deciding(field.crop):  # rice also has its rules
        return ()
    return _options(name, _discrete(field, knowledge), tested, knowledge)


@lru_cache(maxsize=50_000)
def _options(name: str, field: Field, tested: bool, knowledge: Knowledge) -> tuple[Any, ...]:
    def outcome(answers: dict[str, Any]) -> object:
        grown = _cultivation(replace(field, **answers), tested, knowledge)
        if not grown.row:
            return None
        return grown.row.id, dose_for(grown.row, (None,) * 3, by_rule=grown.by_rule, rule=grown.rule).base

    values = [value for value in dict.fromkeys(_candidates(name, field, knowledge)) if outcome({name: value})]
    # No rule fires on a missing answer, so it is an outcome too, and a rule may wait on several answers.
    ruled = [
        each for each in _RULE_ANSWERS if each in knowledge.rice_rules.attributes and field.crop == "rice"
    ]
    tried = [*values, None] if name in ruled else values
    others = [other for other in ruled if other != name and getattr(field, other) is None]
    for answers in product(*((None, *_RULE_ANSWERS[other]) for other in others)):
        known = dict(zip(others, answers, strict=True))
        if len({outcome(known | {name: value}) for value in tried} - {None}) > 1:
            return tuple(values)
    return ()


def _candidates(name: str, field: Field, knowledge: Knowledge) -> Iterator[Any]:
    assert field.district is not None
    if name == "ratoon":
        yield from (False, True)
    elif name == "yield_t_ha":
        yield from get_args(YieldBand)
    elif name == "straw":
        yield from ("removed", "retained")
    elif name == "soil_depth":
        yield from get_args(SoilDepth)
    else:
        for row in knowledge.doses.of_crop(knowledge.districts[field.district].state, field.crop):
            yield from getattr(row, name, ())
        if field.crop == "rice" and name != "season" and name in knowledge.rice_rules.attributes:
            yield from _RULE_ANSWERS.get(name) or VALUES[name]


def _discrete(field: Field, knowledge: Knowledge) -> Field:
    """What is left decides the dose row, and takes few enough values to cache by."""
    assert field.district is not None
    return replace(field, district=_stand_ins(knowledge)[field.district], **_NOT_DISCRETE)


@lru_cache(maxsize=1000)
def _stand_ins(knowledge: Knowledge) -> dict[str, str]:
    """The doses know a district only by its state and region, so one district can stand for its like."""
    first: dict[tuple[str, str | None], str] = {}
    return {
        key: first.setdefault((each.state, each.region), key) for key, each in knowledge.districts.items()
    }
