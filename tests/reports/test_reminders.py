"""Whole seasons through the running service. They begin on 10 August 2026, at 10:30 in India."""

from datetime import date, datetime, time, timedelta

from bot.clock import IST
from bot.store import farms
from tests.reports.lab import phone, sample
from tests.service.harness import PHONE, RICE

AGREE = ("what now", "today", "Remind me")


async def agree(bot, chat_id, field=RICE):
    assert "I will remind you" in (await bot.say(chat_id, "/start", "English", field, *AGREE))[0]


def days(bot):
    stored = bot.column("SELECT DISTINCT CAST(wakes_on AS TEXT) FROM followups ORDER BY 1")
    return [date.fromisoformat(day) for day in stored]


async def go_to(bot, day, hour=8):
    await bot.time_passes(seconds=(datetime.combine(day, time(hour), IST) - bot.clock()).total_seconds())


def reminders(texts):
    return [text for text in texts if text.startswith("Reminder.")]


async def test_a_rice_and_a_cane_season_tell_each_split_once_across_restarts(bot, telegram, gateway):
    await agree(bot, 1)
    for text in ("hi", "English", "sugarcane pune irrigated adsali 2 acre", "what now", "today", "20/12"):
        await bot.sms(text)
    assert "I will remind you" in "".join(await bot.sms("Remind me"))
    planned = bot.rows("SELECT channel, wakes_on FROM followups JOIN contacts c ON c.id = contact_id")
    assert [channel for channel, _ in planned] == ["telegram"] * 3 + ["sms"] * 3

    def told():
        return ["telegram"] * len(reminders(telegram.texts(1))) + ["sms"] * len(gateway.sent[PHONE])

    for index, day in enumerate(days(bot)):
        await go_to(bot, day, hour=7)
        assert told() == [channel for channel, due in planned if str(due) < str(day)]
        if index % 2:
            await bot.start()
        await go_to(bot, day)
        assert told() == [channel for channel, due in planned if str(due) <= str(day)]
        await bot.say(1, "last plan")  # which saves the plan again
    await bot.start()
    await bot.time_passes(days=500)
    assert len(set(reminders(telegram.texts(1)))) == len(set(gateway.sent[PHONE])) == 3
    assert len(told()) == 6


async def test_reminders_follow_what_the_farmer_does_meanwhile(bot, telegram):
    same, doubled, stopped, deleted, tamil, declined = chats = range(1, 7)
    for chat_id in chats:
        await agree(bot, chat_id)
    await bot.say(doubled, "4 acres")
    await bot.say(stopped, "STOP")
    await bot.say(deleted, "delete my data", "yes")
    await bot.say(tamil, "தமிழ்")
    await bot.say(declined, "no reminders")
    assert bot.count("workflow_status") == 3
    before = {chat_id: len(telegram.texts(chat_id)) for chat_id in chats}
    await go_to(bot, days(bot)[0])
    got = {chat_id: telegram.texts(chat_id)[before[chat_id] :] for chat_id in chats}
    assert "Next, 30 Aug: urea 55 kg" in telegram.texts(same)[before[same] - 1]
    assert [len(texts) for texts in got.values()] == [1, 1, 0, 0, 1, 0]
    assert "urea 55 kg" in got[same][0] and "urea 110 kg" in got[doubled][0]
    assert "யூரியா 55" in got[tamil][0]


async def test_a_server_that_was_down_sends_only_what_is_still_of_use_and_not_at_night(bot, telegram):
    await agree(bot, 1)
    await go_to(bot, days(bot)[-1], hour=22)
    assert not reminders(telegram.texts(1))
    await bot.time_passes(hours=10)
    assert len(reminders(telegram.texts(1))) == bot.count("followups") == 1


async def test_a_corrected_or_disowned_report_takes_its_reminders_along(bot, lab, telegram):
    await lab.send(*map(sample, (1, 2, 3)))
    for chat_id in (1, 2, 3):
        await bot.link(chat_id, phone(chat_id))
        assert "I will remind you" in (await bot.say(chat_id, "report", *AGREE))[0]
    await lab.revisions.correct(lab.id, (await lab.reports())[1].id, {"n": 600}, "Mistyped", "Officer")
    await bot.say(3, "not me")
    await go_to(bot, days(bot)[0])
    assert [len(reminders(telegram.texts(chat_id))) for chat_id in (1, 2, 3)] == [1, 0, 0]


async def test_a_refused_reminder_is_tried_again_and_then_kept_for_the_next_message(bot, gateway):
    for text in ("hi", "English", RICE, *AGREE):
        await bot.sms(text)
    gateway.trouble[PHONE] += [500, 400]
    await go_to(bot, days(bot)[0])
    await bot.pushed(seconds=1)
    assert gateway.ids == gateway.ids[:1] * 2
    assert [len(reminders(await bot.sms("hi"))) for _ in range(2)] == [1, 0]


async def test_without_a_gateway_an_sms_farmer_is_promised_nothing(harness):
    bot = await harness.start()
    replies = [reply for text in ("hi", "English", RICE, *AGREE) for reply in await bot.sms(text)]
    assert "planting date" in "".join(replies)
    assert "remind" not in "".join(replies).lower()
    assert bot.count("followups") == 0


async def test_fields_come_back_as_saved_and_the_longest_unused_goes(bot, monkeypatch):
    monkeypatch.setattr(farms, "FIELDS_PER_CONTACT", 2)
    await agree(bot, 1)
    bot.clock.now += timedelta(days=1)
    await bot.say(1, "what now")
    assert bot.count("advice") == 3  # the unchanged field was known again, and not saved
    for acres in (3, 4):
        await bot.say(1, "/start", RICE.replace("2 acre", f"{acres} acre"))
    plots = await bot.service.read(farms.plots, 1)
    assert [(plot.number, plot.field.area_acre) for plot in plots] == [(3, 4), (2, 3)]
