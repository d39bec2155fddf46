import asyncio

import pytest

from bot.reports.pusher import PUSHES_PER_ROUND
from bot.reports.views import Refused
from tests.reports.lab import phone, sample
from tests.service.fake_telegram import Refusal
from tests.service.harness import until


async def test_a_block_a_rate_limit_and_a_stranger_to_the_bot_stop_nobody_else(bot, lab, telegram, gateway):
    for chat in (1, 2, 3, 5):
        await bot.link(chat, phone(chat))
    telegram.sent.clear()
    telegram.trouble[2].append(Refusal(403, "Forbidden: bot was blocked by the user"))
    telegram.trouble[3].append(Refusal(429, "Too Many Requests", retry_after=2))
    await lab.send(*map(sample, range(1, 6)))
    by_chat, by_sms = ("sent", "telegram"), ("sent", "sms")
    assert await lab.outcomes() == [by_chat, by_sms, ("waiting", "unreachable"), by_sms, by_chat]
    await bot.pushed(seconds=1)
    assert not telegram.sent[3]
    await bot.pushed(seconds=1)
    assert [len(telegram.sent[chat]) for chat in range(1, 6)] == [1, 0, 1, 0, 1]
    assert sorted(gateway.sent) == [phone(2), phone(4)]


async def test_with_no_route_a_report_is_shown_once_when_the_farmer_writes(bot, lab, telegram):
    await bot.start(sms_gateway_url=None)
    await bot.link(2, phone(2))
    telegram.trouble[2].append(Refusal(403, "Forbidden: bot was blocked by the user"))
    await lab.send(sample(1), sample(2))
    assert await lab.outcomes() == [("held", "no_route"), ("held", "blocked")]
    assert "KVK Thanjavur" in "".join(await bot.sms("hi", phone(1)))
    assert "KVK Thanjavur" in "".join(await bot.say(2, "hi"))
    assert await lab.outcomes() == [("sent", "sms"), ("sent", "telegram")]
    assert "KVK Thanjavur" not in "".join(await bot.sms("help", phone(1)))


async def test_the_night_and_a_stop_are_looked_at_when_sending(bot, lab, gateway):
    await bot.link(2, phone(2))
    bot.clock.advance(hours=10, minutes=30)  # 21:00 in India
    await lab.send(sample(1), sample(2), sample(3))
    await bot.sms("stop", phone(2))
    assert await lab.deliveries.cancel(lab.id, report_id=(await lab.reports())[2].id) == 1
    await bot.pushed(hours=10, minutes=59)
    assert not gateway.sent
    await bot.pushed(minutes=1)
    assert await lab.outcomes() == [("sent", "sms"), ("held", "stopped"), ("cancelled", None)]
    assert bot.column("SELECT stopped FROM contacts WHERE phone = ?", phone(2)) == [1, 1]
    await lab.send(sample(3))
    assert len(gateway.sent[phone(3)]) == 1


async def test_slow_sends_are_bounded_go_one_to_a_phone_and_hold_up_no_reply(bot, lab, gateway):
    release = asyncio.Event()
    for number in range(30):
        gateway.trouble[phone(number)].append(release)
    upload = await lab.upload(sample(99, phone=phone(0)), *map(sample, range(30)), send=True)
    await bot.service.pusher.push_round()
    await until(lambda: len(gateway.ids) == PUSHES_PER_ROUND)
    await bot.service.pusher.push_round()
    assert await bot.say(7, "hi")
    leased = bot.column("SELECT phone FROM reports WHERE leased")
    assert len(leased) == len(set(leased)) == PUSHES_PER_ROUND
    release.set()
    await bot.pushed()
    assert (await lab.deliveries.counts(lab.id, upload.id))["sent"] == len(gateway.ids) == 31


async def test_a_gateway_fault_is_tried_again_and_a_refusal_waits_for_staff(bot, lab, gateway):
    gateway.trouble[phone(1)].append(503)
    gateway.trouble[phone(2)].append(400)
    upload = await lab.send(sample(1), sample(2))
    await bot.pushed(seconds=1)
    assert await lab.outcomes() == [("sent", "sms"), ("failed", "refused")]
    assert await lab.deliveries.retry(lab.id, upload_id=upload.id) == 1
    await bot.pushed()
    assert len(gateway.sent) == 2 and len(set(gateway.ids)) == 3  # only the staff's retry is a new message


async def test_an_override_is_bounded_recorded_and_voided_by_a_new_card(bot, lab, gateway):
    await lab.send(sample(1))
    (report,) = await lab.reports()
    for dose, reason in (((900, 50, 50), "trial"), ((float("nan"), 50, 50), "trial"), ((90, 40, 40), " ")):
        with pytest.raises(Refused):
            await lab.revisions.override(lab.id, report.id, dose, reason, "Officer")
    await lab.revisions.override(lab.id, report.id, (90, 40, 40), "Green manure", "Officer")
    await lab.revisions.correct(lab.id, report.id, {"area_acre": "3"}, "Measured", "Officer")
    await bot.pushed()
    detail = await lab.deliveries.get(lab.id, report.id)
    assert tuple(detail.advice.dose.final) == (90, 40, 40) and gateway.sent[phone(1)][-1] == detail.push.text
    assert [change.reason for change in detail.changes] == ["Measured", "Green manure"]

    with pytest.raises(Refused, match="bad_values"):
        await lab.revisions.correct(lab.id, report.id, {"ph": "72"}, "Slip", "Officer")
    await lab.revisions.correct(lab.id, report.id, {"k": "90"}, "Read again", "Officer")
    detail = await lab.deliveries.get(lab.id, report.id)
    assert detail.advice.dose.basis != "officer" and detail.advice.field.card.p_kg_ha == 18
    assert await lab.verdicts(await lab.upload(sample(1))) == ["duplicate"]
