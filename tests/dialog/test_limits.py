"""The limits on questions and SMS parts, for every crop."""

import re
from datetime import date
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import PARAMETERS
from advisory.suitability import UNSUITABLE
from advisory.units import Reading, as_readings
from bot.dialog.flow import SCREENS
from bot.dialog.push import push
from bot.dialog.state import Draft, State
from bot.wording.language import voice
from bot.wording.report import Report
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


@settings(max_examples=200)
@given(fields, st.sampled_from(["maize", "cotton", "rice"]), st.sampled_from(LANGUAGES))
def test_the_first_sms_says_which_variety_we_assumed(knowledge, field, crop, language):
    field = replace(field, crop=crop, variety=None, sowing_month=None, area_acre=round(field.area_acre, 2))
    [advice] = advise([field], knowledge)
    assume(advice.plan and "variety" in advice.assumed and advice.suitability.current not in UNSUITABLE)
    talk = Farmer(knowledge, language, "sms")
    talk.state = State(draft=Draft(language=language, field=field, in_one_line=True))
    talk.state = replace(talk.state, draft=talk.state.draft.with_settled_card(as_readings(field.card)))
    report = Report(id=1, kvk="KVK Salem", field=field, language=language)
    assumed = voice(language).name("variety", advice.field.variety)
    assert assumed in talk.send("thanks").text
    assert assumed in push(report, advice, language, "sms", knowledge).text


def test_a_full_tamil_page_still_says_that_the_dose_is_not_for_a_hybrid(farmer):
    line = "மக்காச்சோளம் பெரம்பலூர் இறவை செம்மண் 1.3 ஏக்கர் ph 6.9 ec 0.22 n 167 p 13.7 k 96"
    talk = farmer("ta", "sms").send(line)
    assert "சாதாரண ரகம்" in talk.text
    check_sms(talk, 4)


def test_the_first_sms_says_why_a_crop_is_risky(farmer):
    talk = farmer("en", "sms").send("rice ramanathapuram samba rainfed clay 1 acre")
    assert "risky" in talk.text and "Water from rain is low" in talk.text
