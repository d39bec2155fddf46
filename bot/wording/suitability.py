"""Words for whether a crop will do on a field, and what holds it back."""

from advisory.card import NPK
from advisory.suitability import Factor, Grade, Limit, Suitability
from bot.wording.language import N_, Voice, sentence

_VERDICTS: dict[Grade, str] = {
    "S1": N_("suits well"),
    "S2": N_("suits fairly well"),
    "S3": N_("risky here"),
    "N1": N_("not suitable for now"),
    "N2": N_("not suitable"),
}
_FACTORS: dict[str, str] = {
    "rainfall": N_("water from rain"),
    "temperature": N_("temperature"),
    "moisture": N_("moisture at sowing"),
    "soil_type": N_("kind of soil"),
    "slope": N_("slope"),
}
_UNITS: dict[str, str] = {
    "rainfall": N_("{value} mm"),
    "moisture": N_("{value} mm"),
    "temperature": N_("{value} C"),
    **dict.fromkeys("npk", N_("{value} kg/ha")),
}


def verdict(say: Voice, grade: Grade) -> str:
    return say(_VERDICTS[grade])


def factor(say: Voice, name: Factor) -> str:
    return say(_FACTORS[name]) if name in _FACTORS else say.name("parameter", name)


def limit(say: Voice, limit: Limit) -> str:
    if isinstance(limit.value, str):
        return say(
            "{kind} holds it back. Best: {kinds}.",
            kind=sentence(say.name(limit.factor, limit.value)),
            kinds=say.names(limit.factor, limit.expected_kinds),
        )
    values = {
        "factor": sentence(factor(say, limit.factor)),
        "value": _amount(say, limit.factor, say.number(_rounded(limit.value))),
        "range": _range(say, limit),
    }
    if limit.side == "low":
        return say("{factor} is low: {value}. Best: {range}.", **values)
    return say("{factor} is high: {value}. Best: {range}.", **values)


def reasons(say: Voice, suitability: Suitability) -> list[str]:
    lines = [*(f"• {limit(say, each)}" for each in suitability.limits), _lift(say, suitability)]
    return list(filter(None, lines))


def _lift(say: Voice, suitability: Suitability) -> str:
    if suitability.potential == suitability.current:
        return ""
    factors, lifted = _mendable(say, suitability), verdict(say, suitability.potential)
    return say("With {factors} put right: {verdict}.", factors=factors, verdict=lifted)


def ranked(say: Voice, crop: str, fit: Suitability, common: bool) -> str:
    """A crop's line in "which crop?": its class, the reason, and what would lift it."""
    sentences = [f"• {sentence(say.name('crop', crop))}: {verdict(say, fit.current)}."]
    if common:
        sentences.append(say("Much grown in your district."))
    if not fit.limits:
        sentences.append(say("Nothing that I know of the field holds it back."))
    elif fit.limits[0].factor not in NPK:  # a low N, P or K is the same for every crop, and the lift names it
        sentences.append(limit(say, fit.limits[0]))
    return " ".join(filter(None, [*sentences, _lift(say, fit)]))


def unchecked(say: Voice, suitability: Suitability) -> str:
    names = ", ".join(factor(say, name) for name in suitability.unchecked)
    return say("Not checked: {names}.", names=names) if names else ""


def _mendable(say: Voice, suitability: Suitability) -> str:
    names = (
        say("watering") if limit.factor in ("rainfall", "moisture") else factor(say, limit.factor)
        for limit in suitability.limits
        if limit.changeable
    )
    return ", ".join(dict.fromkeys(names))


def _range(say: Voice, limit: Limit) -> str:
    low, high = (bound and say.number(_rounded(bound)) for bound in (limit.expected_low, limit.expected_high))
    if low and high:
        return _amount(say, limit.factor, f"{low}-{high}")
    amount = _amount(say, limit.factor, str(low or high))
    return say("{amount} or more", amount=amount) if low else say("up to {amount}", amount=amount)


def _amount(say: Voice, name: Factor, value: str) -> str:
    return say(_UNITS[name], value=value) if name in _UNITS else value


def _rounded(value: float) -> float:
    return round(value, 2) if value < 10 else round(value, 1) if value < 300 else round(value)
