"""Words for what we know of a field."""

from collections.abc import Sequence
from typing import Any

from advisory.calendar import Window
from advisory.field import ACRES_PER_HECTARE, Field
from bot.wording.language import Voice, sentence


def acres(say: Voice, area_acre: float) -> str:
    return say.plural("{count} acre", "{count} acres", round(area_acre, 3))


def fact(say: Voice, name: str, value: Any) -> str:
    if name == "area_acre":
        return acres(say, value)
    if name == "yield_t_ha":
        return _yield(say, value)
    if name == "duration_days":
        return say("{days} days", days=value)
    return say.name(name, value)


def assumptions(say: Voice, field: Field, names: tuple[str, ...]) -> str:
    def assumption(name: str) -> str:
        words = fact(say, name, getattr(field, name))
        if name == "sowing_month":
            return say("planted in {month}", month=words)
        return say("{amount} of paddy an acre", amount=words) if name == "yield_t_ha" else words

    return say("I assumed: {list}.", list=", ".join(map(assumption, names)))


def assumptions_in_brief(say: Voice, field: Field, names: Sequence[str]) -> str:
    return say("Assumed: {list}", list=", ".join(fact(say, name, getattr(field, name)) for name in names))


def window(say: Voice, window: Window, brief: bool) -> str:
    months = "-".join(
        say.name("sowing_month", month) for month in dict.fromkeys((window.months[0], window.months[-1]))
    )
    if window.season is None:
        return months
    name = sentence(say.name("season", window.season))
    return name if brief else f"{name} ({months})"


def _yield(say: Voice, band: str) -> str:
    low, high = (round(int(t_ha) * 1000 / ACRES_PER_HECTARE, -2) for t_ha in band.split("-"))
    if band == "4-5":
        return say("under {high} kg", high=high)
    return say("over {low} kg", low=low) if band == "7-9" else say("{low}-{high} kg", low=low, high=high)
