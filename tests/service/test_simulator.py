import pytest
from playwright.async_api import async_playwright, expect

from bot.wording.sms import parts
from tests.service.harness import RICE, SMS_SECRET


@pytest.fixture
async def page(bot, program):
    chromium = program("chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(viewport={"width": 1280, "height": 860})
        problems, requests = [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(f"{bot.url}/try?token={bot.service.try_token}")
        yield page
        await browser.close()
    assert not problems
    assert all(url.startswith(bot.url) for url in requests)


async def answered(phone):
    await expect(phone.locator(".log")).to_have_attribute("aria-busy", "false")


async def write(phone, text):
    await phone.locator("textarea").fill(text)
    await phone.locator("textarea").press("Enter")
    await answered(phone)


async def test_both_phones_reach_a_plan_in_tamil(bot, page):
    chat, sms = page.locator("#chat"), page.locator("#sms")
    tamil = chat.get_by_role("button", name="தமிழ்").first
    await tamil.click()
    await answered(chat)
    await tamil.click()
    await expect(chat.locator(".toast")).not_to_be_empty()
    await write(chat, RICE)

    await sms.get_by_role("button", name="1", exact=True).click()
    await sms.get_by_role("button", name="Send").click()
    await answered(sms)
    await page.get_by_role("button", name=RICE).click()
    await sms.get_by_role("button", name="Send").click()
    await answered(sms)

    counts = [parts(text) for text in await sms.locator(".in p").all_text_contents()]
    assert [int(text.split()[0]) for text in await sms.locator(".parts").all_text_contents()] == counts
    await expect(sms.locator("output")).to_have_text(str(sum(counts)))
    assert set(bot.rows("SELECT channel, language FROM contacts")) == {("try_chat", "ta"), ("try_sms", "ta")}
    assert bot.count("advice") == 2


async def test_a_narrow_screen_shows_one_phone_and_markup_stays_text(page):
    await page.set_viewport_size({"width": 340, "height": 700})
    chat, sms = page.locator("#chat"), page.locator("#sms")
    await expect(sms).to_be_hidden()
    markup = "<img src=x><b>" + "x" * 200
    await write(chat, markup)
    await expect(chat.locator(".out").last).to_have_text(markup)
    await page.get_by_role("button", name="Feature phone").click()
    await expect(chat).to_be_hidden()
    await expect(sms.locator(".in").first).to_be_visible()
    assert await page.evaluate("document.documentElement.scrollWidth") <= 340


async def test_only_the_current_link_opens_it(bot):
    old_token = bot.service.try_token
    await bot.start()
    for token in ("", "தமிழ்", old_token, SMS_SECRET):
        async with bot.http.get(f"{bot.url}/try", params={"token": token}) as response:
            assert response.status == 403
        body = {"visitor": "a", "id": "1", "medium": "sms", "text": "hi"}
        assert (
            await bot.post("/try/messages", {"Authorization": f"Bearer {token}"}, json=body)
        ).status == 401


async def test_a_visitor_cannot_speak_as_a_real_farmer(bot, telegram):
    await bot.say(5, "/start")
    sent = list(telegram.sent[5])
    body = {"visitor": "5", "id": "1", "medium": "chat", "text": "English"}
    await bot.post("/try/messages", {"Authorization": f"Bearer {bot.service.try_token}"}, json=body)
    assert bot.rows("SELECT language FROM contacts WHERE channel = 'telegram'") == [(None,)]
    assert bot.count("contacts") == 2 and telegram.sent[5] == sent
