"""Through real Kannel, with the configuration that the manual gives."""

import re
import socket
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import pytest

from bot.channels.gateways.kannel import Kannel
from bot.wording.sms import parts
from tests.reports.lab import phone, sample
from tests.service.harness import PHONE, RICE, until

MANUAL = Path(__file__).parents[2] / "docs" / "sms.md"
FAKE_SMSC = """
group = smsc
smsc = fake
smsc-id = fake
our-host = "127.0.0.1"
port = {}
connect-allow-ip = 127.0.0.1
"""


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def listens(port):
    with closing(socket.socket()) as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Network:
    def __init__(self, folder, programs):
        self.folder, self.programs, self.processes = folder, programs, []
        self.admin, self.box, self.sendsms, self.smsc = free_ports(4)
        self.settings = {
            "kannel_url": f"http://127.0.0.1:{self.sendsms}",
            "kannel_user": "bhumitra",
            "kannel_password": "SEND_PASSWORD",
            "kannel_secret": "KANNEL_SECRET",
            "sms_number": "12345",
        }

    async def start(self, bot):
        config = re.search(r"```ini\n(.*?)```", MANUAL.read_text(), re.S)[1] + FAKE_SMSC.format(self.smsc)
        for old, new in {13000: self.admin, 13001: self.box, 13013: self.sendsms}.items():
            config = config.replace(f"port = {old}\n", f"port = {new}\n")
        config = config.replace("http://127.0.0.1:8000", bot.url).replace(
            "/var/spool/kannel", str(self.folder)
        )
        (self.folder.parent / "kannel.conf").write_text(config)
        for name, port in (("bearerbox", self.box), ("smsbox", self.sendsms)):
            self._run(name, self.folder.parent / "kannel.conf")
            await until(lambda port=port: listens(port))

    def handset(self, *texts):
        """Starts fakesmsc, which sends one text. Returns a function that gives the whole messages so far."""
        lines = [f"{PHONE} 12345 ucs2 {quote(text.encode('utf-16-be'), safe='')}" for text in texts]
        log = self._run(
            "fakesmsc", "-H", "127.0.0.1", "-r", self.smsc, "-m", len(lines), *lines or ["1 2 text x"]
        )
        return lambda: joined(log.read_text(errors="replace"))

    def _run(self, name, *arguments):
        log = self.folder.parent / f"{name}-{len(self.processes)}.log"
        with log.open("w") as file:
            command = [self.programs[name], *map(str, arguments)]
            self.processes.append(
                subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
            )
        return log

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


def joined(log):
    """As a handset would: the parts of a long message by their header's reference, total and number."""
    whole, pending = [], {}
    for line in re.findall(r"Got message \d+: <\S+ \S+ (.*)>", log):
        if found := re.fullmatch(r"udh (\S+) data (\S+)", line):
            header, data = (unquote_to_bytes(each.replace("+", " ")) for each in found.groups())
            got = pending.setdefault(header[3], {})
            got[header[5]] = data
            if len(got) == header[4]:
                whole.append(b"".join(got[number] for number in sorted(got)).decode("utf-16-be"))
        elif line.startswith("ucs-2 "):
            whole.append(unquote_to_bytes(line[6:].replace("+", " ")).decode("utf-16-be"))
    return whole


@pytest.fixture
def network(program, tmp_path):
    (tmp_path / "spool").mkdir()
    network = Network(
        tmp_path / "spool", {name: program(name) for name in ("bearerbox", "smsbox", "fakesmsc")}
    )
    yield network
    network.stop()


@pytest.mark.parametrize("by_sendsms", [True, False])
async def test_a_long_tamil_plan_makes_the_round_trip_whole(harness, network, by_sendsms):
    bot = await harness.start(**network.settings | ({} if by_sendsms else {"kannel_url": None}))
    asked = RICE.replace("rice", "நெல்")
    for sender in (PHONE, phone(1)):
        await bot.sms("தமிழ்", sender)
    plan = await bot.sms(asked, phone(1))
    await network.start(bot)
    received = network.handset(asked)
    await until(received)
    assert parts(plan[0]) >= 3 and "யூரியா" in plan[0]
    assert received() == plan


async def test_kannel_reports_a_push_as_delivered_and_is_checked(lab_on, harness, network):
    lab = await lab_on(**network.settings)
    await network.start(harness)
    harness.service.sms.way_out.options.kannel_callback_url = harness.url  # known only once it listens
    received = network.handset()
    await lab.send(sample(1, language="ta"))
    await until(lambda: harness.column("SELECT reason FROM reports") == ["delivered"] and received())
    assert received() == [(await lab.deliveries.get(lab.id, 1)).push.text]
    settings = dict(harness.service.settings)
    assert await Kannel(settings).check() is None
    assert await Kannel(settings | {"kannel_user": "other"}).check() == "The gateway answered 403"


async def test_raw_ucs2_is_read_and_a_wrong_key_refused(harness):
    bot = await harness.start(kannel_secret="right")

    async def get(key):
        text = quote("मराठी".encode("utf-16-be"))
        query = f"key={key}&id=1&from=%2B919876543210&charset=UTF-16BE&text={text}"
        async with bot.http.get(f"{bot.url}/webhooks/sms/kannel?{query}") as response:
            return response.status, response.headers.get("X-Kannel-Coding")

    assert [await get("wrong"), await get("right")] == [(403, None), (200, "2")]
    assert bot.column("SELECT language FROM contacts") == ["mr"]
