from tests.service.harness import until
from tests.training.test_commands import EXAMPLES

MODELS = "/desk/admin/models"


async def trained(bot):
    await until(lambda: not bot.column("SELECT id FROM models WHERE outcome IS NULL"), 120)


async def train(bot, admin, kind, data=None):
    data = data or (EXAMPLES / f"synthetic_{kind}.csv").read_bytes()
    started = await admin.submit(MODELS, kind=kind, files={"file": ("records.csv", data)})
    await trained(bot)
    return await admin.get(started.url)
