import asyncio
import os
import sys

import pytest

from tests.reports.conftest import bot, lab  # noqa: F401
from tests.service.conftest import gateway, harness, no_settings_from_outside, telegram  # noqa: F401


@pytest.fixture
async def spawn(harness, tmp_path):  # noqa: F811
    """Starts `bhumitra` with the harness's settings, which name only servers on loopback."""
    processes = []

    async def spawn(*arguments, **changes):
        settings = harness.settings | changes
        named = {f"BHUMITRA_{name.upper()}": str(value) for name, value in settings.items() if value}
        processes.append(
            await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", "from bot.cli import app; app()", *map(str, arguments)),
                cwd=tmp_path,
                env=os.environ | named,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )
        )
        return processes[-1]

    yield spawn
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.communicate()
