from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.field import Field
from bot.dialog.messages import Contact, DeleteData, DisownReport, OpenReport, ShowReport, Tap
from bot.dialog.push import push
from bot.wording.report import Report
from bot.wording.sms import parts
from tests.advisory.strategies import fields
from tests.dialog.farmer import ONE_LINE

CARD = Card(ph=7.2, n_kg_ha=120, p_kg_ha=18, k_kg_ha=300, zn_mg_kg=0.3)
INVITATION = Report(
    id=5, kvk="KVK Salem", field=Field(district="salem", card=CARD), language="en", shown=True
)
PLAN = replace(
    INVITATION, id=6, field=Field(district="salem", crop="maize", water="irrigated", area_acre=2, card=CARD)
)


def with_reports(talk, *reports):
    issued = [replace(report, issued_at=talk.now + timedelta(minutes=1)) for report in reports]
    talk.contact = Contact(talk.contact.language, reports=tuple(issued))
    return talk


@settings(max_examples=400)
@given(fields, st.sampled_from(["en", "ta", "mr"]), st.booleans())
def test_a_push_names_the_kvk_and_fits_its_sms(knowledge, field, language, with_plan):
    field = replace(field, area_acre=round(field.area_acre, 2))
    advice = advise([field], knowledge)[0] if with_plan else None
    text = push(
        replace(INVITATION, kvk="KVK Needamangalam", field=field), advice, language, "sms", knowledge
    ).text
    assert text.startswith("KVK Needamangalam")
    assert parts(text) <= (2 if language == "en" else 4), text


def test_an_invitation_continues_with_nothing_asked_twice(farmer):
    talk = with_reports(farmer(None, "sms"), INVITATION).send("maize")
    assert OpenReport(5) in talk.effects
    with_reports(talk, replace(INVITATION, opened=True))
    asked = []
    while not talk.advice:
        asked.append(talk.screen.name)
        talk.send("1")
    assert asked == ["sowing_month", "water", "variety", "soil_type", "area_acre"]
    assert talk.advice.field.card == CARD


def test_a_push_does_not_ask_for_a_crop_that_the_sheet_gave(farmer, knowledge):
    known = replace(PLAN.field, area_acre=None, sowing_month=7, variety="hybrid", soil_type="red")
    report = replace(PLAN, field=known)
    assert "reply MORE" in push(report, None, "en", "sms", knowledge).text
    assert with_reports(farmer(medium="sms"), report).send("more").screen.name == "area_acre"


def test_a_bare_number_after_a_push_is_not_taken_for_an_answer(farmer):
    known = replace(PLAN.field, area_acre=None, sowing_month=7, variety="hybrid", soil_type="red")
    talk = with_reports(farmer(medium="sms"), replace(PLAN, field=known)).send("1")
    assert talk.screen.name == "area_acre"


def test_a_push_does_not_wreck_a_dialog_in_progress(farmer):
    talk = farmer(medium="sms").send("pune onion", "1")
    with_reports(talk, PLAN).send("1")
    assert (talk.state.draft.field.crop, talk.state.draft.field.water) == ("onion", "irrigated")
    assert talk.send("report").advice.field.crop == "maize"


def test_a_report_with_no_route_is_shown_when_the_farmer_writes(farmer):
    talk = with_reports(farmer(None, "sms"), replace(PLAN, shown=False)).send("hello")
    assert talk.effects == [ShowReport(6)]
    assert "KVK Salem" in talk.text


def test_stop_shows_no_waiting_report(farmer):
    assert "KVK Salem" not in with_reports(farmer(), replace(PLAN, shown=False)).send("stop").text


def test_one_phone_chooses_among_its_samples(farmer):
    talk = with_reports(farmer(medium="sms"), PLAN, INVITATION).send("more")
    assert talk.pick("6").advice.field.crop == "maize"


@pytest.mark.parametrize("message", ["not me", "நான் இல்லை", "मी नाही", Tap("disown:6")])
def test_not_me_detaches_the_number(farmer, message):
    assert with_reports(farmer(), PLAN).send(message).effects == [DisownReport(6)]


def test_a_button_for_someone_elses_report_does_nothing(farmer):
    assert not with_reports(farmer(), PLAN).send(Tap("open:99")).replies


def test_an_officers_dose_follows_the_area_but_not_another_crop(farmer):
    report = replace(PLAN, field=replace(PLAN.field, officer_dose=(100, 40, 0)))
    talk = with_reports(farmer(), report).send(Tap("open:6"))
    with_reports(talk, replace(report, opened=True))
    assert talk.send("3 acre").advice.dose.final == (100, 40, 0)
    assert talk.send("rainfed").advice.dose.basis == "general"


@pytest.mark.parametrize(("medium", "consent"), [("chat", "yes"), ("sms", "4821")])
def test_a_farmer_sees_and_deletes_their_data(farmer, medium, consent):
    talk = farmer(medium=medium).send(ONE_LINE, "my data", *[consent] * (medium == "sms"))
    assert "Thanjavur" in talk.text
    talk.send("delete my data", consent)
    assert talk.effects[-1] == DeleteData()
    assert "thanjavur" not in repr(talk.state)


def test_a_wrong_code_allows_no_second_guess(farmer):
    talk = farmer(medium="sms").send(ONE_LINE, "delete my data", "1111", "back", "4821")
    assert DeleteData() not in talk.effects


def test_a_corrected_report_replaces_the_one_that_is_open(farmer):
    talk = with_reports(farmer(), PLAN).send(Tap("open:6"))
    mended = replace(PLAN.field, card=Card(n_kg_ha=600))
    with_reports(talk, replace(PLAN, id=7, field=mended, correction=True))
    assert talk.send("3 acres").advice.field.card == mended.card
