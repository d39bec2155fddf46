"""Several servers on one database, and a database in trouble."""

import asyncio
import re
import resource
import threading
from contextlib import AsyncExitStack
from secrets import token_hex

import httpx
import pytest
from sqlalchemy.exc import DataError

from benchmarks.faults import people
from benchmarks.faults.process import ServerProcess
from bot.service import Service
from bot.store import database, inbox
from bot.store.accounts_tokens import digest
from bot.store.tables import contacts
from bot.store.writer import Writer
from tests.desk.fixtures import Visitor
from tests.reports.lab import Lab, sample, sheet
from tests.service.harness import PHONE, RICE, SMS_SECRET, until

on_postgresql = pytest.mark.databases("postgresql")
on_both = pytest.mark.databases("sqlite", "postgresql")


@pytest.fixture
async def launch(harness, tmp_path):
    """Starts servers together, as processes of their own."""

    async def launch(count, **changes):
        harness.settings |= changes
        servers = [ServerProcess(harness.settings, tmp_path, "pushes and time limits") for _ in range(count)]
        for server in servers:
            stack.push_async_callback(server.kill)
        await asyncio.gather(*(server.start() for server in servers))
        return servers

    async with AsyncExitStack() as stack:
        yield launch


async def sms(harness, server, id, text, sender=PHONE):
    body, headers = {"id": id, "from": sender, "text": text}, {"Authorization": f"Bearer {SMS_SECRET}"}
    async with harness.http.post(f"{server.url}/webhooks/sms", json=body, headers=headers) as response:
        return response.status, await response.json()


def try_token(server):
    return re.search(r"/try\?token=(\S+)", server.welcome)[1]


async def test_servers_that_start_together_on_an_empty_database_act_as_one(harness, launch, postgres_url):
    servers = first, second = await launch(2, database_url=postgres_url)

    async def doubled_dialog(phone):
        for line in ("/start", "English", RICE):
            one, other = await asyncio.gather(*(sms(harness, each, line, line, phone) for each in servers))
            assert one == other and one[0] == 200

    await asyncio.gather(*(doubled_dialog(f"+9198765432{n:02}") for n in range(20)))
    assert [harness.count(table) for table in ("contacts", "inbox", "advice")] == [20, 60, 20]
    assert not harness.column("SELECT error FROM inbox WHERE error IS NOT NULL")

    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {try_token(first)}"}) as http:
        for server, line in ((second, "/start"), (first, "English"), (second, RICE)):
            body = {"visitor": "v", "id": line[1:4], "medium": "chat", "text": line}
            assert (await http.post(f"{server.url}/try/messages", json=body)).is_success
        wanted = {"token": try_token(second), "visitor": "v", "picture": body["id"]}
        assert (await http.get(f"{first.url}/try", params=wanted, timeout=60)).content.startswith(b"\x89PNG")
        assert (await http.get(f"{first.url}/try", params={"token": "another"})).status_code == 403
    async with Visitor(second.url) as visitor:
        link = re.search(r"/desk/join/\S+", first.welcome)[0]
        await visitor.join(link, name="Admin", username="first", kvk_name="KVK", districts=["thanjavur"])
        assert await visitor.is_signed_in()


@on_postgresql
async def test_one_server_polls_and_a_survivor_takes_over_that_and_the_jobs(harness, launch, telegram):
    servers = await launch(2, telegram_secret="")
    await until(lambda: telegram.calls.count("setMyCommands") == 6)
    beats = "SELECT min(beats) FROM servers"
    (before,) = harness.column(beats)
    await until(lambda: harness.column(beats)[0] > before + 1)
    assert telegram.calls.count("getUpdates") == 1

    eldest_hash = harness.column("SELECT try_token_hash FROM servers ORDER BY started_at")[0]
    eldest, survivor = sorted(servers, key=lambda each: digest(try_token(each)) != eldest_hash)
    (eldest_name,) = harness.column("SELECT name FROM servers WHERE try_token_hash = ?", eldest_hash)
    engine = database.connect(harness.settings["database_url"])
    with engine.begin() as connection:
        headers = {"Authorization": f"Bearer {people.add_lab(connection)}"}
    engine.dispose()
    path, rows = "/api/v1/reports?confirm=true", people.samples(400)
    uploads = [  # two, since a server takes one at a time
        asyncio.create_task(harness.http.post(eldest.url + path, json=half, headers=headers))
        for half in (rows[:200], rows[200:])
    ]
    busy = "SELECT executor_id FROM workflow_status WHERE status = 'PENDING'"
    await until(lambda: harness.count("uploads") == 2 and eldest_name in harness.column(busy))
    await eldest.kill()
    await asyncio.gather(*uploads, return_exceptions=True)

    telegram.queue(telegram.message(1, "/start"))
    await until(
        lambda: telegram.texts(1) and harness.column("SELECT status FROM uploads") == ["confirmed"] * 2, 60
    )
    assert (harness.count("reports"), harness.count("servers")) == (400, 1)
    assert "Taking over" in survivor.log.read_text()


