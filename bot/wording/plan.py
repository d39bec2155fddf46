"""Words for a plan: what to buy, and when to apply it."""

from collections.abc import Iterable, Mapping

from advisory.dose_table import DayBasis
from advisory.plan import Plan, by_stage, first_day, round_kg
from advisory.products import Application, Product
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
        f"• {sentence(say.name('product', name))}: {quantity(say, products[name], round_kg(kg))}"
        for name, kg in totals
    ]


def cost(say: Voice, plan: Plan, products: Mapping[str, Product]) -> str:
    """A mix that brings its own sulphur may look the dearer, so sulphur bought apart is named."""
    if not plan.cost_rs or not plan.priced_on:
        return ""
    apart = [name for name in plan.totals() if products[name].s_pct and not products[name].nutrients]
    extra = [say("Not counted: {products}.", products=say.names("product", apart))] if apart else []
    npk = say(
        "N, P and K cost about ₹{rupees} (some prices date from {month}).",
        rupees=round(plan.cost_rs, -1),
        month=say.day(plan.priced_on, "MMM y"),
    )
    return " ".join([npk, *extra])


def amounts(say: Voice, applications: Iterable[Application], products: Mapping[str, Product]) -> str:
    return ", ".join(
        f"{_name(say, each.product)} "
        + (
            weight(say, each.kg)
            if products[each.product].bag_kg
            else quantity(say, products[each.product], each.kg)
        )
        for each in applications
    )


def _name(say: Voice, product: str) -> str:
    """A grade goes in brackets, lest its figures run into the amount."""
    name = say.name("product", product)
    return f"({name})" if name[0].isdigit() else name


def stage(say: Voice, when: str, day_basis: DayBasis) -> str:
    if when == "basal":
        return say(_START[day_basis])
    return sentence(say.name("stage", when)) if first_day(when) is None else say("Day {day}", day=when)


def schedule(say: Voice, plan: Plan, products: Mapping[str, Product], dates: Mapping[str, str]) -> list[str]:
    """`dates` are the calendar dates of the stages that have them."""
    stages = by_stage(plan.applications)
    counted = not dates and any(first_day(when) for when in stages)
    lines = [
        say("When to apply ({days}):", days=say(_COUNTED[plan.day_basis]))
        if counted
        else say("When to apply:")
    ]
    for when, group in stages.items():
        label = stage(say, when, plan.day_basis)
        lines.append(
            f"• {f'{dates[when]} ({label})' if when in dates else label}: {amounts(say, group, products)}"
        )
    return lines


def brief_schedule(say: Voice, plan: Plan, dates: Mapping[str, str]) -> list[str]:
    """For SMS: bare kilos, with days that take the same amounts on one line."""
    days_of: dict[tuple[str, str | None], list[str]] = {}
    for when, group in by_stage(plan.applications).items():
        kilos = ", ".join(f"{_name(say, each.product)} {say.number(each.kg)}" for each in group)
        days_of.setdefault((kilos, None if first_day(when) else when), []).append(when)
    lines = []
    for (kilos, _), days in days_of.items():
        if days[0] in dates:
            when = ", ".join(dates[day] for day in days)
            when = say("{dates}, each time", dates=when) if days[1:] else when
        elif days[1:]:
            when = say("Days {days}, each time", days=", ".join(days))
        else:
            when = stage(say, days[0], plan.day_basis)
        lines.append(f"{when}: {kilos}")
    return lines


def counted_from(say: Voice, day_basis: DayBasis) -> str:
    return say("Count the {days}.", days=say(_COUNTED[day_basis]))
