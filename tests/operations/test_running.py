"""Metrics, retention, the doctor, logs and shutdown."""

import asyncio
import json
import logging
import re
from contextlib import suppress

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError

from bot.logs import JsonFormatter
from bot.operations.doctor import examine
from bot.settings import Settings
from tests.reports.lab import phone, sample
from tests.service.fake_telegram import TOKEN, Refusal
from tests.service.fake_vendors import FakeVendors, android_event
from tests.service.harness import PHONE, RICE, until


async def scrape(bot, token):
    async with bot.http.get(bot.url + "/metrics", headers={"Authorization": f"Bearer {token}"}) as response:
        return response.status, await response.text()


async def test_metrics_need_their_token_and_name_nobody(bot, lab, telegram):
    assert (await scrape(bot, ""))[0] == 404
    await bot.start(metrics_token="scrape")
    assert (await scrape(bot, "wrong"))[0] == 401
    bot.clock.advance(hours=12)  # night, so the report waits
    await lab.send(sample(1))
    await bot.sms("hi")
    telegram.trouble[7654321].append(Refusal(403, "Forbidden: bot was blocked by the user"))
    await bot.say(7654321, "hi")
    with bot.database_fault():
        assert await bot.webhook(telegram.message(7654321, "English")) == 503

    _, text = await scrape(bot, "scrape")
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name.removeprefix("bhumitra_"), *each.labels.values()): each.value for each in samples}
    for key in (
        ("database_up",),
        ("turn_seconds_count", "sms"),
        ("turn_seconds_count", "telegram"),
        ("turns_refused_total", "telegram"),
        ("recent_replies", "failed"),
        ("backlog", "reports"),
    ):
        assert values[key] == 1, key
    assert not re.search(f"7654321|{PHONE[3:]}", str(list(values)))


async def test_old_messages_and_rows_go_and_the_farmers_records_stay(bot, lab, monkeypatch):
    monkeypatch.setattr("bot.operations.retention.BATCH_ROWS", 2)
    await lab.send(*map(sample, (1, 2, 3)))
    forgotten = await lab.upload(sample(4))
    await bot.say(1, "English", RICE, "thanks")
    bot.clock.advance(days=179)
    assert await bot.service.retention.purge() == 0
    await lab.upload(sample(5))
    first = await bot.sms("hi", id="recent")
    records = {name: bot.rows(f"SELECT * FROM {name}") for name in ("fields", "cards", "advice", "reports")}

    bot.clock.advance(days=2)
    await bot.service.retention.purge()
    assert [bot.count(name) for name in ("inbox", "outbox", "upload_rows")] == [1, len(first), 1]
    assert all(rows and bot.rows(f"SELECT * FROM {name}") == rows for name, rows in records.items())
    assert (await lab.settled(forgotten.id)).status == "discarded"
    assert await bot.sms("hi", id="recent") == first


async def test_the_doctor_names_each_fault(harness, telegram, gateway, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hook = {"url": "https://kvk.example/webhooks/telegram", "pending_update_count": 0}

    async def webhook_info():
        return hook | {"has_custom_certificate": False}

    async def faults(**changes):
        findings = await examine(Settings(_env_file=None, **harness.settings | changes), harness.clock())
        return {each.part: each.text for each in findings if each.verdict == "FAULT"}

    telegram.getWebhookInfo = webhook_info
    assert await faults(database_url="sqlite:///absent.db") == {} and not (tmp_path / "absent.db").exists()
    assert set(telegram.calls) == {"getMe", "getWebhookInfo"}
    await harness.start(**gateway.settings)
    assert await faults() == {} and not gateway.sent
    assert "polling gets nothing" in (await faults(public_url=None))["webhook"]
    assert "not https://new.example" in (await faults(public_url="https://new.example"))["webhook"]
    assert "@BotFather" in (await faults(telegram_token="1:wrong"))["token"]
    (tmp_path / "text.db").write_text("not a database " * 99)
    assert "not a database" in (await faults(database_url="sqlite:///text.db"))["database"]

    telegram.trouble[1].append(Refusal(429, "Too Many Requests", retry_after=3000))
    await harness.webhook(telegram.message(1, "hi"))
    harness.clock.advance(minutes=11)
    failed = {"last_error_date": int(harness.clock().timestamp()), "last_error_message": "SSL error"}
    hook |= failed | {"pending_update_count": 7}
    await gateway.stop()
    found = await faults()
    await gateway.start()
    assert found.keys() == {"webhook", "gateway", "outbox"}
    assert "SSL error" in found["webhook"] and ": 7." in found["webhook"]


async def test_the_doctor_says_when_the_budget_holds_a_reply(harness):
    vendors = FakeVendors()
    await vendors.start()
    await harness.start(**vendors.android_settings, sms_daily_parts=1, telegram_token=None)
    for number in (1, 2):
        await android_event(harness, "sms:received", sender=phone(number), message="English")
    await harness.later(minutes=11)
    findings = await examine(harness.service.settings, harness.clock())
    await vendors.stop()
    assert ["budget is spent" in each.text for each in findings if each.verdict == "FAULT"] == [True]


@pytest.mark.parametrize(
    "url",
    ["postgresql://u:my@hush@127.0.0.1/x", "postgresql://u:hush/x", "mysql://u:hush@127.0.0.1/x", "hush"],
)
def test_a_malformed_database_url_is_refused_and_not_quoted(url):
    with pytest.raises(ValidationError, match="database_url") as refused:
        Settings(_env_file=None, database_url=url)
    assert "hush" not in str(refused.value)


async def test_the_doctor_fails_on_a_fault_and_shows_no_secret(harness, spawn, telegram):
    telegram.token = "another"
    process = await spawn("doctor")
    output = b"".join(await process.communicate()).decode()
    assert process.returncode == 1 and "FAULT token" in output and TOKEN.split(":")[1] not in output


def test_a_json_log_is_one_redacted_line():
    error = RuntimeError(f'pass"word\n{PHONE}')
    record = logging.makeLogRecord({"msg": 'a\npass"word', "exc_info": (RuntimeError, error, None)})
    (line,) = JsonFormatter(['pass"word']).format(record).splitlines()
    assert json.loads(line)["message"] == "a\n[hidden]"
    assert json.loads(line)["exception"] == "RuntimeError: [hidden]\n[hidden]"


async def test_sigterm_under_load_loses_nothing_and_repeats_nothing(harness, spawn, telegram):
    process = await spawn("serve", "--port", "0")
    welcome = await asyncio.wait_for(process.stdout.readuntil(b"Database"), 60)
    harness.url = re.search(r"running at (\S+)", welcome.decode())[1]
    acknowledged = []

    async def farmers(chats):
        with suppress(aiohttp.ClientError):
            for chat in chats:
                assert await harness.webhook(telegram.message(chat, "/start")) == 200
                acknowledged.append(chat)

    load = asyncio.gather(*(farmers(range(first, 8000, 8)) for first in range(1, 9)))
    await until(lambda: len(acknowledged) > 100)
    process.terminate()
    _, log = await asyncio.wait_for(process.communicate(), 30)
    await load
    assert process.returncode == 0
    assert not [line for line in log.splitlines() if json.loads(line)["level"] == "ERROR"]
    assert harness.column("SELECT id FROM outbox WHERE leased_until IS NOT NULL") == []

    await harness.start()
    await harness.all_sent()
    assert {len(telegram.sent[chat]) for chat in acknowledged} == {1}
