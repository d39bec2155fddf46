"""The server as a process of its own, as an operator runs it."""

import asyncio
import logging
import os
import re
import sys

import pytest

from bot.logs import RedactingFormatter
from bot.server import serve
from bot.settings import Settings
from tests.service.fake_telegram import TOKEN, Refusal
from tests.service.harness import PHONE, RICE, SMS_SECRET, TELEGRAM_SECRET, until


@pytest.fixture
async def launch(harness, tmp_path):
    """Starts a server with the harness's settings, logging at DEBUG to server.log."""
    processes = []

    async def launch():
        settings = harness.settings | {"log_level": "debug"}
        environment = os.environ | {f"BHUMITRA_{name.upper()}": value for name, value in settings.items()}
        command = (sys.executable, "-c", "from bot.server import serve; serve('127.0.0.1', 0)")
        with (tmp_path / "server.log").open("a") as log:
            process = await asyncio.create_subprocess_exec(
                *command, cwd=tmp_path, env=environment, stdout=asyncio.subprocess.PIPE, stderr=log
            )
        processes.append(process)
        welcome = (await asyncio.wait_for(process.stdout.readuntil(b"Database"), 60)).decode()
        harness.url = re.search(r"running at (\S+)", welcome)[1]
        return process, re.search(r"/try\?token=\S+", welcome)[0]

    yield launch
    for process in processes:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def test_a_killed_server_loses_no_dialog_and_no_reply(harness, launch, telegram):
    process, _ = await launch()
    await harness.say(1, "/start", "English", "rice thanjavur irrigated", "samba")
    await harness.say(2, "/start", "English")
    telegram.trouble[2].append(asyncio.Event())
    assert await harness.webhook(telegram.message(2, "rice thanjavur irrigated")) == 200
    await until(lambda: not telegram.trouble[2])
    process.kill()
    await process.wait()

    await launch()
    await harness.say(2, "samba")
    assert telegram.texts(2) == telegram.texts(1)


async def test_a_refused_token_stops_nothing_else_and_no_secret_is_logged(
    harness, launch, telegram, tmp_path
):
    log = tmp_path / "server.log"
    telegram.token = "another"
    process, try_link = await launch()
    await until(lambda: "Unauthorized" in log.read_text())
    for line in ("/start", "English", RICE):
        assert await harness.sms(line)
    for path in (try_link, "/healthz"):
        async with harness.http.get(harness.url + path) as response:
            assert response.status == 200

    telegram.token = TOKEN
    telegram.trouble[9876543210].append(Refusal(502, f"No route to /bot{TOKEN}/sendMessage"))
    assert await harness.webhook(telegram.message(9876543210, "/start")) == 200
    await until(lambda: harness.column("SELECT reason FROM outbox WHERE reason IS NOT NULL"))
    written = str(harness.column("SELECT reason FROM outbox"))
    await harness.all_sent()
    process.terminate()
    await process.wait()

    written += log.read_text()
    assert "No route" in written and "Traceback" not in written
    for secret in (TOKEN.split(":")[1], SMS_SECRET, TELEGRAM_SECRET, PHONE[3:], try_link.split("=")[1]):
        assert secret not in written


def test_tracebacks_are_redacted_too():
    error = RuntimeError(
        f"/bot{TOKEN}/x, {TOKEN.replace(':', '%3A')}, {PHONE}, 98765 43210, pass%20word, 210 kg"
    )
    record = logging.makeLogRecord({"msg": "pass word", "exc_info": (RuntimeError, error, None)})
    text = RedactingFormatter(["pass word"]).format(record)
    assert text.endswith(
        "[hidden]\nRuntimeError: /bot[hidden]/x, [hidden], [hidden], [hidden], [hidden], 210 kg"
    )


@pytest.mark.parametrize(("name", "value"), [("TELEGRAM_SECRET", "no spaces"), ("PUBLIC_URL", "kvk.example")])
def test_a_wrong_setting_is_named_but_not_shown(monkeypatch, tmp_path, name, value):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(f"BHUMITRA_{name}", value)
    with pytest.raises(SystemExit, match=f"^BHUMITRA_{name}: ") as stopped:
        serve("127.0.0.1", 0)
    assert value not in str(stopped.value)


def test_the_example_env_file_turns_nothing_on(pytestconfig):
    assert Settings(_env_file=pytestconfig.rootpath / ".env.example") == Settings(_env_file=None)
