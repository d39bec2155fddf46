"""Farmers' own words. These messages are model-written, and the parser was tuned on them."""

import dataclasses
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import benchmarks
from advisory.rice import RiceRule, RiceRules
from advisory.units import Reading
from benchmarks.messages import score
from bot.dialog.hearing import hear
from bot.dialog.messages import Attachment, CardRead, NotUnderstood, SetStopped
from bot.wording.language import LOCALES, Term, voice, word_list
from tests.dialog.farmer import ONE_LINE, Farmer


@pytest.mark.parametrize(
    ("text", "district", "crop", "acres"),
    [
        ("நெல்லுக்கு என்ன உரம் போடணும் தஞ்சாவூர்ல அரை ஏக்கர்", "thanjavur", "rice", 0.5),
        ("சேலத்தில் சோளத்துக்கு ஒன்றரை ஏக்கரில்", "salem", "sorghum", 1.5),
        ("மதுரையில் கரும்பிற்கு 50 சென்ட்ல", "madurai", "sugarcane", 0.5),
        ("उसाला खत किती द्यावे अडीच एकर कोल्हापुरात", "kolhapur", "sugarcane", 2.5),
        ("कापसासाठी यवतमाळ जिल्ह्यात दीड एकर", "yavatmal", "cotton", 1.5),
        ("हरभऱ्याला खत, साताऱ्यात २० गुंठे", "satara", "chickpea", 0.5),
        ("nellukku uram thanjavurla rendu ekkar", "thanjavur", "rice", 2),
        ("kapsala khat kiti solapoor madhe don ekar", "solapur", "cotton", 2),
        ("two and a half acres of cotton in akola", "akola", "cotton", 2.5),
        ("half an acre groundnut vellore", "vellore", "groundnut", 0.5),
        ("plot b 2 acre onion nashik", "nashik", "onion", 2),
        ("not cotton, soybean", None, "soybean", None),
        ("पुण्यात भुईमुगाला सव्वा दोन एकर", "pune", "groundnut", None),
        ("நெல் ஒண்ணே கால் ஏக்கர்", None, "rice", 1.25),
        ("2-3 acres of rice", None, "rice", None),
        ("rice 2 or 3 acres", None, "rice", None),
        ("I sent 5 messages", None, None, None),
        ("Nellore paddy 2 acre", None, None, None),
        ("safflower in latur", None, None, None),
    ],
)
def test_a_message_gives_what_it_holds_and_no_more(farmer, text, district, crop, acres):
    field = farmer().send(text).state.draft.field
    assert (field.district, field.crop, field.area_acre) == (district, crop, acres)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("7.2 ph 210 n 18 p", {"ph": 7.2, "n": 210, "p": 18}),
        ("n p k 210 18 300", {"n": 210, "p": 18, "k": 300}),
        ("n p k 210 18", {}),
        ("nitrogen is 210 and my pH value is 7", {"n": 210, "ph": 7}),
        ("I put potash 50 kg and zinc 2 bags", {}),
        ("n 210 kg p 18 kg k 300 kg", {"n": 210, "p": 18, "k": 300}),
        ("ph 7 ph 8", {}),
        ("zn <0.1", {}),
    ],
)
def test_a_number_is_never_guessed_into_a_card(text, values):
    assert {name: reading.value for name, reading in hear(text).readings.items()} == values


def test_a_near_spelling_is_asked_about_and_the_rest_is_kept(farmer):
    talk = farmer().send("paddy thanjavor irrigated 2 acre")
    assert talk.state.draft.field.district is None
    assert talk.send("yes that is right").advice.field.district == "thanjavur"


def test_no_corrects_a_value(farmer):
    assert farmer().send(ONE_LINE, "No, pH is 6.5").advice.field.card.ph == 6.5


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("what is in DAP", "nitrogen 18%, phosphorus 46%"),
        ("१०:२६:२६ मध्ये काय असते", "potassium 26%"),
        ("what is 00:52:34", "phosphorus 52%"),
        ("when to sow wheat", "Rabi (Oct-Nov)"),
        ("my cotton leaves are turning red", "1800-180-1551"),
        ("fertiliser for cashew", "I do not cover cashew"),
        ("wheat in Punjab", "For Punjab"),
    ],
)
def test_a_side_question_is_answered_and_changes_nothing(farmer, text, answer):
    talk = farmer().send("salem maize")
    before = talk.state.draft
    assert answer in talk.send(text).text
    assert talk.state.draft == before


