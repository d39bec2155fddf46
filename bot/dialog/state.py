"""All that the dialog remembers between two messages. It is stored as JSON."""

from datetime import datetime
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from advisory.field import Field
from advisory.units import Reading
from bot.wording.language import Language

_BESIDE_THE_DOSE = {
    "area_acre",
    "taluka",
    "sampled_on",
    "planted_on",
    "stage_dates",
    "have",
    "lacking",
    "other_way",
}


class Draft(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The answers so far. The next screen follows from these alone."""

    language: Language | None = None
    goal: Literal["plan", "which_crop", "what_now", "ask_kvk", "explain_card"] = "plan"
    field: Field = Field()  # its card stays empty: the readings keep the values as they were typed
    readings: tuple[Reading, ...] = ()
    settled: tuple[str, ...] = ()  # the questions that were skipped or confirmed
    in_one_line: bool = False  # answer at once, on assumptions
    check_card: bool = False  # it was pasted or photographed, so it is checked before anything else
    doubt: tuple[str, tuple[str, ...]] | None = None  # an attribute, and what the farmer may have meant by it
    unsure: tuple[str, ...] = ()  # attributes that were picked out of a story, and wait for a yes
    advised: bool = False
    plot: int | None = None  # the number of the saved field
    name: str | None = None
    returning: bool = False  # a new season on a saved field, which takes few questions
    remind: bool = False
    whole_plan: bool = False  # show all of a dated plan, and not only what is due
    report_id: int | None = None  # the KVK's report that it grew from
    code: str | None = None  # what an SMS must repeat, to show that it is from this phone
    screen: str | None = None  # one that the farmer went to, instead of the next question

    def but(self, **changes: Any) -> Self:
        """Any change leaves the screen that the farmer went to, unless it names another."""
        return replace(self, **{"screen": None} | changes)

    def knowing(self, **facts: Any) -> Self:
        """An officer's dose is for the field as they saw it, whatever its size."""
        kept = self.field.officer_dose if facts.keys() <= _BESIDE_THE_DOSE else None
        return self.but(field=replace(self.field, officer_dose=kept, **facts))

    def with_settled_card(self, readings: tuple[Reading, ...]) -> Self:
        """A card that a lab or the farmer has already checked."""
        doubts = (f"doubt:{reading.parameter}" for reading in readings)
        return self.but(readings=readings).settling("card", "check", *doubts)

    def resumed(self) -> Self:
        """Back from an errand, to the open question or else to the menu."""
        return self.but(code=None, screen="menu" if self.advised else None)

    @property
    def is_blank(self) -> bool:
        return not (self.field.district or self.field.crop or self.readings)

    def settling(self, *questions: str) -> Self:
        return self.but(settled=tuple(dict.fromkeys(self.settled + questions)))

    def reading(self, *readings: Reading) -> Self:
        """New values replace old ones, and the card is shown for checking again."""
        merged = {reading.parameter: reading for reading in self.readings + readings}
        reopened = {"check", *(f"doubt:{reading.parameter}" for reading in readings)}
        return self.but(
            field=replace(self.field, officer_dose=None, sampled_on=None),
            readings=tuple(merged.values()),
            settled=tuple(name for name in self.settled if name not in reopened),
        )


class Page(Struct, frozen=True):
    """One SMS of a long answer, and the ids of its numbered choices."""

    text: str
    choices: tuple[str, ...] = ()


class State(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    draft: Draft = Draft()
    history: tuple[Draft, ...] = ()  # for "back"
    serial: int = 0  # buttons carry it, so one from an earlier screen is known to be stale
    choices: tuple[str, ...] = ()  # the ids that were offered, in their numbered order
    pages: tuple[Page, ...] = ()  # what waits behind "more"
    spoke_at: datetime | None = None
