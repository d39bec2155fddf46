"""People at the desk of the running service, over real HTTP and in a real browser."""

import html
import re

import httpx
import pytest
from playwright.async_api import async_playwright

from bot.desk.app import first_admin_path

PASSWORD = "monsoon over the delta"


class Visitor(httpx.AsyncClient):
    """Keeps cookies and follows redirects, as a browser does."""

    def __init__(self, url):
        super().__init__(base_url=url, follow_redirects=True, trust_env=False, timeout=30)

    async def csrf(self):
        page = await self.get("/desk/login", params={"back": "/desk/password"})
        return re.search(r'name="csrf" value="(\w+)"', page.text)[1]

    async def submit(self, path, /, files=None, **fields):
        """Posts a form with its CSRF token."""
        return await self.post(path, data={"csrf": await self.csrf(), **fields}, files=files)

    async def join(self, link, password=PASSWORD, **fields):
        return await self.submit(link, password=password, again=password, **fields)

    async def sign_in(self, username, password=PASSWORD, **fields):
        return await self.submit("/desk/login", username=username, password=password, **fields)

    async def is_signed_in(self):
        return (await self.get("/desk/password", follow_redirects=False)).status_code == 200

    async def secret(self, path, /, **fields):
        """The link or the key that a form shows once. A link comes without its host."""
        page = await self.submit(path, **fields)
        shown = html.unescape(re.search(r'class="secret">(.+?)<', page.text)[1])
        return re.sub(r"^https?://[^/]+", "", shown)


@pytest.fixture
async def stranger(bot):
    async with Visitor(bot.url) as visitor:
        yield visitor


@pytest.fixture
async def admin(bot):
    """The operator, signed in: admin of KVK 1, in Thanjavur."""
    async with Visitor(bot.url) as visitor:
        kvk = {"kvk_name": "KVK Thanjavur", "districts": ["thanjavur"]}
        await visitor.join(first_admin_path(bot.service), name="First Admin", username="first", **kvk)
        assert await visitor.is_signed_in()
        yield visitor


@pytest.fixture
async def other_admin(bot, admin):
    """The admin of KVK 2, in Solapur, signed in."""
    async with Visitor(bot.url) as visitor:
        kvk = {"kvk_name": "KVK Solapur", "districts": ["solapur"]}
        await visitor.join(
            await admin.secret("/desk/admin/kvks"), name="Other Admin", username="other", **kvk
        )
        assert await visitor.is_signed_in()
        yield visitor


@pytest.fixture
async def browser(program):
    path = program("chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path)
        yield browser
        await browser.close()


@pytest.fixture
async def page(bot, browser):
    """A phone's browser, signed out. A script's error or a breach of the page's policy fails the test."""
    page = await browser.new_page(base_url=bot.url, viewport={"width": 360, "height": 740})
    page.set_default_timeout(20_000)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    assert not faults