def test_a_card_is_explained_without_a_district(farmer):
    assert "Short of nitrogen" in farmer().send("explain my card ph 7 ec 0.2 n 150 p 30 k 400", "yes").text


def test_stop_works_inside_a_sentence(farmer):
    assert farmer().send("please stop sending messages").effects == [SetStopped(True)]


def test_a_pasted_card_is_read_by_its_rows_and_confirmed(farmer, shared):
    talk = farmer().send(
        "maize salem irrigated 1 acre", (shared / "data/sheets/card_2017_pasted.txt").read_text()
    )
    assert talk.screen.name == "check"
    oxides = {"p": pytest.approx(29.16 / 2.291, abs=0.01), "k": pytest.approx(144.19 / 1.2046, abs=0.01)}
    rest = {"ph": 8.26, "ec": 0.13, "oc": 0.46, "s": 8.46, "zn": 1.04, "fe": 23.72, "mn": 2.06, "cu": 1.76}
    assert talk.pick("yes").advice.field.card.measured() == rest | oxides


@pytest.mark.parametrize(
    "row", ["{0} {1} {2} {3}", "{0}. {1} {3} {2}", "{0}\n{1}\n{2}\n{3}", "{1}: {2} ({3})"]
)
def test_row_numbers_and_ranges_are_not_values(row):
    rows = [
        ("pH", "7.4", "6.5-7.5"),
        ("EC", "--", "0-1"),
        ("Available N", "250", "280-560"),
        ("Available P", "30", "23 - 57"),
        ("Zinc", "0.4", ">0.6"),
    ]
    text = "\n".join(
        ["Date 12/03/2024", *(row.format(number, *cells) for number, cells in enumerate(rows, 1))]
    )
    heard = hear(text)
    assert {name: each.value for name, each in heard.readings.items()} == {
        "ph": 7.4,
        "n": 250,
        "p": 30,
        "zn": 0.4,
    }
    assert (heard.readings["p"].normal_high, heard.day) == (57, None)


def test_a_photographed_card_is_used_only_once_confirmed(farmer):
    talk = farmer().send(ONE_LINE, Attachment("card"))
    assert "reading your card" in talk.text
    talk.send(CardRead((Reading("n", 400), Reading("k", 90)), ask_unit=True)).pick("kg_ha")
    assert talk.advice.field.card.n_kg_ha == 210
    assert talk.send("k 190").pick("yes").advice.field.card.measured() == {"n": 400, "k": 190}


def test_a_poor_photo_gets_a_tip_and_the_typed_route(farmer):
    talk = farmer().send("salem maize", CardRead(failure="poor_photo"))
    assert "daylight" in talk.text
    assert talk.screen.name == "card"


def test_what_is_not_understood_is_listed_and_a_local_word_mends_it(farmer):
    assert farmer().send("salem", "irungu").effects == [NotUnderstood("irungu", "crop", None)]
    assert hear("மேட்டூரில்", "", {"மேட்டூர்": Term("district", "salem")}).facts == {"district": "salem"}
    assert hear("Irungu 2 acre", "", {"irungu": Term("crop", "sorghum")}).facts["crop"] == "sorghum"


VOCABULARY = [word for language in LOCALES for words in word_list(language).values() for word in words]
PIECES = (
    st.sampled_from(VOCABULARY)
    | st.sampled_from(["n", "p", "ph", "2", "7.2", "5/6", "23-57", "\n", ",", "a", "half", "acre"])
    | st.text(max_size=6)
)


@settings(max_examples=1500)
@given(st.lists(PIECES, max_size=14).map(" ".join), st.sampled_from(["", "crop", "area_acre", "planted_on"]))
def test_any_text_is_heard_without_a_crash(text, asked):
    heard = hear(text, asked)
    assert not heard.facts.keys() & heard.rivals.keys()


def test_what_a_story_seems_to_say_is_put_to_the_farmer(farmer):
    talk = farmer().send("my brother has 9 acres, I want the dose for maize in salem, irrigated")
    assert talk.advice is None
    assert talk.pick("no").state.draft.field.area_acre is None


def test_the_call_centres_real_questions_get_a_fitting_route(knowledge, shared):
    count, misrouted, _ = score(shared / "data/checks/farmer_questions.csv", knowledge)
    assert len(misrouted) <= count * 0.1, misrouted


