"""A KVK's prices, stock and ratings, and a report's target yield."""

import asyncio

import pytest

from bot.store.kvk_knowledge import FRESH_FOR_S, KvkKnowledge
from tests.desk.fixtures import PASSWORD
from tests.desk.test_pages import REPORT, upload
from tests.service.conftest import gateway  # noqa: F401
from tests.service.harness import until

SHEET = """phone,district,crop,sowing_month,language,area_acre,n,p,k
9000000001,Thanjavur,rice,6,en,2,220,20,350
"""
IN_STOCK = {f"stock:{name}": "yes" for name in ("urea", "SSP", "MOP")}
UREA = {"rs:urea": "300", "bag:urea": "45"}


@pytest.fixture
async def bot(harness, gateway):  # noqa: F811
    return await harness.start(**gateway.settings)


@pytest.fixture
def texts(gateway):  # noqa: F811
    return gateway.sent["+919000000001"]


async def knowledge_of(bot, kvk_id=1):
    return await bot.service.read(bot.service.kvk_knowledge.get, kvk_id)


async def test_stock_shapes_the_preview_and_what_is_sent_at_this_kvk_alone(bot, admin, other_admin, texts):
    await admin.submit("/desk/settings/prices", revision=0, **IN_STOCK, **UREA)
    preview = await upload(admin, SHEET)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: texts)
    assert "SSP" in texts[0] and "DAP" not in texts[0]
    assert texts[0] in preview.text
    assert await knowledge_of(bot, 2) is bot.service.knowledge
    assert any("urea ₹300/45 kg" in each for each in bot.column("SELECT subject FROM audit_trail"))


@pytest.mark.parametrize(
    "slip",
    [{"rs:urea": "nan"}, {"rs:urea": "-3"}, {"bag:urea": ""}, {"on:urea": "2099-01-01"}, {"rs:urea": "3000"}],
)
async def test_a_slip_saves_nothing(bot, admin, slip):
    page = await admin.submit("/desk/settings/prices", revision=0, **IN_STOCK, **UREA | slip)
    assert page.status_code == 422
    assert await knowledge_of(bot) is bot.service.knowledge


async def test_another_server_sees_a_change_and_a_stale_form_cannot_undo_it(bot, admin):
    other = KvkKnowledge(bot.service.knowledge)
    await bot.service.read(other.get, 1)
    page = await admin.submit("/desk/settings/ratings", revision=0, scheme="mpkv_six_tier")
    assert "moderately high" in page.text
    assert (await admin.submit("/desk/settings/ratings", revision=0, scheme="national")).status_code == 422
    await asyncio.sleep(FRESH_FOR_S)
    seen = await bot.service.read(other.get, 1)
    assert seen.version == (await knowledge_of(bot)).version != bot.service.knowledge.version
    await upload(admin, SHEET)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: bot.column("SELECT id FROM reports"))
    assert "very high" in (await admin.get(REPORT)).text


async def test_a_target_is_refused_set_and_lapses(bot, admin, texts):
    await upload(admin, SHEET)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: texts)
    page = await admin.submit(REPORT + "/target", soil_series="TN-rice-01", target_yield_t_ha="9")
    assert page.status_code == 422 and "a target of 7 t/ha, not 9" in page.text
    page = await admin.submit(REPORT + "/target", soil_series="TN-rice-01", target_yield_t_ha="7")
    assert "137.9" in page.text and "Manure credit" in page.text
    await until(lambda: any("CORRECTION" in text for text in texts))
    page = await admin.submit(REPORT + "/correct", n="260")
    assert "has lapsed" in page.text and "Manure credit" not in page.text


async def test_an_unusual_price_is_confirmed_in_the_browser(bot, admin, page):
    await page.goto("/desk/settings")
    await page.fill("[name=username]", "first")
    await page.fill("[name=password]", PASSWORD)
    await page.press("[name=password]", "Enter")
    await page.fill("[name='rs:urea']", "2665")
    await page.click("#prices button")
    await page.check("[name='sure:urea']")
    await page.click("#prices button")
    await page.wait_for_selector(".notice.good")
    products, shipped = (await knowledge_of(bot)).products, bot.service.knowledge.products
    assert [name for name in products if products[name] != shipped[name]] == ["urea"]
    assert products["urea"].price_rs == 2665
    assert products["urea"].price_date > shipped["urea"].price_date
