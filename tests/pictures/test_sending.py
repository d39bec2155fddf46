"""Pictures on Telegram and on /try, and printing at the desk."""

import re
import subprocess

from bot.desk.pages import printing
from bot.dialog.messages import Reply
from bot.store import outbox
from tests.desk.test_pages import upload
from tests.service.harness import RICE, until

SHEET = """sample_id,name,phone,district,crop,area_acre,water,language,ph,n,p,k
S1,Kavi,9000000001,Thanjavur,rice,2,irrigated,en,7.2,210,18,300
S2,Kavi,9000000001,Thanjavur,,,,en,7.8,220,12,280
S3,Mani,9000000003,Thanjavur,,,,en,7.8,220,12,280
"""


async def plan(bot, chat=1):
    await bot.say(chat, "/start", "English")
    await bot.say(chat, RICE)


async def filed(bot, admin):
    await upload(admin, SHEET)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: bot.count("reports") == 3)


def pages(response, program):
    text = subprocess.check_output([program("pdftotext"), "-", "-"], input=response.content)
    return text.decode().split("\f")[:-1]


async def test_the_picture_follows_the_text(bot, telegram):
    await plan(bot)
    await until(lambda: telegram.photos[1])
    [photo] = telegram.photos[1]
    assert photo["caption"].startswith("Rice, 2 acres")
    assert photo["after_texts"] == len(telegram.sent[1])


async def test_a_newer_picture_replaces_an_unsent_one_and_a_broken_one_is_only_lost(bot, telegram):
    await bot.say(1, "/start")

    def add_two(connection):
        for caption in ("old", "new"):
            outbox.add(
                connection, [outbox.picture(1, Reply(caption, picture="{}"), bot.clock())], bot.clock()
            )

    await bot.service.writer.run(add_two)
    await bot.all_sent()
    [(reply, status)] = bot.rows("SELECT reply, status FROM outbox WHERE priority = ?", outbox.PICTURE)
    assert '"new"' in reply and status == "failed"
    assert await bot.say(1, "English")
    assert not telegram.photos[1]


async def test_a_pushed_plan_has_a_picture(bot, admin, telegram):
    await bot.say(1, "/start", "English")
    await bot.link(1, "+919000000001")
    await filed(bot, admin)
    await bot.pushed()
    await until(lambda: telegram.photos[1])
    assert [photo["caption"][:13] for photo in telegram.photos[1]] == ["Rice, 2 acres"]


async def test_the_simulated_smartphone_shows_the_picture(bot, page):
    await page.goto(f"/try?token={bot.service.try_token}")
    for text in ("English", RICE):
        await page.locator("#chat textarea").fill(text)
        await page.locator("#chat textarea").press("Enter")
    assert (
        await page.locator("#chat .picture").evaluate("it => it.decode().then(() => it.naturalWidth)") == 720
    )


async def test_an_upload_prints_in_parts_and_earlier_codes_still_work(bot, admin, program, monkeypatch):
    monkeypatch.setattr(printing, "PAGES_PER_FILE", 2)
    await filed(bot, admin)
    links = re.findall(r'href="([^"]+cards\.pdf[^"]+)"', (await admin.get("/desk/uploads/1/print")).text)
    (first, second), (third,) = [pages(await admin.get(link), program) for link in links]
    assert "KVK Thanjavur" in first and "Sample S1" in first and "What to buy" in first
    assert "Get a fertiliser plan" in second and "Mani" in third

    [again] = pages(await admin.get("/desk/reports/1/card.pdf"), program)
    assert "Sample S1" in again
    await bot.say(7, "/start", "English")
    await bot.say(7, "link " + re.search(r"link\s*(\w{8})", first)[1])
    assert bot.column("SELECT recipient FROM links") == ["+919000000001"]
    printed = bot.column("SELECT action FROM audit_trail WHERE action LIKE 'Printed%'")
    assert sorted(printed) == ["Printed a report", "Printed an upload", "Printed an upload"]


async def test_another_kvk_prints_nothing(bot, admin, other_admin):
    await filed(bot, admin)
    for path in ("reports/1/card.pdf", "uploads/1/cards.pdf", "uploads/1/print"):
        assert (await other_admin.get(f"/desk/{path}")).status_code == 404
    assert bot.count("link_codes") == 0