def test_rules_that_use_low_lying_land_make_the_dialog_ask(knowledge):
    rules = RiceRules(
        [RiceRule({"low_lying": "yes"}, 80, 40, 40, 5), RiceRule({"low_lying": "no"}, 120, 40, 40, 5)]
    )
    talk = Farmer(dataclasses.replace(knowledge, rice_rules=rules), "en", "chat")
    talk.send(
        "rice thanjavur thaladi irrigated transplanted inbred clay",
        "1",
        "2",
        "ph 7 ec 0.2 n 300 p 15 k 200",
        "yes",
    )
    assert talk.screen.name == "low_lying"
    assert talk.pick("yes").advice.dose.final == (80, 40, 40)


def test_unseen_messages_get_a_fitting_route_and_store_nothing_wrong(knowledge):
    """It names no message on failure: these must never be used for tuning."""
    count, *misses = score(Path(benchmarks.__file__).parent / "data/messages_unseen.csv", knowledge)
    misrouted, misread = map(len, misses)
    assert misrouted <= count * 0.1
    assert misread == 0


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("பெரிய வெங்காயம் திண்டுக்கல்", "variety", "big"),
        ("பெரிய வெங்காயத்துக்கு என்ன உரம்", "variety", "big"),
        ("what do I buy for big onions", "variety", "big"),
        ("मोठ्या कांद्याला खत किती", "variety", "big"),
        ("வீரிய மக்காச்சோளம் சேலம்", "variety", "hybrid"),
        ("நாட்டு பருத்தி", "variety", "desi"),
        ("I have a big rice field", "variety", None),
        ("சின்ன வயல், நெல்", "variety", None),
        ("கட்டைக் கரும்புக்கு உரம்", "ratoon", True),
        ("குறுகிய கால நெல்", "duration", "short"),
    ],
)
def test_a_word_before_the_crop_says_what_kind_it_is(farmer, text, name, value):
    field = farmer().send(text).state.draft.field
    assert field.crop and getattr(field, name) == value


@pytest.mark.parametrize("language", LOCALES)
def test_each_kind_of_crop_is_understood_as_we_write_it(language):
    for term in word_list(language):
        if term.kind in ("variety", "duration", "establishment", "water", "straw"):
            assert hear(voice(language).name(*term), "menu").facts[term.kind] == term.key


@pytest.mark.parametrize("words", ["direct seeded rice", "நேரடி விதைப்பு நெல்", "पेरभात"])
def test_direct_seeding_is_asked_about_and_not_taken_for_transplanting(farmer, words):
    talk = farmer().send(f"{words} thanjavur samba irrigated 2 acre")
    assert talk.advice is None and talk.state.choices == ("wet_seeded", "dry_seeded", "no")
    assert talk.pick("wet_seeded").advice.field.establishment == "wet_seeded"


@pytest.mark.parametrize(
    "text", ["what should I buy for my cotton", "பருத்திக்கு என்ன போடலாம்", "कापसासाठी काय विकत घेऊ"]
)
def test_what_to_buy_for_a_crop_is_not_which_crop_to_grow(farmer, text):
    draft = farmer().send(text).state.draft
    assert (draft.goal, draft.field.crop) == ("plan", "cotton")


MAIZE = "maize salem irrigated 1 acre"


@pytest.mark.parametrize(
    "text", ["it is hybrid", "no it is hybrid", "my seed is hybrid", "என் விதை ஹைப்ரிட்", "hybrid seed price"]
)
def test_a_farmer_can_mend_an_assumption_in_their_own_words(farmer, text):
    talk = farmer().send(MAIZE, text)
    if talk.screen.name == "understood":
        talk.pick("yes")
    assert talk.advice.dose.final[0] == 250


@pytest.mark.parametrize(
    "text", ["it is not a hybrid", "I don't use hybrid", "hybrid no", "ஹைப்ரிட் விதை இல்லை", "संकरित बियाणे नाही"]
)
def test_what_is_denied_is_forgotten_and_asked_again(farmer, text):
    talk = farmer().send(f"{MAIZE} july hybrid", text)
    assert talk.state.draft.field.variety is None and talk.screen.name == "variety"


@pytest.mark.parametrize(
    "text",
    [
        "cotton akola rainfed 2 acre non bt",
        "cotton akola 2 acre, we do not have a borewell",
        "कापूस अकोला २ एकर विहीर आहे पण पाणी नाही",
        "गहू पुणे बागायती 1 हे 20 आर",
        "soybean latur rainfed 2 acre N low P medium K high",
        "fodder maize salem irrigated 1 acre",
        "நெல் நாற்றங்கால் தஞ்சாவூர் இறவை 8 சென்ட்",
    ],
)
def test_no_dose_is_assumed_against_the_farmers_words(farmer, text):
    assert farmer().send(text).advice is None
