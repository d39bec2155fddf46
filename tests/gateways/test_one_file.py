"""A new gateway takes one file. Settings are built on import, so the command runs as a process."""

import asyncio
import os
import re
import sys

from tests.service.fake_gateway import TOKEN
from tests.service.harness import PHONE, until

ADAPTER = """
from pydantic import SecretStr

from bot.channels.gateway import BaseUrl, Gateway, Options, Received, reveal
from bot.channels.gateways.twilio import Twilio
from bot.channels.guards import require_signature


class AcmeOptions(Options):
    acme_key: SecretStr | None = None
    acme_url: BaseUrl | None = None


class Acme(Gateway[AcmeOptions]):
    name, options_type = "acme", AcmeOptions
    receives = property(lambda self: bool(self.options.acme_key))
    sends = property(lambda self: bool(self.options.acme_url))

    async def read(self, request):
        require_signature(request.headers.get("x-key"), reveal(self.options.acme_key))
        form = await request.form()
        return Received(form["ref"], form["msisdn"], form["content"])

    async def send(self, sms):
        body = {"id": sms.id, "to": sms.to.address, "text": sms.reply.text}
        headers = {"Authorization": f"Bearer {reveal(self.options.acme_key)}"}
        return (await self.call("POST", self.options.acme_url, json=body, headers=headers)).failure

    async def probe(self):
        return f"No credit on {reveal(self.options.acme_key)}"


class LikeTwilio(Twilio):
    name, receives, sends = "like_twilio", True, False
"""


async def test_a_gateway_in_one_file_is_set_up_checked_and_served(harness, gateway, tmp_path):
    (tmp_path / "acme.py").write_text(ADAPTER)
    program = (
        "from bot.channels import gateways; gateways.__path__.append('.'); from bot.cli import app; app()"
    )
    settings = {"ACME_KEY": TOKEN, "ACME_URL": gateway.url, "DATABASE_URL": harness.settings["database_url"]}
    environment = os.environ | {f"BHUMITRA_{name}": value for name, value in settings.items()}

    async def run(*arguments):
        return await asyncio.create_subprocess_exec(
            sys.executable,
            "-c",
            program,
            *arguments,
            cwd=tmp_path,
            env=environment,
            stdout=asyncio.subprocess.PIPE,
        )

    findings = (await (await run("doctor")).communicate())[0].decode()
    assert "acme: No credit on [hidden]" in findings and "not a setting" not in findings

    server = await run("serve", "--port", "0")
    try:
        welcome = (await asyncio.wait_for(server.stdout.readuntil(b"Database"), 60)).decode()
        assert all(each in welcome for each in ("/sms/acme", "/sms/like_twilio", "on (acme)"))
        harness.url = re.search(r"running at (\S+)", welcome)[1]
        form = {"ref": "1", "msisdn": PHONE, "content": "English"}
        assert (await harness.post("/webhooks/sms/acme", {"X-Key": TOKEN}, data=form)).status == 200
        await until(lambda: gateway.sent[PHONE])
    finally:
        server.kill()
        await server.communicate()
