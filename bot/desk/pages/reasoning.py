"""Everything behind one advice, in an officer's words."""

from collections.abc import Iterator
from math import inf

from msgspec import Struct

from advisory.advice import Advice
from advisory.dose import GUARD_HIGH, GUARD_LOW, Basis, Dose
from advisory.knowledge import Knowledge
from advisory.risks import Neighbour
from advisory.suitability import FACTORS, Factor, Grade, Reading
from bot.wording import field, suitability
from bot.wording.language import N_, Voice, sentence, voice
from models.c45.tree import Step

NEIGHBOURS_SHOWN = 8
_UNITS = {"rainfall": "mm", "moisture": "mm", "temperature": "°C", "ec": "dS/m"} | dict.fromkeys(
    "npk", "kg/ha"
)
_RELATIONS = {"<=": "≤", ">": ">", "=": "="}
_BASES: dict[Basis, str] = {
    "general": N_("The base is the state's general dose."),
    "rice_rule": N_("The base comes from the rice rule that fired."),
    "no_rule": N_("No rice rule fits this field, so the base is the general dose."),
    "rule_out_of_band": N_("The rice rule lies outside the guard, so the base is the general dose."),
    "target_yield": N_("The base comes from TNAU's target-yield equation. It promises no yield."),
    "officer": N_("An officer set this dose in place of the computed one."),
}


class RasterLine(Struct, frozen=True):
    factor: str
    value: str
    expected: str
    grade: Grade | None  # None: not checked
    lagging: bool


class DoseStep(Struct, frozen=True):
    label: str
    cells: tuple[str, ...]  # N, P2O5 and K2O


class Reasoning(Struct, frozen=True, kw_only=True):
    path: tuple[str, ...]
    raster: tuple[RasterLine, ...]
    steps: tuple[DoseStep, ...]
    basis: str
    rule: str
    neighbours: tuple[Neighbour, ...]
    sources: tuple[tuple[str, str], ...]  # what it is the source of, and its credit


def explain(say: Voice, advice: Advice, knowledge: Knowledge) -> Reasoning:
    words, dose = voice(say.language), advice.dose
    land = knowledge.land.explain(advice.field)
    neighbours = knowledge.area_profiles.neighbours(advice.field) if advice.estimates else []
    return Reasoning(
        path=tuple(_test(words, step) for step in land.path),
        raster=tuple(_raster_line(words, reading) for reading in land.readings),
        steps=tuple(_steps(say, dose, knowledge)) if dose else (),
        basis=say(_BASES[dose.basis]) if dose else "",
        rule=_rule(say, dose) if dose else "",
        neighbours=tuple(neighbours[:NEIGHBOURS_SHOWN]),
        sources=tuple(_sources(say, advice, knowledge)),
    )


def _factor(words: Voice, name: Factor) -> str:
    return sentence(suitability.factor(words, name))


def _amount(words: Voice, name: str, *values: float) -> str:
    numbers = "-".join(words.number(round(value, 2 if value < 10 else 1)) for value in values)
    return f"{numbers} {_UNITS.get(name, '')}".strip()


def _test(words: Voice, step: Step) -> str:
    if isinstance(step.value, str) or step.value is None:
        return sentence(words.name(step.feature, step.value))
    (name,) = (factor for factor in FACTORS if factor == step.feature)
    return f"{_factor(words, name)} {_RELATIONS[step.relation]} {_amount(words, name, step.value)}"


def _raster_line(words: Voice, reading: Reading) -> RasterLine:
    name, low, high = reading.factor, reading.expected_low, reading.expected_high
    if low is not None and high is not None:
        expected = _amount(words, name, low, high)
    elif low is not None:
        expected = f"≥ {_amount(words, name, low)}"
    elif high is not None:
        expected = f"≤ {_amount(words, name, high)}"
    else:
        expected = words.names(name, reading.expected_kinds)
    if isinstance(reading.value, str):
        value = words.name(name, reading.value)
    else:
        value = "" if reading.value is None else _amount(words, name, reading.value)
    return RasterLine(_factor(words, name), value, expected, reading.grade, reading.grade not in (None, "S1"))


