"""A whole advice in words: in full for chat, and most needed first for SMS."""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from advisory.advice import Advice
from advisory.card import NPK, Parameter
from advisory.knowledge import Knowledge
from advisory.plan import Plan, SoilProblem, first_day
from advisory.units import Reading
from bot.wording import card, field, plan, suitability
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


class Answer(NamedTuple):
    lead: str  # an SMS holds all of this in its first message
    rest: list[str]


def headline(say: Voice, advice: Advice) -> str:
    grown = advice.field
    assert grown.area_acre is not None
    crop, area = sentence(say.name("crop", grown.crop)), field.acres(say, grown.area_acre)
    return f"{crop}, {area}: {suitability.verdict(say, advice.suitability.current)}."


def in_full(
    say: Voice,
    advice: Advice,
    knowledge: Knowledge,
    readings: Sequence[Reading],
    oxides: Sequence[Parameter] = (),
) -> Answer:
    blocks = [[headline(say, advice), *suitability.reasons(say, advice.suitability)]]
    if advice.plan:
        blocks += [
            [say("What to buy:"), *plan.shopping_list(say, advice.plan, knowledge.products)],
            [*plan.schedule(say, advice.plan, knowledge.products), *_cautions(say, advice, knowledge)],
            [why(say, advice)],
        ]
    else:
        blocks.append([_no_dose(say)])
    blocks.append(remedies(say, advice.soil_problems))
    if readings:
        blocks.append([say("Your card:"), *card.value_lines(say, readings, advice.ratings, oxides)])
    blocks.append([risks(say, advice), suitability.unchecked(say, advice.suitability), assumed(say, advice)])
    return Answer("\n\n".join("\n".join(filter(None, block)) for block in blocks if any(block)), [])


def in_brief(say: Voice, advice: Advice, knowledge: Knowledge, readings: Sequence[Reading]) -> Answer:
    lead, rest = [headline(say, advice)], []
    products = knowledge.products
    if advice.plan and advice.dose:
        npk = [each for each in advice.plan.applications if any(products[each.product].npk_pct)]
        own = advice.dose.from_soil_test or advice.dose.basis == "officer"
        lead.append(say("Apply, in kg:") if own else say("General dose, in kg:"))
        lead += plan.brief_schedule(say, npk, advice.plan.day_basis)
        rest = [
            f"{plan.stage(say, each.when, advice.plan.day_basis)}: {say.name('product', each.product)} "
            + plan.quantity(say, products[each.product], each.kg)
            for each in advice.plan.applications
            if each not in npk
        ]
        if any(first_day(each.when) for each in advice.plan.applications):
            rest.append(plan.counted_from(say, advice.plan.day_basis))
        rest += _cautions(say, advice, knowledge)
    else:
        lead.append(_no_dose(say))
    rest += [assumed(say, advice), *remedies(say, advice.soil_problems)]
    if readings:
        rest.append(f"{say('Your card:')} {card.value_list(say, readings, advice.ratings)}")
    if advice.plan:
        bought = plan.shopping_list(say, Plan(tuple(npk), advice.plan.day_basis), products)
        rest += [f"{say('What to buy:')}\n{bought[0]}", *bought[1:], *why(say, advice).split("\n")]
    rest += [
        *suitability.reasons(say, advice.suitability),
        risks(say, advice),
        suitability.unchecked(say, advice.suitability),
    ]
    return Answer("\n".join(lead), rest)


def why(say: Voice, advice: Advice) -> str:
    dose = advice.dose
    assert dose is not None
    if dose.basis == "officer":
        return say("Your KVK's officer set this dose for your field.")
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
    if deficient := [name for name, rating in advice.ratings.items() if rating == "deficient"]:
        sentences.append(say("The card shows too little {names}.", names=say.names("parameter", deficient)))
    by_yield = dose.rule and dose.basis == "rice_rule" and "yield_t_ha" in dose.rule.conditions
    publisher = f"{dose.publisher}, IRRI" if by_yield else dose.publisher
    return "\n".join([*sentences, say("Source: {publisher}.", publisher=publisher)])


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


def _no_dose(say: Voice) -> str:
    return say("I have no published dose for this crop grown this way. Please ask your KVK.")


def assumed(say: Voice, advice: Advice) -> str:
    return field.assumptions(say, advice.field, advice.assumed) if advice.assumed else ""


def _cautions(say: Voice, advice: Advice, knowledge: Knowledge) -> list[str]:
    assert advice.plan and advice.dose
    row, cautions = knowledge.doses.rows[advice.dose.row_id], []
    if advice.field.water == "rainfed" and any(each.when != "basal" for each in advice.plan.applications):
        cautions.append(say("Apply the later doses only when the soil is moist."))
    if row.gypsum_kg_ha and "gypsum" in advice.plan.totals():
        cautions.append(say("Leave out the gypsum if your soil is chalky (calcareous)."))
    if row.not_for_hybrids and advice.field.variety in (None, "hybrid"):
        cautions.append(say("This dose is for ordinary varieties. For a hybrid, ask your KVK."))
    return cautions
