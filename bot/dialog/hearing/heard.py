"""What a message was found to hold."""

from typing import Any

from msgspec import Struct, field

from advisory.card import Parameter
from advisory.units import Reading
from bot.dialog.hearing.dates import SaidDay
from bot.wording.language import Term


class Heard(Struct):
    facts: dict[str, Any] = field(default_factory=dict)  # by Field attribute
    readings: dict[Parameter, Reading] = field(default_factory=dict)
    day: SaidDay | None = None
    have: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    products: list[str] = field(default_factory=list)  # merely named; an unknown grade stands as typed
    intents: set[str] = field(default_factory=set)
    asides: set[Term] = field(default_factory=set)  # commands, yes and no, inside a longer message
    sole: tuple[Term, ...] = ()  # what the message may mean, if it is one word or phrase and no more

    # What must be asked about, or said, before it is used.
    numbers: list[Reading] = field(default_factory=list)  # with no label, so their parameter means nothing
    guesses: list[Term] = field(default_factory=list)  # a crop or district that is spelt only nearly
    qualifiers: list[Term] = field(default_factory=list)  # a common word before a crop, as in "big onions"
    rivals: dict[str, list[Any]] = field(default_factory=dict)  # two answers for one thing
    is_bare_number: bool = True  # no unknown word beside it, such as a unit that we do not know
    uncovered: Term | None = None
    local_measure: bool = False
    denied: list[tuple[str, Any]] = field(default_factory=list)  # what an attribute is not
    ratings_alone: bool = False  # "N low", with no value
    bad_number: str | None = None
    is_a_story: bool = False
    check_card: bool = False  # the readings rest on the message's layout

    def only(self, kind: str) -> str | None:
        return next((term.key for term in self.sole if term.kind == kind), None)

    def learn(self, name: str, value: Any) -> None:
        if name in self.rivals:
            self.rivals[name] = list(dict.fromkeys([*self.rivals[name], value]))
        elif self.facts.setdefault(name, value) != value:
            self.rivals[name] = [self.facts.pop(name), value]

    def read(self, reading: Reading) -> None:
        name = reading.parameter
        if name not in self.rivals and self.readings.setdefault(name, reading).value != reading.value:
            self.rivals[name] = [self.readings.pop(name).value, reading.value]

    @property
    def tells_something(self) -> bool:
        return bool(self.facts or self.readings or self.day or self.have or self.lacking or self.guesses)