def _steps(say: Voice, dose: Dose, knowledge: Knowledge) -> Iterator[DoseStep]:
    def kg(value: float) -> str:
        return say.number(round(value, 1))

    n_max = knowledge.doses.rows[dose.row_id].n_max_kg_ha
    highs = [usual * GUARD_HIGH for usual in dose.general]
    highs[0] = min(highs[0], n_max or highs[0])
    yield DoseStep(say("General dose"), tuple(map(kg, dose.general)))
    if target := dose.target:
        equation = knowledge.equations[target.equation]
        aim = say("{series}, {t} t/ha: the need, less the soil's share", series=equation.name, t=target.t_ha)
        yield DoseStep(aim, tuple(map(kg, equation.need(target.card, target.t_ha))))
        if target.manure_credit:
            yield DoseStep(say("Manure credit"), tuple(kg(-each) for each in equation.manure_credit_kg_ha))
        limits = zip(equation.floor_kg_ha, equation.cap_kg_ha, strict=True)
        yield DoseStep(
            say("The equation's own limits"),
            tuple(f"{kg(low)}-{kg(high)}" if high < inf else f"≥ {kg(low)}" for low, high in limits),
        )
    yield DoseStep(say("Base"), tuple(map(kg, dose.base)))
    if not target:
        shares = ("-" if pct is None else f"× {kg(pct)}%" for pct in dose.soil_test_pct)
        yield DoseStep(say("Soil test"), tuple(shares))
    yield DoseStep(
        say("Guard: held between"),
        tuple(f"{kg(usual * GUARD_LOW)}-{kg(high)}" for usual, high in zip(dose.general, highs, strict=True)),
    )
    yield DoseStep(
        say("Officer's dose") if dose.basis == "officer" else say("Final dose"), tuple(map(kg, dose.final))
    )


def _rule(say: Voice, dose: Dose) -> str:
    if dose.rule is None:
        return ""
    named = {
        "TN": say("Tamil Nadu"),
        "MH": say("Maharashtra"),
        "wet": say("wet season"),
        "dry": say("dry season"),
    }
    rule = dose.rule
    conditions = (
        named[value]
        if value in named
        else say("yield of {band} t/ha", band=value)
        if name == "yield_t_ha"
        else field.fact(voice(say.language), name, value)
        for name, value in rule.conditions.items()
    )
    return say(
        "If {conditions}, then {dose} kg/ha.",
        conditions=" + ".join(conditions),
        dose=":".join(map(say.number, (rule.n_kg_ha, rule.p2o5_kg_ha, rule.k2o_kg_ha))),
    )


def _sources(say: Voice, advice: Advice, knowledge: Knowledge) -> Iterator[tuple[str, str]]:
    words = voice(say.language)
    if advice.dose:
        row = knowledge.doses.rows[advice.dose.row_id]
        yield say("General dose"), " ".join([f"{row.source} ({row.id}).", row.our_rule])
        if advice.dose.target:
            equation = knowledge.equations[advice.dose.target.equation]
            yield say("Target yield"), f"{equation.source} ({equation.id}). Our rules: {equation.our_rule}."
        if advice.dose.rule:
            yield (
                say("Rice rule"),
                say("Learned from a model-labelled table of doses by TNAU, MPKV and IRRI."),
            )
    bands = (knowledge.ratings.band(*each) for each in advice.field.card.measured().items())
    if credits := dict.fromkeys(band.source for band in bands):
        yield say("Soil ratings"), "; ".join(credits)
    for rule in knowledge.land.rasters[advice.field.crop or ""].rules:
        yield _factor(words, rule.factor), f"{rule.source}. {rule.departure}"
    if any(estimate.value_mg_kg is None for estimate in advice.estimates.values()):
        yield say("Neighbours"), "Soil Health Card dashboard, 2023-25"
