from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.dialog.messages import Attachment, Edit, SetStopped
from tests.dialog.farmer import ONE_LINE, Farmer

TO_AREA = ("salem", "maize", "july", "rainfed", "red")
GUIDED = (*TO_AREA, "2", "1", "7", "0.3", "200", "12", "150", "no", "yes")


def test_one_line_does_it_all(farmer):
    talk = farmer().send(ONE_LINE)
    assert talk.advice.dose.final == (125, 35, 37.5)
    assert not any(jargon in talk.text for jargon in ("S2", "dS/m", "KNN"))


def test_a_first_message_is_kept_while_the_language_is_asked(farmer):
    talk = farmer(None).send(ONE_LINE)
    assert talk.screen.name == "language"
    assert talk.pick("ta").advice.field.area_acre == 2


@pytest.mark.parametrize("answered", range(len(GUIDED) + 1))
@pytest.mark.parametrize(
    "words",
    [
        ("help", "language", "back", "stop", "/start"),
        ("உதவி", "மொழி", "பின்னால்", "நிறுத்து", "மீண்டும்"),
        ("मदत", "भाषा", "मागे", "थांबा", "पुन्हा सुरू"),
    ],
)
def test_commands_work_at_every_step(farmer, answered, words):
    help_, language, back, stop, restart = words

    def there(steps=answered):
        return farmer().send("/start", *GUIDED[:steps])

    here = there().screen.name
    assert "BACK" in there().send(help_).text
    assert there().send(help_).screen.name == here
    assert there().send(language).pick("mr").screen.name == here
    assert there().send(back).screen.name == there(max(answered - 1, 0)).screen.name
    assert there().send(stop).effects[-1] == SetStopped(True)
    assert there().send(restart).screen.name == ("home" if there().advice else "district")


@pytest.mark.parametrize("word", ["skip", "தெரியாது", "माहित नाही"])
def test_everything_but_the_district_and_crop_can_be_skipped(farmer, word):
    talk = farmer().send("nagpur soybean", *[word] * 5)
    assert {"sowing_month", "water", "area_acre"} <= set(talk.advice.assumed)
    assert "general dose" in talk.text


@pytest.mark.parametrize(
    ("typed", "acres"),
    [
        ("२.५", 2.5), ("௨.௫", 2.5), ("1½", 1.5), ("1 1/2 acre", 1.5), ("12\u200d", 12),
        ("1,250.50", 1250.5), (".5", 0.5),
        ("1 acre 20 guntha", 1.5), ("50 cents", 0.5), ("2 ha", 4.942), ("एकर २", 2),
        ("²", None), ("2²", None), ("2,5", None), ("2,5 acre", None), ("nan", None), ("inf", None),
        ("1e3", None), ("-2", None),
        ("0", None), ("2 3", None), ("3 ma", None), ("2.5.1", None), ("99999 acre", None),
        ("2 acre 3 acre", None),
    ],
)  # fmt: skip
def test_an_area_is_read_rightly_or_asked_again(farmer, typed, acres):
    talk = farmer().send(*TO_AREA, typed)
    assert talk.state.draft.field.area_acre == acres
    assert talk.screen.name == ("card" if acres else "area_acre")


@pytest.mark.parametrize("typed", ["२", "௨", "2\u200c", "2."])
def test_a_menu_number_may_be_in_any_script(farmer, typed):
    assert farmer(medium="sms").send(*TO_AREA[:3], typed).state.draft.field.water == "rainfed"


@pytest.mark.parametrize(
    ("typed", "crop"),
    [
        ("க\u0bc6\u0bbeண்டைக்கடலை", "chickpea"), ("நெல்\u200c", "rice"), ("மக்காச்சோளம்", "maize"),
        ("भुईमूग", "groundnut"),
        ("black gram", "black_gram"), ("us", "sugarcane"), ("கடலை", None), ("banana", None),
        ("rice or wheat", None),
    ],
)  # fmt: skip
def test_a_crop_is_never_matched_to_a_near_one(farmer, typed, crop):
    assert farmer().send("salem", typed).state.draft.field.crop == crop


