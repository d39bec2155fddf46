"""All that a card shows, as plain data for the template. Its figures are worded as in the text plan."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from msgspec import Struct

from advisory.card import Parameter, Rating, Ratings
from advisory.plan import Plan, by_stage, first_day, round_kg
from advisory.products import Product
from advisory.suitability import Grade
from advisory.units import Reading
from bot.wording import advice as sentences
from bot.wording import card, field, season, suitability
from bot.wording import plan as plan_words
from bot.wording.language import Voice, sentence
from bot.wording.telling import Telling

Tone = Literal["good", "fair", "bad", "rich"]

_VERDICT_TONES: dict[Grade, Tone] = {"S1": "good", "S2": "good", "S3": "fair", "N1": "bad", "N2": "bad"}
_RATING_TONES: dict[Rating, Tone] = {
    "very_low": "bad", "low": "bad", "deficient": "bad", "acid": "bad", "alkaline": "bad", "saline": "bad",
    "tending_alkaline": "fair", "slightly_saline": "fair",
    "medium": "good", "normal": "good", "sufficient": "good",
    "moderately_high": "rich", "high": "rich", "very_high": "rich",
}  # fmt: skip


class Gauge(Struct, frozen=True):
    symbol: str
    name: str
    value: str
    unit: str
    rating: str
    bands: list[Tone]
    at: int  # the band that the needle points to


class Item(Struct, frozen=True):
    product: str  # its key, which chooses its colour
    name: str
    amount: str
    bags: float | None  # None for what is sold loose
    whole_bags: str


class Split(Struct, frozen=True):
    when: str
    stage: str  # said under a date
    items: list[Item]


class Section(Struct, frozen=True):
    title: str
    notes: list[str] = []
    gauges: list[Gauge] = []
    items: list[Item] = []
    splits: list[Split] = []


class Card(Struct, frozen=True, kw_only=True):
    language: str
    title: str
    area: str = ""
    verdict: str = ""
    tone: Tone = "good"
    soil: Section
    buy: Section | None = None
    calendar: Section | None = None
    cautions: list[str] = []
    source: str = ""


def soil_card(say: Voice, soil: Section) -> Card:
    return Card(language=say.language, title=say("Soil test"), soil=soil)


def plan_card(told: Telling, *, with_plan: bool = True) -> Card:
    say, advice = told.say, told.advice
    assert advice.field.area_acre is not None
    plan = told.plan if with_plan and told.plan and told.plan.applications else None
    return Card(
        language=say.language,
        title=sentence(say.name("crop", advice.field.crop)),
        area=field.acres(say, advice.field.area_acre),
        verdict=sentence(suitability.verdict(say, advice.suitability.current)),
        tone=_VERDICT_TONES[advice.suitability.current],
        soil=soil_section(say, told.readings, advice.ratings, told.knowledge.ratings, told.oxides),
        buy=_buy(told, plan) if plan else None,
        calendar=_calendar(told, plan) if plan else None,
        cautions=list(filter(None, _cautions(told, plan))),
        source=sentences.why(say, advice).split("\n")[-1] if plan else "",
    )


def soil_section(
    say: Voice,
    readings: Iterable[Reading],
    rated: Mapping[Parameter, Rating],
    scheme: Ratings,
    oxides: Collection[Parameter] = (),
) -> Section:
    gauges = []
    for reading in readings:
        parameter = reading.parameter
        bands = [band.rating for band in scheme.bands[parameter]]
        value = say.number(reading.value)
        gauges.append(
            Gauge(
                card.SYMBOLS[parameter],
                sentence(say.name("parameter", parameter)),
                f"{value} {say.name('oxide', parameter)}" if parameter in oxides else value,
                say.name("unit", reading.unit) if reading.unit else card.inside_unit(say, parameter),
                say.name("rating", rated[parameter]),
                [_RATING_TONES[rating] for rating in bands],
                bands.index(rated[parameter]),
            )
        )
    return Section(say("Your card:"), gauges=gauges)


def _item(say: Voice, product: Product, kg: float, amount: str) -> Item:
    bags = kg / product.bag_kg if product.bag_kg else None
    return Item(
        product.name, sentence(say.name("product", product.name)), amount, bags, say.number(int(bags or 0))
    )


def _buy(told: Telling, plan: Plan) -> Section:
    say = told.say
    totals = [(told.products[name], round_kg(kg)) for name, kg in plan.totals().items()]
    totals.sort(key=lambda total: not total[0].bag_kg)
    items = [_item(say, product, kg, plan_words.quantity(say, product, kg)) for product, kg in totals]
    return Section(
        say("What to buy:"), list(filter(None, [plan_words.cost(say, plan, told.products)])), items=items
    )


def _calendar(told: Telling, plan: Plan) -> Section:
    say, splits = told.say, []
    dates = {step.when: season.dates(say, step) for step in told.steps}
    for when, group in by_stage(plan.applications).items():
        items = []
        for each in group:
            product = told.products[each.product]
            amount = (
                plan_words.weight(say, each.kg)
                if product.bag_kg
                else plan_words.quantity(say, product, each.kg)
            )
            items.append(_item(say, product, each.kg, amount))
        stage = plan_words.stage(say, when, plan.day_basis)
        splits.append(Split(dates[when], stage, items) if when in dates else Split(stage, "", items))
    counted = not dates and any(first_day(each.when) for each in plan.applications)
    notes = [plan_words.counted_from(say, plan.day_basis)] if counted else []
    return Section(say("When to apply:"), notes, splits=splits)


def _cautions(told: Telling, plan: Plan | None) -> list[str]:
    say, advice = told.say, told.advice
    remedies = sentences.remedies(say, advice.soil_problems)
    if plan is None:
        reasons = [line.removeprefix("• ") for line in suitability.reasons(say, advice.suitability)]
        is_over = told.plan is not None and not told.plan.applications
        over = season.no_catching_up(say, any_left=False) if is_over else ""
        return [over, *reasons, *remedies, "" if advice.plan else sentences.no_dose(say)]
    assert advice.dose
    own = advice.dose.from_soil_test or advice.dose.basis == "officer"
    return [
        "" if plan is advice.plan else season.no_catching_up(say, any_left=True),
        *sentences.cautions(say, advice, told.knowledge),
        sentences.unmet(say, advice),
        *remedies,
        "" if own else say("This is the general dose. A soil test would fit it to your field."),
        say("Your card is over two years old. Have the soil tested again.") if told.card_is_old else "",
        sentences.assumed(say, advice),
    ]
