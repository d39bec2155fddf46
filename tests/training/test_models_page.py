import json

import pytest

from bot.store.kvk_knowledge import KvkKnowledge
from tests.desk.fixtures import PASSWORD
from tests.desk.test_pages import upload
from tests.service.harness import until
from tests.training.test_commands import EXAMPLES
from tests.training.workshop import MODELS, train

FIELD = {"district": "thanjavur", "crop": "rice", "sowing_month": 9, "oc": 0.3, "n": 400, "p": 15, "k": 200}
SHEET = (
    "phone,language,area_acre,district,crop,sowing_month,n,p,k\n9000000001,en,1,Thanjavur,rice,9,400,15,200\n"
)
ASKED = "rice thanjavur september irrigated transplanted 1 acre N 400 P 15 K 200"


@pytest.fixture
async def bot(harness, gateway):
    return await harness.start(**gateway.settings)


async def advice(api):
    return (await api.post("/advice", json=FIELD)).json()


async def plan_in_chat(bot, chat_id):
    replies = await bot.say(chat_id, "/start", "English", ASKED)
    for _ in range(12):
        if plans := [text for text in replies if "Urea" in text or "urea" in text]:
            return plans
        replies = await bot.say(chat_id, "skip")
    raise AssertionError(replies)


async def test_an_activated_model_changes_chat_pushes_and_the_api_until_rolled_back(
    bot, admin, other_admin, api, gateway
):
    before, chat_before = await advice(api), await plan_in_chat(bot, 1)
    assert "Better than the model in use" in (await train(bot, admin, "rice")).text
    assert await advice(api) == before
    assert (await other_admin.submit(f"{MODELS}/1/activate")).status_code == 404
    assert (await other_admin.get(f"{MODELS}/1")).status_code == 404

    await admin.submit(f"{MODELS}/1/activate")
    after = await advice(api)
    assert after["dose_kg_ha"] == {"n": 130, "p2o5": 44, "k2o": 56} != before["dose_kg_ha"]
    assert await plan_in_chat(bot, 2) != chat_before
    await upload(admin, SHEET)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: gateway.sent["+919000000001"])
    potash = next(each for each in after["products"] if each["product"] == "MOP")
    assert f"potash {potash['kg']:.1f}" in gateway.sent["+919000000001"][0]
    restarted = KvkKnowledge(bot.service.knowledge)
    assert (await bot.service.read(restarted.get, 1)).version == after["knowledge_version"]
    assert await bot.service.read(restarted.get, 2) is bot.service.knowledge
    assert "cannot be deleted" in (await admin.submit(f"{MODELS}/1/delete")).text

    # A model file's claims count for nothing: its records do not beat the model now in use.
    file = (await admin.get(f"{MODELS}/1/model.json")).json()
    assert file["evaluation"]["verdicts"][0]["better"]
    await train(bot, admin, "rice", json.dumps(file).encode())
    assert "notice bad" in (await admin.submit(f"{MODELS}/2/activate")).text

    await admin.submit(f"{MODELS}/1/roll-back")
    assert await advice(api) == before
    assert "not the one in use" in (await admin.submit(f"{MODELS}/1/roll-back")).text
    assert "Train again to compare" in (await admin.submit(f"{MODELS}/2/activate")).text
    actions = bot.column("SELECT action FROM audit_trail")
    assert (actions.count("Activated a model"), actions.count("Rolled back a model")) == (1, 1)


async def test_nutrients_are_activated_one_at_a_time_in_the_browser(bot, admin, api, page):
    await page.goto(MODELS)
    await page.fill("[name=username]", "first")
    await page.fill("[name=password]", PASSWORD)
    await page.press("[name=password]", "Enter")
    await page.select_option("[name=kind]", "nutrients")
    await page.set_input_files("[name=file]", EXAMPLES / "synthetic_nutrients.csv")
    await page.click("button:text-is('Train')")
    await page.click("tr:has(b:text-is('Zn')) button:text-is('Activate')", timeout=120_000)
    await page.wait_for_selector(".notice.good")
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "notice bad" in (await admin.submit(f"{MODELS}/1/activate", part="b")).text
    estimates = (await advice(api))["estimates"]
    assert [name for name, each in estimates.items() if each.get("value_mg_kg")] == ["zn"]


async def test_records_that_the_raster_overrules_do_not_fit(bot, admin):
    records = (EXAMPLES / "synthetic_suitability.csv").read_bytes().replace(b"S2", b"N2")
    assert "The training data does not fit" in (await train(bot, admin, "suitability", records)).text
    await admin.submit(f"{MODELS}/1/activate")
    assert not bot.count("model_activations")
