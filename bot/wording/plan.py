"""Words for a plan: what to buy, and when to apply it."""

from collections.abc import Iterable, Mapping

from advisory.dose_table import DayBasis
from advisory.plan import Application, Plan, first_day
from advisory.products import Product
from bot.wording.language import N_, Voice, sentence

_START: dict[DayBasis, str] = {
    "sowing": N_("At sowing"),
    "germination": N_("At sowing"),
    "transplanting": N_("At transplanting"),
    "planting": N_("At planting"),
    "ratooning": N_("At ratooning"),
}
_COUNTED: dict[DayBasis, str] = {
    "sowing": N_("days from sowing"),
    "germination": N_("days from sprouting"),
    "transplanting": N_("days from transplanting"),
    "planting": N_("days from planting"),
    "ratooning": N_("days from ratooning"),
}


def weight(say: Voice, kg: float) -> str:
    if kg < 1:
        return say("{count} g", count=round(kg * 1000))
    return say("{count} kg", count=kg)


def quantity(say: Voice, product: Product, kg: float) -> str:
    """In bags from one bag up."""
    if product.name == "FYM" and kg >= 1000:
        return say.plural("{count} tonne", "{count} tonnes", round(kg / 1000, 1))
    if not product.bag_kg or kg < product.bag_kg:
        return weight(say, kg)
    count, rest = divmod(round(kg), round(product.bag_kg))
    bags = say.plural("{count} bag", "{count} bags", count)
    return (
        f"{bags} + {weight(say, rest)} ({weight(say, round(kg))})"
        if rest
        else f"{bags} ({weight(say, round(kg))})"
    )


def shopping_list(say: Voice, plan: Plan, products: Mapping[str, Product]) -> list[str]:
    totals = sorted(plan.totals().items(), key=lambda total: not any(products[total[0]].npk_pct))
    return [
        f"• {sentence(say.name('product', name))}: {quantity(say, products[name], kg)}" for name, kg in totals
    ]


def stage(say: Voice, when: str, day_basis: DayBasis) -> str:
    if when == "basal":
        return say(_START[day_basis])
    return sentence(say.name("stage", when)) if first_day(when) is None else say("Day {day}", day=when)


def schedule(say: Voice, plan: Plan, products: Mapping[str, Product]) -> list[str]:
    def amount(each: Application) -> str:
        size = quantity(say, products["FYM"], each.kg) if each.product == "FYM" else weight(say, each.kg)
        return f"{say.name('product', each.product)} {size}"

    stages = by_stage(plan.applications)
    dated = any(first_day(when) for when in stages)
    heading = (
        say("When to apply ({days}):", days=say(_COUNTED[plan.day_basis])) if dated else say("When to apply:")
    )
    return [
        heading,
        *(
            f"• {stage(say, when, plan.day_basis)}: {', '.join(map(amount, group))}"
            for when, group in stages.items()
        ),
    ]


def brief_schedule(say: Voice, applications: Iterable[Application], day_basis: DayBasis) -> list[str]:
    """For SMS: bare kilos, with days that take the same amounts on one line."""
    days_of: dict[tuple[str, str | None], list[str]] = {}
    for when, group in by_stage(applications).items():
        amounts = ", ".join(f"{say.name('product', each.product)} {say.number(each.kg)}" for each in group)
        days_of.setdefault((amounts, None if first_day(when) else when), []).append(when)
    lines = []
    for (amounts, _), days in days_of.items():
        when = (
            say("Days {days}, each time", days=", ".join(days))
            if days[1:]
            else stage(say, days[0], day_basis)
        )
        lines.append(f"{when}: {amounts}")
    return lines


def counted_from(say: Voice, day_basis: DayBasis) -> str:
    return say("Count the {days}.", days=say(_COUNTED[day_basis]))


def by_stage(applications: Iterable[Application]) -> dict[str, list[Application]]:
    stages: dict[str, list[Application]] = {}
    for application in applications:
        stages.setdefault(application.when, []).append(application)
    return stages
