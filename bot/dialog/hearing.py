"""Takes from a message whatever it holds. A number is never guessed into a field."""

from bisect import bisect
from typing import Any, cast

from msgspec import Struct, field

from advisory.card import NPK, Parameter, Rating
from advisory.field import ACRES_PER_HECTARE, ACRES_PER_UNIT, yield_band
from advisory.units import Reading, Unit
from bot.dialog.dates import SaidDay, find_day
from bot.wording.language import Term
from bot.wording.tokens import Token, tokenise

FACTS = (
    "district", "crop", "season", "sowing_month", "water", "soil_type", "slope",
    "soil_depth", "variety", "duration", "establishment", "ratoon", "straw",
)  # fmt: skip
MAX_LENGTH = 4096  # Telegram's own limit
KG_PER_UNIT = {"kg": 1, "quintal": 100, "tonne": 1000}
_UNIT_OF_AREA: dict[str | None, Unit] = {"acre": "kg_acre", "hectare": "kg_ha"}


class Heard(Struct):
    facts: dict[str, Any] = field(default_factory=dict)  # by Field attribute
    readings: dict[Parameter, Reading] = field(default_factory=dict)
    numbers: list[Reading] = field(
        default_factory=list
    )  # numbers with no label; their parameter means nothing
    sole: tuple[Term, ...] = ()  # what the message may mean, if it is one word or phrase and no more
    words: dict[str, str] = field(default_factory=dict)  # other known words, by kind
    ambiguous: list[str] = field(default_factory=list)  # the kinds that were given two different values
    bad_number: str | None = None
    day: SaidDay | None = None
    have: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)

    def only(self, kind: str) -> str | None:
        return next((term.key for term in self.sole if term.kind == kind), None)


def hear(text: str, date_asked: bool = False) -> Heard:
    if text.startswith("/"):  # a Telegram command, perhaps with the bot's name or a payload
        text = text.split()[0].partition("@")[0]
    tokens = tokenise(text[:MAX_LENGTH])
    sole = tokens[0].answers if len(tokens) == 1 else ()
    heard = Heard(sole=sole)
    if found := find_day(tokens, date_asked):
        heard.day, span = found
        del tokens[span.start : span.stop]
    _stock(tokens, heard)
    return _Listener(tokens, heard).listen()


def _stock(tokens: list[Token], heard: Heard) -> None:
    """English says "no DAP" and Tamil and Marathi say "DAP no", so a product takes the nearer such word."""
    markers = [(at, key) for at, token in enumerate(tokens) if (key := token.key("stock"))]
    for at, token in enumerate(tokens):
        is_card_value = token.key("parameter") and any(each.is_number for each in tokens[at + 1 : at + 2])
        if (product := token.key("product")) and not is_card_value:
            split = bisect(markers, (at, ""))
            before = [(at - where, key) for where, key in markers[:split][-1:] if key.endswith("before")]
            after = [(where - at, key) for where, key in markers[split : split + 1] if key.endswith("after")]
            if before and after and before[0][1] == "have_before" and after[0][0] == 1:
                before = []  # "with me, DAP there is none"
            if nearest := min(before + after, default=None):
                (heard.have if nearest[1].startswith("have") else heard.lacking).append(product)


def band_of_yield(kg_acre: float) -> str | None:
    """None for a figure that cannot be kilos of paddy an acre, such as a count of bags."""
    t_ha = kg_acre * ACRES_PER_HECTARE / 1000
    return yield_band(t_ha) if 0.5 <= t_ha <= 15 else None