@pytest.mark.parametrize(
    "card",
    [
        "pH=7.2, EC:0.3; N-210, P-18, K-300",
        "7.2 0.3 210 18 300",
        "सामू ७.२ क्षारता ०.३ नत्र २१० स्फुरद १८ पालाश ३००",
        "pH 7.2\nEC 0.3 dS/m\nNitrogen (N) 210 kg/ha low\nPhosphorus (P) 18 kg/ha\nPotassium (K) 300 kg/ha",
    ],
)
def test_a_card_may_be_typed_in_many_ways(farmer, card):
    talk = farmer().send(*TO_AREA, "2", card, "yes")
    assert talk.advice.field.card.measured() == {"ph": 7.2, "ec": 0.3, "n": 210, "p": 18, "k": 300}


def test_a_low_n_is_queried_even_in_one_line(farmer):
    talk = farmer().send(ONE_LINE.replace("n 210", "n 100"))
    assert talk.advice is None
    assert talk.pick("kg_acre").advice.field.card.k_kg_ha == pytest.approx(741.3)


@pytest.mark.parametrize("typo", ["ph 78", "ph -7"])
def test_an_impossible_value_is_refused_with_its_range(farmer, typo):
    talk = farmer().send(ONE_LINE.replace("ph 7.2", typo))
    assert "from 3 to 11" in talk.text
    assert talk.send("7.8").advice.field.card.ph == 7.8


def test_a_doubled_or_stale_tap_changes_nothing(farmer):
    talk = farmer().send(*TO_AREA[:3])
    tap = talk.button("skip")
    state = talk.send(tap).state
    assert talk.send(tap).state == state
    assert talk.outcome.toast
    assert not talk.replies


@pytest.mark.parametrize("message", [Edit(), Attachment(), "", "🌾", "x" * 5000])
def test_what_cannot_be_an_answer_gets_the_question_again(farmer, message):
    talk = farmer().send(*TO_AREA, message)
    assert "How many acres" in talk.text


def test_an_old_question_expires(farmer):
    talk = farmer().send(*TO_AREA)
    talk.now += timedelta(days=7)
    assert "expired" in talk.send("2").text
    assert talk.state.draft.field.area_acre is None


def test_a_new_field_does_not_inherit_the_last_card(farmer):
    talk = farmer().send(ONE_LINE, "cotton salem irrigated 3 acre")
    assert talk.advice.field.card.measured() == {}


def test_an_assumption_can_be_changed(farmer):
    talk = farmer().send(ONE_LINE).pick("change", "straw", "retained")
    assert talk.advice.dose.base == (100, 35, 25)


def test_unsuitable_land_is_said_first_and_the_plan_is_there_on_request(farmer):
    talk = farmer().send("rice solapur kharif rainfed black 1 acre")
    assert talk.advice is None
    assert "not suitable" in talk.text.splitlines()[0]
    assert talk.pick("plan_anyway").advice.plan


def test_which_crop_leads_to_a_plan(farmer):
    talk = farmer().send("which crop", "latur", "june", "rainfed", "black", "no card")
    assert talk.pick("soybean").send("2").advice.field.sowing_month == 6


def test_other_matters_go_to_the_call_centre(farmer):
    talk = farmer().send("salem", "onion price today")
    assert "1800-180-1551" in talk.text
    assert talk.state.draft.field.crop is None


WORDS = [
    *GUIDED,
    ONE_LINE,
    "back",
    "skip",
    "more",
    "change",
    "which crop",
    "no card",
    "pune",
    "sugarcane",
    "k 90",
    "3",
    "4",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=12), max_size=25), st.sampled_from(["chat", "sms"]))
def test_no_message_goes_unanswered(knowledge, messages, medium):
    talk = Farmer(knowledge, "ta", medium)
    for message in messages:
        assert talk.send(message).text
        assert all(len(button.data.encode()) <= 64 for reply in talk.replies for button in reply.buttons)


def test_help_works_after_a_question_has_expired(farmer):
    talk = farmer().send(*TO_AREA)
    talk.now += timedelta(days=7)
    assert "BACK" in talk.send("help").text


def test_a_cost_says_when_it_leaves_the_gypsum_out(farmer):
    text = farmer().send("soybean latur rainfed 2 acre ph 7.8 n 180 p 12 k 300 s 5").text
    with_ssp, with_gypsum = text.split("Or, in place of")
    assert "Not counted" not in with_ssp and "Not counted: gypsum." in with_gypsum
