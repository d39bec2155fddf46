import asyncio
import gzip
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime, time
from itertools import count

import pytest
from sqlalchemy import select

from bot.clock import IST
from bot.operations.backup import back_up, connect, unpacked
from bot.operations.copying import Refusal
from bot.operations.restore import restore
from bot.store.database import open_database
from bot.store.tables import contacts, metadata
from tests.reports.lab import phone, sample
from tests.service.fake_telegram import Refusal as TelegramRefusal
from tests.service.harness import RICE, until


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.gz"


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_url(request, tmp_path):
    on_sqlite = request.param == "sqlite"
    return f"sqlite:///{tmp_path}/new/empty.db" if on_sqlite else request.getfixturevalue("postgres_url")


def content(connection):
    tables = (each for each in metadata.sorted_tables if each.name not in ("restores", "servers"))
    return {each.name: set(connection.execute(select(each))) for each in tables}


async def save(bot, file):
    await asyncio.to_thread(back_up, bot.settings["database_url"], file)


async def go_back(bot, file, **settings):
    await bot.stop()
    restore(bot.settings["database_url"], file)
    await bot.start(**settings)


@pytest.mark.databases("sqlite", "postgresql")
async def test_a_backup_taken_under_load_restores_whole(bot, lab, file, empty_url, tmp_path):
    await lab.send(sample(1), sample(2, name="முருகன்"))
    chats, acknowledged, busy = count(10), [], True

    async def farmers():
        while busy and (chat := next(chats)) < 2000:
            for text in ("English", RICE):
                await bot.sms(text, phone(chat))
            acknowledged.append(phone(chat))

    load = asyncio.gather(*(farmers() for _ in range(4)))
    await until(lambda: len(acknowledged) >= 8)
    before = set(acknowledged)
    await save(bot, file)
    busy = False
    await load
    assert len(acknowledged) > len(before) and file.stat().st_mode & 0o777 == 0o600

    restore(empty_url, file)
    with unpacked(file) as backup, connect(empty_url) as restored:
        assert not backup.exec_driver_sql("PRAGMA foreign_key_check").all()
        rows = content(restored)
        assert rows == content(backup)
    assert {row.key for row in rows["inbox"]} == {row.inbox_key for row in rows["outbox"]} - {None}
    assert len(rows["advice"]) == sum("thanjavur" in row.message for row in rows["inbox"]) >= len(before)
    assert before <= {row.address for row in rows["contacts"]}

    back_up(empty_url, again := tmp_path / "again.gz")
    with unpacked(again) as backup:
        assert content(backup) == rows
    await bot.start(database_url=empty_url)
    assert "urea" in [await bot.sms(text) for text in ("hi", "English", RICE)][-1][0]
    assert bot.count("advice") == len(rows["advice"]) + 1
    await bot.stop()


async def test_later_stops_deletions_and_disownings_survive_a_restore(bot, lab, file):
    await lab.send(*map(sample, (1, 2, 3)))
    for chat in (1, 2, 3):
        await bot.say(chat, "English", RICE)
    await bot.say(4, "English", RICE, "delete my data", "yes", "English", RICE)
    await save(bot, file)

    await bot.say(1, "stop")
    await bot.say(2, "delete my data", "yes")
    await bot.say(5, "English", RICE)
    await bot.sms("STOP", phone(9))
    await bot.sms("not me", phone(1))
    (code,) = re.findall(r"\b\d{4}\b", "".join(await bot.sms("delete my data", phone(2))))
    await bot.sms(code, phone(2))
    for _ in range(2):
        await go_back(bot, file)
        assert set(bot.column("SELECT address FROM contacts WHERE stopped")) == {"1", phone(9)}
        advised = "SELECT address FROM contacts c JOIN farmers ON c.id = contact_id ORDER BY 1"
        assert bot.column(advised) == ["1", "3", "4"] and bot.count("advice") == 3
        assert "thanjavur" not in bot.state(2)
        assert bot.rows("SELECT phone, reason FROM reports ORDER BY id") == [
            (None, "disowned"),
            (None, "deleted"),
            (phone(3), None),
        ]
        assert bot.column("SELECT phone FROM upload_rows") == [phone(3)]