class _Listener:
    def __init__(self, tokens: list[Token], heard: Heard) -> None:
        self.tokens = tokens
        self.at = 0
        self.heard = heard
        self.areas: dict[str, float] = {}

    def listen(self) -> Heard:
        while self.at < len(self.tokens):
            token = self.take()
            if token.is_number:
                self.number(token)
            elif token.key("parameter") or token.key("oxide"):
                self.labelled_value(token)
            elif (unit := token.key("area")) and self.peek().is_number and not self.peek(1).key("area"):
                self.area(self.value_of(self.take()), unit)
            else:
                self.word(token)
        heard = self.heard
        if self.areas and "area_acre" not in heard.ambiguous:
            heard.facts["area_acre"] = round(sum(self.areas.values()), 4)
        for kind in heard.ambiguous:
            heard.facts.pop(kind, None)
            heard.readings.pop(cast(Parameter, kind), None)
        return heard

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else Token("")

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def take_key(self, kind: str) -> str | None:
        return self.take().key(kind) if self.peek().key(kind) else None

    def value_of(self, token: Token) -> float | None:
        if token.value is None:
            self.heard.bad_number = token.text
        return token.value

    def word(self, token: Token) -> None:
        for kind, key in token.terms:
            if kind not in FACTS:
                self.heard.words[kind] = key
                continue
            value = int(key) if kind == "sowing_month" else key == "yes" if kind == "ratoon" else key
            if self.heard.facts.setdefault(kind, value) != value:
                self.heard.ambiguous.append(kind)

    def number(self, token: Token) -> None:
        value = self.value_of(token)
        if unit := self.take_key("area"):
            self.area(value, unit)
        elif value is None:
            return
        elif weight := self.take_key("weight"):
            per_hectare = (self.take_key("unit") or _UNIT_OF_AREA.get(self.take_key("area"))) == "kg_ha"
            if band := band_of_yield(value * KG_PER_UNIT[weight] / (ACRES_PER_HECTARE if per_hectare else 1)):
                self.heard.facts["yield_t_ha"] = band
            else:
                self.heard.numbers.append(Reading("ph", value))
        else:
            self.heard.numbers.append(self.reading("ph", value, None, None))

    def area(self, value: float | None, unit: str) -> None:
        """Different units add up, as in "1 acre 20 guntha"."""
        if unit not in ACRES_PER_UNIT:
            self.heard.words["area"] = unit
            self.heard.ambiguous.append("area_acre")
        elif value is None or unit in self.areas:
            self.heard.ambiguous.append("area_acre")
        else:
            self.areas[unit] = value * ACRES_PER_UNIT[unit]

    def labelled_value(self, label: Token) -> None:
        parameter = cast(Parameter, label.key("parameter") or label.key("oxide"))
        oxide = bool(label.key("oxide"))
        while parameter in (self.peek().key("parameter"), self.peek().key("oxide")):  # "Phosphorus (P2O5)"
            oxide |= bool(self.take().key("oxide"))
        unit = self.take_key("unit")
        if self.peek().text in ("is", "value") or self.peek().key("rating"):
            self.take()
        if not self.peek().is_number or (value := self.value_of(self.take())) is None:
            return
        reading = self.reading(parameter, value, unit, oxide or None)
        if self.heard.readings.setdefault(parameter, reading) != reading:
            self.heard.ambiguous.append(parameter)

    def reading(self, parameter: Parameter, value: float, unit: str | None, oxide: bool | None) -> Reading:
        unit = self.take_key("unit") or unit
        starts_an_area = self.peek(1).is_number and not self.peek(2).key("area")
        if not unit and parameter in NPK and self.peek().key("area") in _UNIT_OF_AREA and not starts_an_area:
            unit = _UNIT_OF_AREA[self.take_key("area")]
        rating = cast(Rating | None, self.take_key("rating"))
        normal_high = None
        if self.peek().text == "normal":
            self.take()
        if (
            self.peek().is_number
            and self.peek(1).is_number
            and parameter in ("p", "k")
            and not self.peek(2).key("area")
        ):
            low, high = self.peek().value, self.peek(1).value
            if low and high and 1.5 < high / low < 3:  # a printed normal range, such as 23-57
                self.at, normal_high = self.at + 2, high
        return Reading(parameter, value, cast(Unit | None, unit), oxide, rating, normal_high)