@on_postgresql
async def test_a_database_restart_refuses_messages_and_then_takes_them(bot, cluster, telegram):
    await bot.say(1, "/start", "English")
    update, lab = telegram.message(1, RICE), Lab(bot, "KVK", "thanjavur")
    await bot.none_in_flight()
    cluster.stop()
    try:
        assert await bot.webhook(update) == 503
        async with bot.http.get(f"{bot.url}/healthz") as response:
            assert response.status == 503
    finally:
        await asyncio.to_thread(cluster.start)
    bot.disconnect()
    assert await bot.deliver(update, 1)
    assert (bot.count("advice"), (await lab.upload(sample(1))).status) == (1, "ready")


@on_postgresql
async def test_writes_that_deadlock_on_a_common_row_both_succeed(bot):
    await bot.say(1, "/start")
    await bot.say(2, "/start")
    barrier, tries = threading.Barrier(2), []

    def both_rows(connection, orders):
        for first, second in orders:
            connection.execute(contacts.update().filter_by(id=first).values(language="ta"))
            tries.append(first)
            if len(tries) <= 2:
                barrier.wait(20)
            connection.execute(contacts.update().filter_by(id=second).values(language="ta"))
        return orders

    orders = [(1, 2), (2, 1)]
    await bot.stop()  # so that no write of its own comes between the two
    writes = (Writer(bot.service.engine).write(both_rows, each, contact=str(each)) for each in orders)
    assert await asyncio.gather(*writes) == orders and len(tries) > 2
    bot.service.engine.dispose()


@on_postgresql
async def test_text_that_postgresql_cannot_hold_is_no_outage(bot):
    await bot.say(1, "/start", "English")
    assert await bot.say(1, "what\0ever") and not bot.column("SELECT 1 FROM inbox WHERE error IS NOT NULL")
    async with Visitor(bot.url) as visitor:
        assert (await visitor.sign_in("a\0b")).status_code < 500
    with pytest.raises(DataError):
        await bot.service.writer.run(inbox.add, [inbox.Entry(token_hex(9000), 1, None)], bot.clock())


@pytest.mark.databases("sqlite")
async def test_a_second_server_on_a_sqlite_file_is_refused(bot, knowledge):
    with pytest.raises(OSError, match="another server"):
        Service(bot.service.settings, knowledge)
    assert await bot.sms("hi")


@pytest.mark.databases("sqlite")
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
async def test_a_full_disk_refuses_messages_and_loses_none(harness, launch):
    (server,) = await launch(1)
    phones = [f"+9198765432{n:02}" for n in range(40)]

    def leave_room(size_bytes):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    leave_room(harness.database.with_name("bhumitra.db-wal").stat().st_size + 400_000)
    statuses = {phone: (await sms(harness, server, "1", "/start", phone))[0] for phone in phones}
    assert set(statuses.values()) == {200, 503}
    taken = harness.column("SELECT address FROM contacts JOIN inbox ON contact_id = id ORDER BY id")
    assert taken == [phone for phone in phones if statuses[phone] == 200]

    leave_room(resource.RLIM_INFINITY)
    assert {(await sms(harness, server, "1", "/start", phone))[0] for phone in phones} == {200}
    assert (harness.count("inbox"), harness.column("PRAGMA integrity_check")) == (40, ["ok"])


@on_both
async def test_fifty_webhooks_at_once_are_answered_during_an_import(bot, telegram, caplog):
    lab = Lab(bot, "KVK", "thanjavur")
    upload = await lab.uploads.create(lab.id, "lab.csv", sheet(*map(sample, range(5000))))
    await until(lambda: bot.count("upload_rows"))
    updates = [telegram.message(chat_id, "/start") for chat_id in range(1, 51)]
    assert await asyncio.gather(*map(bot.webhook, updates)) == [200] * 50
    assert bot.column("SELECT status FROM uploads") == ["reading"]
    await bot.all_sent()
    assert (await lab.uploads.settled(lab.id, upload.id, 120)).status == "ready"
    assert (bot.count("upload_rows"), bot.count("inbox"), len(telegram.sent)) == (5000, 50, 50)
    assert "locked" not in caplog.text
