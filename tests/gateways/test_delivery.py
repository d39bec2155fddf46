import asyncio
from datetime import date, timedelta

import pytest
from fastapi import HTTPException
from hypothesis import given
from hypothesis import strategies as st

from bot import pace, sending
from bot.reports import pusher
from bot.sending import Failure, Tries
from bot.store import limits, outbox, questions
from bot.store.contacts import Address
from bot.wording.sms import parts
from tests.reports.lab import phone, sample
from tests.service.fake_telegram import Refusal
from tests.service.fake_vendors import OUR_NUMBER, android_event, twilio_call
from tests.service.harness import PHONE, RICE, Clock, until


@given(st.lists(st.sampled_from(["passing", "unknown", "postponed"]), min_size=30))
def test_no_run_of_failures_repeats_an_unknown_outcome_twice(kinds):
    tries, unknown = Tries(0, 0), 0
    for kind in kinds:
        assert unknown <= 1
        unknown += kind == "unknown"
        tries = tries.after(failure := Failure("", kind))
        if pusher.PATIENCE.wait(failure, tries) is None:
            break


async def test_a_reply_that_times_out_is_repeated_once_and_the_next_goes(bot, telegram, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_S", 0.3)
    telegram.trouble[1] += [asyncio.Event(), Refusal(500, "Internal Server Error"), asyncio.Event()]
    await bot.webhook(telegram.message(1, "/start"))
    for _ in range(4):
        await bot.later(minutes=1)
    assert bot.rows("SELECT status, attempts FROM outbox") == [("unknown", 3)]
    monkeypatch.undo()
    assert await bot.say(1, "English")


async def test_a_lease_that_runs_out_counts_as_an_unknown_outcome(bot, telegram):
    stall = asyncio.Event()
    telegram.trouble[1] += [stall] * 3
    await bot.webhook(telegram.message(1, "/start"))
    for still_to_meet in (2, 1):
        await until(lambda left=still_to_meet: len(telegram.trouble[1]) == left)
        bot.clock.now += outbox.LEASE
        await bot.service.courier.sweep()
    await until(lambda: bot.column("SELECT status FROM outbox") == ["unknown"])
    stall.set()
    await bot.stop()
    assert len(telegram.texts(1)) == 2


async def test_a_push_is_repeated_once_and_a_delivery_report_ends_the_doubt(lab_on, harness, vendors):
    lab = await lab_on(**vendors.twilio_settings)
    vendors.lost_answers += [True] * 9
    await lab.send(sample(1))
    for _ in range(3):
        await harness.pushed(minutes=5)
    assert await lab.outcomes() == [("failed", "unconfirmed")] and len(vendors.twilio) == 2
    callback = vendors.twilio[0]["StatusCallback"].removeprefix("https://kvk.example")
    await twilio_call(harness, callback, MessageStatus="delivered")
    assert await lab.outcomes() == [("sent", "sms")]


async def test_an_answer_is_repeated_once(lab_on, harness, vendors):
    await lab_on(**vendors.twilio_settings)
    for text in ("English", RICE, "ask my kvk", "Why are the leaves yellow?"):
        await harness.sms(text)
    vendors.lost_answers += [True] * 9
    await harness.service.writer.run(questions.answer, 1, "Drain the field.", "Officer", harness.clock())
    for _ in range(4):
        await harness.pushed(minutes=5)
    assert harness.column("SELECT status FROM followups") == ["held"] and len(vendors.twilio) == 2


@pytest.mark.parametrize(("status", "outcome"), [("failed", "failed"), ("delivered", "sent")])
async def test_a_delivery_report_may_come_before_the_gateway_answers(
    lab_on, harness, gateway, status, outcome
):
    lab = await lab_on(**gateway.settings)
    gateway.trouble[phone(1)].append(release := asyncio.Event())
    await lab.upload(sample(1), send=True)
    await until(lambda: gateway.ids)
    assert (await harness.post_sms(json={"id": gateway.ids[0], "status": status})).status == 200
    release.set()
    await harness.stop()
    assert harness.column("SELECT status FROM reports") == [outcome]


async def test_with_telegram_down_sms_works_and_pushes_fall_back_to_it(lab_on, harness, telegram, vendors):
    lab = await lab_on(**vendors.android_settings)
    await harness.link(1, phone(1))
    await telegram.stop()
    await harness.start()
    await android_event(harness, "sms:received", sender=PHONE, message="hi")
    await until(lambda: vendors.phone)
    await lab.send(sample(1))
    await harness.pushed(seconds=1)
    assert await lab.outcomes() == [("waiting", "unreachable")]
    for _ in range(pusher.TELEGRAM_ATTEMPTS):
        await harness.pushed(minutes=1)
    assert await lab.outcomes() == [("sent", "sms")]
    assert harness.column("SELECT id FROM contacts WHERE blocked") == []


async def test_servers_share_one_round_of_pushes(lab_on, harness, gateway, monkeypatch):
    monkeypatch.setattr(pusher, "system_clock", wall := Clock())
    lab = await lab_on(**gateway.settings)
    await lab.upload(*map(sample, range(50)), send=True)
    service = harness.service
    queues, senders = service.pusher._queues, service.courier.senders
    others = [pusher.Pusher(service.pusher._context, queues, senders, service._sends) for _ in range(3)]
    for rounds in (1, 2):
        await asyncio.gather(*(other.push_round(shared=True) for other in others))
        assert harness.column("SELECT sum(attempts) FROM reports") == [rounds * pusher.PUSHES_PER_ROUND]
        wall.advance(seconds=1)


async def test_the_budget_spreads_a_push_as_foretold_and_keeps_a_share(lab_on, harness, vendors):
    lab = await lab_on(**vendors.android_settings, sms_daily_parts=20, sms_reply_percent=50)
    upload = await lab.upload(*(sample(number, language="ta") for number in range(5)))
    totals, budget = await lab.preview.totals(lab.id, upload.id), harness.service.sms.budget
    last_day = await lab.preview.last_day(totals, budget)
    assert last_day > date(2026, 8, 10)
    await lab.confirm(upload)
    assert 0 < sum(map(parts, vendors.phone_texts())) <= 10
    assert ("waiting", "over_budget") in await lab.outcomes()
    assert await lab.preview.last_day(totals, budget) > last_day  # another upload would wait behind it

    for number in range(20):
        await android_event(harness, "sms:received", sender=phone(100 + number), message="English")
    await harness.none_in_flight()
    assert 18 < sum(map(parts, vendors.phone_texts())) <= 20
    while ("waiting", "over_budget") in await lab.outcomes():
        await harness.pushed(days=1)
    assert harness.clock().date() == last_day and set(await lab.outcomes()) == {("sent", "sms")}


async def test_a_send_that_was_not_taken_costs_no_budget(lab_on, harness, gateway):
    lab = await lab_on(**gateway.settings, sms_daily_parts=20)
    gateway.trouble[phone(1)].append(503)
    await lab.send(sample(1))
    (reply,), _ = await harness.sms("hi", id="a"), await harness.sms("hi", id="a")
    assert harness.rows("SELECT parts, pushed_parts FROM sms_days") == [(parts(reply), 0)]


async def test_the_keyword_is_optional_and_our_own_number_is_not_answered(harness):
    bot = await harness.start(sms_keyword="MANN", sms_number=OUR_NUMBER)
    for keyed, bare in (("Mann", "hi"), (" mann English", "English"), (f"MANN: {RICE}", RICE), ("1", "1")):
        assert await bot.sms(keyed) == await bot.sms(bare, phone(1))
    for sender in (OUR_NUMBER[3:], "AX-AIRTEL", "121", "1800FLOWERS"):
        assert await bot.sms("hi", sender) == []


async def test_a_robot_is_left_unanswered_and_a_farmer_is_not(bot):
    robots = (
        "Sorry, I am driving. I will call you later.",
        "help",
        "STOP",
        "Your rice order has shipped",
    )
    for number, text in enumerate(robots):
        for start, sender in (((), phone(number)), (("English", RICE), phone(50 + number))):
            for each in start:
                await bot.sms(each, sender)
            answered = [bool(await bot.sms(text, sender)) for _ in range(11)]
            assert answered[0] and not answered[-1], (text, start)
    await bot.sms("English")
    varied = [await bot.sms(f"zzq xkcd {'w' * count}") for count in range(limits.MAX_IDLE_RUN + 3)]
    assert varied[0] and not varied[-1]
    assert await bot.sms(RICE)
    assert all([await bot.sms("1") for _ in range(20)])
    bot.clock.advance(hours=1)
    assert await bot.sms(robots[0], phone(0))


async def test_a_flood_is_refused_before_it_is_stored_and_taken_later(bot, telegram, monkeypatch):
    monkeypatch.setattr(pace, "BURST", 3)
    updates = [telegram.message(1, "help") for _ in range(4)]
    assert [await bot.webhook(update) for update in updates] == [200, 200, 200, 429]
    texts = [await bot.post_sms(json={"id": id, "from": PHONE, "text": "hi"}) for id in range(4)]
    assert (texts[-1].status, texts[-1].headers["Retry-After"], bot.count("inbox")) == (429, "1", 6)
    assert await bot.say(2, "hi")
    bot.clock.advance(seconds=1)
    assert await bot.deliver(updates[-1], 1)


def test_the_burst_is_whole_again_after_a_rest_and_idle_senders_are_forgotten():
    limit, sender = pace.Pace(clock := Clock()), Address("sms", PHONE)
    for _ in range(2):
        for _ in range(pace.BURST):
            limit.require(sender)
        with pytest.raises(HTTPException):
            limit.require(sender)
        clock.now += timedelta(seconds=pace.BURST * pace.SECONDS_PER_MESSAGE)
    for number in range(5000):
        clock.advance(seconds=1)
        limit.require(Address("sms", str(number)))
    assert len(limit._rested_at) < 1100