async def test_what_was_sent_after_the_backup_is_not_sent_again(bot, lab, file, telegram, gateway):
    bot.clock.advance(hours=12)  # night, so reports wait
    await lab.send(sample(1), sample(2))
    unconfirmed = await lab.upload(sample(3))
    telegram.trouble[1].append(TelegramRefusal(429, "Too Many Requests", retry_after=600))
    await bot.webhook(telegram.message(1, "/start"))
    await bot.none_in_flight()
    await save(bot, file)

    await lab.deliveries.cancel(lab.id, report_id=2)
    await bot.later(hours=12)
    await lab.confirm(unconfirmed)
    await go_back(bot, file)
    await bot.later(hours=1)
    await lab.confirm(unconfirmed)
    assert [len(gateway.sent[phone(number)]) for number in (1, 2, 3)] == [1, 0, 1]
    assert len(telegram.texts(1)) == 1


async def test_imports_pushes_and_reminders_go_on_after_a_restore(bot, lab, file, telegram, gateway):
    await bot.say(1, "/start", "English", RICE, "what now", "today", "Remind me")
    reading, sending = await lab.upload(sample(1)), await lab.upload(sample(2))
    bot.rows("UPDATE uploads SET status = 'reading', done = 0 WHERE id = ?", reading.id)
    bot.rows("UPDATE uploads SET status = 'sending', done = 0 WHERE id = ?", sending.id)
    await save(bot, file)
    await go_back(bot, file)

    assert [(await lab.settled(each.id)).status for each in (reading, sending)] == ["ready", "confirmed"]
    day = date.fromisoformat(str(bot.column("SELECT min(wakes_on) FROM followups")[0]))
    await bot.time_passes(seconds=(datetime.combine(day, time(8), IST) - bot.clock()).total_seconds())
    assert len(gateway.sent[phone(2)]) == 1
    await go_back(bot, file)
    await bot.time_passes(hours=1)
    assert sum(text.startswith("Reminder.") for text in telegram.texts(1)) == 1
    assert len(gateway.sent[phone(2)]) == 1


def test_a_bad_file_or_a_database_in_use_is_refused_and_nothing_changes(empty_url, file, tmp_path):
    engine = open_database(empty_url)
    with engine.begin() as connection:
        row = {"channel": "sms", "address": phone(1), "stopped": False, "created_at": datetime.now(IST)}
        back_up(empty_url, file)
        connection.execute(contacts.insert(), row)
    with pytest.raises(Refusal, match="Stop every server"):
        restore(empty_url, file)
    engine.dispose()

    good, other = file.read_bytes(), tmp_path / "other.db"
    with closing(sqlite3.connect(other)) as connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT 'future' AS version_num")
    content = gzip.decompress(good)
    altered = content[:-99] + bytes([content[-99] ^ 1]) + content[-98:]
    for bad in (
        b"",
        b"a,b\n1,2",
        good[:-20],
        gzip.compress(altered)[:-8] + good[-8:],  # one bit of the content differs from its checksum
        gzip.compress(gzip.decompress(good)[:5000]),
        gzip.compress(other.read_bytes()),
    ):
        file.write_bytes(bad)
        with pytest.raises(Refusal, match=r"not a backup|damaged|another program"):
            restore(empty_url, file)
    with pytest.raises(Refusal, match="is not a backup"):
        back_up(empty_url, other)
    with connect(empty_url) as connection:
        assert connection.scalars(select(contacts.c.address)).all() == [phone(1)]


async def test_the_commands_say_what_happened(bot, spawn, file):
    output, _ = await (await spawn("backup", file)).communicate()
    assert output.startswith(b"Wrote ")
    process = await spawn("restore", file)
    assert (await process.communicate())[1].endswith(b"then restore. Nothing was restored.\n")
    assert process.returncode == 1


def test_a_backup_into_a_missing_folder_names_that_folder(database_url, tmp_path):
    with pytest.raises(Refusal, match=r"no folder .*backups\.$"):
        back_up(database_url, tmp_path / "backups" / "today.gz")
