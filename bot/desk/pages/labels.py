"""The desk's names for columns and states, and the choices that its forms offer."""

from datetime import date
from typing import get_args

from advisory.card import PARAMETERS
from advisory.field import Duration, Establishment, Slope, SoilDepth, SoilType, Straw, Variety, Water
from advisory.knowledge import Knowledge
from bot.reports.views import Reason, Refusal, Route, Status, UploadStatus
from bot.sheets.headers import FIELD, PERSON
from bot.sheets.layout import units_of
from bot.sheets.samples import Sample
from bot.wording import card
from bot.wording.language import LOCALES, N_, Voice, sentence, voice

Options = list[tuple[str, str]]

# Each state has its words and the tone of its badge.
UPLOADS: dict[UploadStatus, tuple[str, str]] = {
    "reading": (N_("Being read"), ""),
    "asking": (N_("Needs your answer"), "warn"),
    "ready": (N_("Check and confirm"), "warn"),
    "sending": (N_("Being sent"), ""),
    "confirmed": (N_("Confirmed"), "good"),
    "failed": (N_("Could not be read"), "bad"),
    "discarded": (N_("Discarded"), ""),
}
STATUSES: dict[Status, tuple[str, str]] = {
    "failed": (N_("Failed"), "bad"),
    "sent": (N_("Sent"), "good"),
    "waiting": (N_("Waiting"), ""),
    "held": (N_("Kept until they write"), "warn"),
    "cancelled": (N_("Cancelled"), ""),
}
ROUTES: dict[Route, str] = {
    "telegram": N_("By Telegram"),
    "sms": N_("By SMS"),
    "held": N_("Kept until they write"),
    "stopped": N_("The farmer sent STOP"),
    "no_phone": N_("No mobile number"),
}
REASONS: dict[Reason, str] = {
    "no_route": N_("Not linked on Telegram, and no SMS gateway is set up"),
    "no_phone": N_("No mobile number"),
    "stopped": N_("The farmer sent STOP"),
    "blocked": N_("The farmer blocked the bot"),
    "refused": N_("The network refused the message"),
    "unreachable": N_("The network could not be reached"),
    "disowned": N_("The number's owner said “not me”"),
    "deleted": N_("The farmer deleted their data"),
    "over_budget": N_("The day's SMS are used up. It goes on a later day"),
    "unconfirmed": N_("The network gave no answer. It may have arrived"),
    "undelivered": N_("It did not reach the phone"),
    "delivered": N_("It reached the phone"),
}
REFUSALS: dict[Refusal, str] = {
    "wrong_state": N_("This has changed since you opened it. Go back and reload the page."),
    "key_reused": N_("This has changed since you opened it. Go back and reload the page."),
    "bad_values": N_("Give each of the three doses as a number."),
    "no_reason": N_("Give a reason. It is kept with the record."),
    "no_dose": N_("There is no dose to override."),
    "above_ceiling": N_("A dose is negative or above the limit shown beside it."),
    "unchanged": N_("Nothing was changed, so nothing was sent."),
    "disowned": N_("That number's owner said that this report is not theirs. Check the number."),
}
_COLUMNS = {
    "sample_id": N_("Sample number"),
    "name": N_("Farmer's name"),
    "phone": N_("Mobile number"),
    "language": N_("Language"),
    "village": N_("Village"),
    "sample_date": N_("Sample date"),
    "district": N_("District"),
    "taluka": N_("Taluka"),
    "crop": N_("Crop"),
    "season": N_("Season"),
    "sowing_month": N_("Sowing month"),
    "water": N_("Irrigation"),
    "soil_type": N_("Soil type"),
    "slope": N_("Slope"),
    "area_acre": N_("Area"),
    "soil_depth": N_("Soil depth"),
    "variety": N_("Variety"),
    "duration": N_("Crop duration"),
    "establishment": N_("Planting method"),
    "ratoon": N_("Ratoon"),
    "yield_t_ha": N_("Yield (t/ha)"),
    "straw": N_("Straw"),
    "soil_series": N_("Soil series"),
    "target_yield_t_ha": N_("Target yield"),
    "p_test": N_("The lab's test for P"),
    "manure_credit": N_("Manure credit"),
}
_CHOICES: dict[str, tuple[object, ...]] = {
    "language": tuple(LOCALES),
    "sowing_month": tuple(range(1, 13)),
    "water": get_args(Water),
    "soil_type": get_args(SoilType),
    "slope": get_args(Slope),
    "soil_depth": get_args(SoilDepth),
    "variety": get_args(Variety),
    "duration": get_args(Duration),
    "establishment": get_args(Establishment),
    "ratoon": ("no", "yes"),
    "straw": get_args(Straw),
}


def column(say: Voice, name: str) -> str:
    parameter = next((each for each in PARAMETERS if each == name), None)
    return card.label(voice(say.language), parameter) if parameter else say(_COLUMNS[name])


def choices(say: Voice, name: str, knowledge: Knowledge) -> Options:
    """Empty for a column that is typed."""
    tables = {"district": knowledge.districts, "crop": knowledge.calendar.crops}
    options = [(str(key), sentence(say.name(name, key))) for key in tables.get(name, _CHOICES.get(name, ()))]
    return sorted(options, key=lambda option: option[1]) if name in tables else options


def units(say: Voice, name: str) -> Options:
    return [(unit, say.name("area" if name == "area_acre" else "unit", unit)) for unit in units_of(name)]


def as_typed(sample: Sample) -> dict[str, str]:
    """Its values as a form holds them."""

    def text(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, date):
            return f"{value:%d/%m/%Y}"
        return "" if value is None else f"{round(value, 3):g}" if isinstance(value, float) else str(value)

    measured = sample.field.card.measured()
    return (
        {name: text(getattr(sample, name)) for name in PERSON}
        | {name: text(getattr(sample.field, name)) for name in FIELD}
        | {name: text(measured.get(name)) for name in PARAMETERS}
    )
