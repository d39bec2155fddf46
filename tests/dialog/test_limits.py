"""The limits on questions and SMS parts, for every crop."""

import re
from datetime import date
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.card import PARAMETERS
from advisory.units import Reading
from bot.dialog.flow import SCREENS
from bot.dialog.state import Draft, State
from bot.wording.language import voice
from bot.wording.sms import GSM_7, parts, plain
from tests.advisory.strategies import CROPS, fields
from tests.dialog.farmer import ONE_LINE, Farmer

LANGUAGES = ("en", "ta", "mr")
TYPED = {"area_acre": "12.25", "card": "ph 8.7 ec 1.2 n 210.55 p 18.25 k 300.75"}
SYMBOLS = "pH EC OC N P K S Zn B Fe Mn Cu P2O5 K2O ppm dS m V TNAU IRRI MPKV PDKV ICAR Soil Health Card"


def check_sms(farmer, limit):
    for reply in farmer.replies:
        assert parts(reply.text) <= (limit // 2 if farmer.contact.language == "en" else limit), reply.text
        if farmer.contact.language == "en":
            assert set(reply.text) <= GSM_7
        else:
            assert set(re.findall("[A-Za-z][A-Za-z0-9]*", reply.text)) <= set(SYMBOLS.split()), reply.text


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_crop_reaches_a_plan_within_the_limits(farmer, language):
    for district, crop, pick in product(("salem", "beed"), CROPS, (0, 1)):
        talk = farmer(language, "sms").send("start")
        asked = []
        while not talk.advice:
            screen = talk.screen
            check_sms(talk, 2 if screen.more is None else 4)
            if screen.name == "unsuitable":
                talk.send(screen.choices[-2].label)
                continue
            if screen.name not in ("crop", "area_acre"):
                assert {choice.id for choice in screen.choices} - {"skip"} <= set(talk.state.choices), (
                    talk.text
                )
            asked += [screen.name] * (screen.name != "check")
            typed = {"district": district, "crop": crop.replace("_", " "), "check": "1", **TYPED}
            talk.send(typed.get(screen.name) or str(min(pick + 1, len(talk.state.choices))))
        assert len(asked) == len(set(asked)) <= (11 if crop == "rice" else 8), asked
        assert crop != "rice" or {"sowing_month", "establishment"} <= set(asked)


@settings(max_examples=500)
@given(fields, st.sampled_from(LANGUAGES), st.sampled_from([None, date(2027, 9, 25)]))
def test_the_first_sms_holds_every_npk_application(knowledge, field, language, planted_on):
    field = replace(field, planted_on=planted_on)
    readings = tuple(
        Reading(name, round(value, 2), "kg_ha" if name == "n" else None)
        for name, value in field.card.measured().items()
    )
    draft = Draft(
        language=language,
        field=field,
        readings=readings,
        in_one_line=True,
        settled=("plan_anyway", "stage:earthing_up", "stage:tasselling", "stage:pegging"),
    )
    talk = Farmer(knowledge, language, "sms")
    talk.state = State(draft=replace(draft, screen="menu"))
    talk.send(f"{field.area_acre:.2f} acre")
    say, plan = voice(language), talk.advice.plan
    for each in plan.applications if plan else ():
        if any(knowledge.products[each.product].npk_pct):
            assert f"{say.name('product', each.product)} {say.number(each.kg)}" in talk.text.replace(")", "")
    check_sms(talk, 4)
    while talk.state.pages:
        check_sms(talk.send("1"), 4)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "name", [name for name in SCREENS if name not in ("language", "link", "code", "delete", "my_data")]
)
def test_every_screen_fits_its_sms(farmer, language, name):
    talk = farmer(language, "sms").send(ONE_LINE)
    talk.state = replace(talk.state, draft=talk.state.draft.but(screen=name))
    check_sms(talk.send("thanks"), 2 if talk.screen.more is None else 4)
    assert {choice.id for choice in talk.screen.choices} - {"skip"} <= set(talk.state.choices) or name in (
        "crop", "plot", "change", "area_acre", *(f"value:{parameter}" for parameter in PARAMETERS)
    )  # fmt: skip


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "card", ["n 95.25 p 18.25 k 300", "n 210 p 8 k 90 high", "ph 78", "ph 3.5", "help", "weather"]
)
def test_notes_and_doubts_fit_their_sms(farmer, language, card):
    talk = farmer(language, "sms").send(ONE_LINE, "change", card)
    check_sms(talk, 4 if talk.screen.name == "change" else 2)
    assert len(talk.state.choices) >= 2 or talk.screen.name in ("value:ph", "change")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a" * 160, 1), ("a" * 161, 2), ("a" * 159 + "{", 2), ("a" * 159 + "₹", 3),
        ("ம" * 70, 1), ("ம" * 71, 2), ("ம" * 134, 2), ("ம" * 135, 3), ("ம" * 69 + "🌾", 2),
    ],
)  # fmt: skip
def test_parts_are_counted_as_carriers_bill_them(text, count):
    assert parts(text) == count


def test_one_character_does_not_multiply_the_cost():
    text = "₹1,350 for P₂O₅, it’s 5:30\u202fPM".ljust(150, "a")
    assert parts(text) == 3
    assert parts(plain(text)) == 1
    assert plain(text).startswith("Rs 1,350 for P2O5, it's 5:30 PM")
