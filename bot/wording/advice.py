"""The sentences of an advice: its verdict, its reasons and its cautions."""

from collections.abc import Sequence
from heapq import nlargest

from advisory.advice import Advice
from advisory.card import NPK
from advisory.dose import Dose
from advisory.field import Target
from advisory.knowledge import Knowledge
from advisory.leaf_colour import leaf_colour_rule
from advisory.plan import SoilProblem
from bot.wording import field, suitability
from bot.wording.language import N_, Voice, sentence

NOTABLE_RISK = 0.3  # our rule: a smaller chance of a deficiency is not worth a farmer's attention
RISKS_SHOWN = 3
_REMEDIES: dict[SoilProblem, str] = {
    "acid": N_("The soil is acidic. It may need lime: ask the KVK's lab how much."),
    "sodic": N_(
        "The soil is alkaline. Add manure and keep it drained. Ask the KVK's lab if it needs gypsum."
    ),
    "saline": N_(
        "The soil is salty. Drain it and flush it with good water. Have it tested at the KVK's lab."
    ),
}


def headline(say: Voice, advice: Advice) -> str:
    grown = advice.field
    assert grown.area_acre is not None
    crop, area = sentence(say.name("crop", grown.crop)), field.acres(say, grown.area_acre)
    return f"{crop}, {area}: {suitability.verdict(say, advice.suitability.current)}."


def why(say: Voice, advice: Advice) -> str:
    dose = advice.dose
    assert dose is not None
    if dose.basis == "officer":
        return say("Your KVK's officer set this dose for your field.")
    sentences = _aimed(say, dose.target) if dose.target else _adjusted(say, dose)
    if advice.field.target and not dose.target:
        sentences.insert(0, say("Your KVK's yield target no longer fits this field, so it is not used."))
    if deficient := [name for name, rating in advice.ratings.items() if rating == "deficient"]:
        sentences.append(say("The card shows too little {names}.", names=say.names("parameter", deficient)))
    by_yield = dose.rule and dose.basis == "rice_rule" and "yield_t_ha" in dose.rule.conditions
    publisher = f"{dose.publisher}, IRRI" if by_yield else dose.publisher
    return "\n".join([*sentences, say("Source: {publisher}.", publisher=publisher)])


def _aimed(say: Voice, target: Target) -> list[str]:
    return [
        say(
            "Your KVK fitted this dose to your soil test, aiming at {t} t/ha. No yield is promised.",
            t=target.t_ha,
        )
    ]


def _adjusted(say: Voice, dose: Dose) -> list[str]:
    steps = {
        name: pct for name, pct, kg in zip(NPK, dose.soil_test_pct, dose.final, strict=True) if pct and kg
    }
    final, base = dict(zip(NPK, dose.final, strict=True)), dict(zip(NPK, dose.base, strict=True))
    more = [name for name, pct in steps.items() if pct > 100 and final[name] > base[name]]
    less = [name for name, pct in steps.items() if pct < 100 and final[name] < base[name]]
    sentences = []
    if more:
        sentences.append(
            say("Your soil is short of {names}, so I added more.", names=say.names("parameter", more))
        )
    if less:
        sentences.append(
            say("Your soil is rich in {names}, so you need less.", names=say.names("parameter", less))
        )
    if not dose.from_soil_test:
        sentences.append(say("This is the general dose. A soil test would fit it to your field."))
    elif not sentences:
        sentences.append(say("Your soil needs the usual dose for this crop."))
    return sentences


def remedies(say: Voice, problems: Sequence[SoilProblem]) -> list[str]:
    return [say(_REMEDIES[problem]) for problem in problems]


def risks(say: Voice, advice: Advice) -> str:
    risk = {name: estimate.deficiency_risk for name, estimate in advice.estimates.items()}
    likely = [
        name for name in nlargest(RISKS_SHOWN, risk, key=risk.__getitem__) if risk[name] >= NOTABLE_RISK
    ]
    if not likely:
        return ""
    return say(
        "Soils near you often lack {names}. Have yours tested before buying any.",
        names=say.names("parameter", likely),
    )


def no_dose(say: Voice) -> str:
    return say("I have no published dose for this crop grown this way. Please ask your KVK.")


def assumed(say: Voice, advice: Advice) -> str:
    return field.assumptions(say, advice.field, advice.assumed) if advice.assumed else ""


def cautions(say: Voice, advice: Advice, knowledge: Knowledge) -> list[str]:
    assert advice.plan and advice.dose
    row, lines = knowledge.doses.rows[advice.dose.row_id], []
    if advice.dose.target and advice.dose.target.manure_credit:
        lines.append(say("This dose counts on the manure, with biofertiliser. Do not leave them out."))
    if advice.field.water == "rainfed" and any(each.when != "basal" for each in advice.plan.applications):
        lines.append(say("Apply the later doses only when the soil is moist."))
    if row.gypsum_kg_ha and "gypsum" in advice.plan.totals():
        lines.append(say("Leave out the gypsum if your soil is chalky (calcareous)."))
    if row.not_for_hybrids and advice.field.variety in (None, "hybrid"):
        lines.append(say("This dose is for ordinary varieties. For a hybrid, ask your KVK."))
    return lines


def unmet(say: Voice, advice: Advice) -> str:
    if advice.unmet == "shop":
        return say("The products at hand cannot give this dose, so the plan has others.")
    if advice.unmet == "have" and advice.plan and not advice.field.other_way:
        unused = [name for name in advice.field.have if name not in advice.plan.totals()]
        return say("{products} does not fit this dose.", products=sentence(say.names("product", unused)))
    return ""


def leaf_colour(say: Voice, advice: Advice, knowledge: Knowledge) -> str:
    field = advice.field
    assert advice.plan and field.district
    season = knowledge.doses.season(field, knowledge.districts[field.district].state)
    rule = leaf_colour_rule(field, season, advice.plan, knowledge.products["urea"], knowledge.leaf_colour)
    if rule is None:
        return ""
    return say(
        "With a leaf colour chart, in place of the later urea: check weekly from day {day} "
        "until heading. When 6 of 10 leaves are paler than shade {panel}, give {kg} kg urea; "
        "at most {most} kg in all.",
        day=rule.from_day,
        panel=rule.panel,
        kg=rule.urea_kg,
        most=rule.most_urea_kg,
    )
