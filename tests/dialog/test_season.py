"""Dates, "what now?", reminders, the shop, and a farmer who comes back. Today is 10 June 2027."""

from datetime import date, timedelta

import pytest

from bot.dialog.hearing.dates import Dated
from bot.dialog.messages import AskKvk, Kvk
from tests.advisory.strategies import CROPS
from tests.dialog.farmer import ONE_LINE

KURUVAI = ONE_LINE.replace("samba", "kuruvai")
CANE = "sugarcane pune irrigated suru 2 acre"


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("5/6", (2027, 6, 5)), ("5-6-27", (2027, 6, 5)), ("05.06.2027", (2027, 6, 5)), ("5.6", (2027, 6, 5)),
        ("2027-06-05", (2027, 6, 5)), ("5 6", (2027, 6, 5)), ("5-6", (2027, 6, 5)), ("1/2", (2027, 2, 1)),
        ("5th June", (2027, 6, 5)), ("June 25", (2027, 6, 25)), ("20 may 2027", (2027, 5, 20)),
        ("ஜூன் 5", (2027, 6, 5)), ("५ जून", (2027, 6, 5)), ("நேற்று", (2027, 6, 9)), ("उद्या", (2027, 6, 11)),
        ("10 days ago", (2027, 5, 31)), ("in 2 weeks", (2027, 6, 24)), ("10 நாள் முன்", (2027, 5, 31)),
        ("१० दिवसांपूर्वी", (2027, 5, 31)), ("8 दिवसांनी", (2027, 6, 18)),
        ("31/6", None), ("6/25", None), ("5/6/2019", None), ("5", None), ("परवा", None),
    ],
)  # fmt: skip
def test_a_date_is_read_as_typed_or_asked_again(farmer, typed, day):
    talk = farmer().send(KURUVAI, "what now", typed)
    assert talk.state.draft.field.planted_on == (day and date(*day))


def test_a_caller_in_mid_season_gets_only_what_is_due(farmer):
    talk = farmer().send("rice thanjavur irrigated transplanted 2 acre 28 days ago what now")
    assert talk.screen.name == "what_now"
    assert "Now, if not yet given: urea 66 kg, potash 17 kg" in talk.text
    assert "Next, 4 Jul" in talk.text
    assert "Do not make up for missed doses" in talk.text
    assert "DAP:" not in talk.pick("last_plan").text


def test_no_nitrogen_after_the_last_stage(farmer):
    talk = farmer().send(KURUVAI, "transplanted 53 days ago")
    assert "is over" in talk.text
    assert "urea" not in talk.pick("last_plan").text


def test_the_farmer_is_asked_when_they_plan_earthing_up(farmer):
    talk = farmer().send(CANE, "what now", "1/2")
    assert "Earthing up" in talk.text
    assert "It must be from" in talk.send("1/3/2027").text
    assert "Next, 20 Jun" in talk.send("20/6").text


def test_reminders_need_consent_and_follow_a_changed_plan(farmer):
    talk = farmer().send(KURUVAI, "what now", "today")
    assert talk.reminders == {1: ()}
    first = talk.pick("yes").reminders[1]
    assert [each.due_on for each in first] == [date(2027, 6, 25), date(2027, 7, 5), date(2027, 7, 30)]
    doubled = talk.send("4 acres").reminders[1]
    assert doubled[0].step.applications[0].kg == pytest.approx(2 * first[0].step.applications[0].kg, abs=1)
    assert talk.send("no reminders").reminders == {1: ()}


def test_looking_at_another_crop_keeps_the_standing_crops_reminders(farmer):
    talk = farmer().send(KURUVAI, "what now", "today", "yes", "black gram", "october")
    assert talk.advice.field.crop == "black_gram"
    assert len(talk.reminders[1]) == 3


@pytest.mark.parametrize(
    ("typed", "used", "unused"),
    [
        ("I have 20:20:0:13", "20:20:0:13", None),
        ("20:20:00:13 உள்ளது", "20:20:0:13", None),
        ("माझ्याकडे १०:२६:२६ आहे", "10:26:26", None),
        ("no DAP in the shop", "SSP", "DAP"),
        ("DAP not available", "SSP", "DAP"),
        ("கடையில் டிஏபி இல்லை", "SSP", "DAP"),
        ("माझ्याकडे डीएपी नाही", "SSP", "DAP"),
        ("डीएपी नाही 12:32:16 आहे", "12:32:16", "DAP"),
        ("I have urea, no DAP", "urea", "DAP"),
    ],
)
def test_the_plan_follows_the_shop(farmer, typed, used, unused):
    bought = farmer().send(ONE_LINE, typed).advice.plan.totals()
    assert used in bought
    assert unused not in bought


def test_it_says_when_the_shop_cannot_give_the_dose(farmer):
    assert "cannot give this dose" in farmer().send(ONE_LINE, "no potash, no SOP").text


def test_the_other_way_gets_its_own_schedule(farmer):
    talk = farmer().send(ONE_LINE)
    other = talk.advice.alternative
    assert talk.pick("shop", "other_way").advice.plan == other


@pytest.mark.parametrize("district", ["salem", "beed"])
@pytest.mark.parametrize("crop", CROPS)
def test_a_new_season_takes_at_most_four_answers(farmer, district, crop):
    talk = farmer().send(ONE_LINE.replace("thanjavur samba", district), "plan anyway")
    talk.now += timedelta(days=120)
    old = talk.advice
    talk.send("hello").pick("plot 1", crop)
    for _ in range(2):
        if talk.advice is old and talk.screen.name != "unsuitable":
            talk.send("1")
    if talk.screen.name != "unsuitable":
        assert talk.advice is not old
        assert (talk.advice.field.crop, talk.advice.field.card) == (crop, old.field.card)
        assert len(talk.plots) == 1


def test_a_field_keeps_its_name_and_its_last_plan(farmer):
    talk = farmer().send(ONE_LINE).pick("change", "name").send("Well field 2")
    plan = talk.advice.plan
    talk.now += timedelta(days=30)
    assert "Well field 2" in talk.send("/start").replies[0].buttons[1].label
    assert "What to buy" in talk.send("last plan").text
    assert talk.advice.plan == plan


def test_an_old_card_is_named_as_old(farmer):
    talk = farmer().send(ONE_LINE)
    assert "two years" not in talk.text
    talk.now += timedelta(days=731)
    assert "two years" in talk.send("last plan").text


def test_a_farmer_with_no_card_is_told_how_to_take_a_sample(farmer):
    assert "15 cm" in farmer().send("maize salem irrigated 1 acre").text


def test_which_crop_says_what_would_lift_a_marginal_one(farmer):
    text = (
        farmer()
        .send("which crop", "solapur", "july", "rainfed", "red", "ph 7 ec 0.2 n 200 p 12 k 200", "yes")
        .text
    )
    assert "put right" in text


def test_a_question_goes_to_the_kvk_as_typed(farmer, knowledge):
    talk = farmer().send(ONE_LINE)
    assert "1800-180-1551" in talk.send("ask my kvk").text
    talk.kvk = Kvk(3, "KVK Thanjavur", knowledge)
    talk.send("ask my kvk", "Rice leaves yellow after 20 days, add urea?")
    assert talk.effects[-1] == AskKvk(3, "Rice leaves yellow after 20 days, add urea?")


@pytest.mark.parametrize(("today", "day"), [(date(2028, 3, 5), date(2028, 2, 29)), (date(2030, 3, 5), None)])
def test_the_29th_of_february_is_a_day_in_a_leap_year(today, day):
    assert Dated(29, 2).on(today, past=True) == Dated(29, 2).on(today, past=False) == day
