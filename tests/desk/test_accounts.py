import asyncio
import re

import pytest

from bot.desk.app import first_admin_path
from bot.desk.recover import reset_password
from tests.desk.fixtures import PASSWORD, Visitor

NEW_PASSWORD = "மழை வரும் நாள் 42"
FOUNDER = {"kvk_name": "KVK", "name": "Admin", "username": "founder"}


@pytest.fixture
async def clerk(bot, admin):
    """Staff member 2."""
    async with Visitor(bot.url) as visitor:
        await visitor.join(await admin.secret("/desk/admin/staff", name="Clerk", username="clerk"))
        assert await visitor.is_signed_in()
        yield visitor


async def test_only_one_first_admin_comes_of_the_printed_links(bot, stranger):
    links = [first_admin_path(bot.service) for _ in range(2)]
    await stranger.csrf()
    await asyncio.gather(
        *(stranger.join(link, **FOUNDER | {"username": f"one{at}"}) for at, link in enumerate(links * 2))
    )
    assert (bot.count("staff"), bot.count("kvks")) == (1, 1)
    assert [(await stranger.get(link)).status_code for link in links] == [404, 404]
    assert first_admin_path(bot.service) is None


async def test_a_faulty_form_says_why_and_keeps_the_link(bot, admin, stranger):
    link = await admin.secret("/desk/admin/kvks")
    for fault, said in [
        ({"password": "short"}, "at least 10"),
        ({"password": "1234567890"}, "too easy"),
        ({"username": " FIRST "}, "is taken"),
        ({"username": "a b"}, "without spaces"),
        ({"kvk_name": "\0"}, "Give a name"),
        ({"districts": ["thanjavur"]}, "no other KVK"),
    ]:
        answer = await stranger.join(link, **FOUNDER | fault)
        assert (answer.status_code, said in answer.text) == (422, True)
    await stranger.join(link, **FOUNDER | {"username": "முருகன்"})
    assert await stranger.is_signed_in()


async def test_links_and_sessions_expire(bot, admin, stranger):
    link = await admin.secret("/desk/admin/staff", name="Clerk", username="clerk")
    bot.clock.advance(hours=12)
    assert not await admin.is_signed_in()
    assert (await stranger.get(link)).status_code == 200
    bot.clock.advance(hours=36)
    assert (await stranger.join(link)).status_code == 404


async def test_no_secret_is_stored(bot, admin):
    link = await admin.secret("/desk/admin/kvks")
    key = await admin.secret("/desk/admin/keys", name="Lab")
    stored = str(bot.everything()).encode()
    assert b"$argon2id$" in stored
    for secret in (PASSWORD, key, link.split("/")[-1], admin.cookies["desk_session"]):
        assert secret.encode() not in stored


async def test_signing_in_renews_the_cookie_and_signing_out_ends_it(admin, stranger):
    await stranger.csrf()
    before = stranger.cookies["desk_session"]
    answer = await stranger.sign_in("First", back="/desk/admin/keys")
    token = stranger.cookies["desk_session"]
    assert (answer.url.path, token != before) == ("/desk/admin/keys", True)
    assert "HttpOnly" in answer.history[0].headers["set-cookie"]
    await stranger.submit("/desk/logout")
    answer = await stranger.get("/desk/password", headers={"Cookie": f"desk_session={token}"})
    assert answer.history[0].headers["location"].startswith("/desk/login")


async def test_the_way_back_stays_on_the_desk(admin):
    for back in ("//elsewhere.example", "https://elsewhere.example/desk", "/desktop"):
        answer = await admin.get("/desk/login", params={"back": back}, follow_redirects=False)
        assert answer.headers["location"] == "/desk"


async def test_throttling_is_the_same_for_any_name_and_outlasts_a_restart(bot, admin, stranger):
    await stranger.csrf()
    for name in ("first", "nobody"):
        answers = await asyncio.gather(*(stranger.sign_in(name, "wrong") for _ in range(7)))
        assert sorted(answer.status_code for answer in answers) == [401] * 5 + [429] * 2
    await bot.start()
    stranger.base_url = bot.url
    assert (await stranger.sign_in("first")).status_code == 429
    bot.clock.advance(minutes=15)
    await stranger.sign_in("first")
    assert await stranger.is_signed_in()


async def test_a_new_password_signs_out_the_other_devices(admin, stranger):
    await stranger.sign_in("first")
    assert (await admin.join("/desk/password", NEW_PASSWORD, current="wrong")).status_code == 422
    await admin.join("/desk/password", NEW_PASSWORD, current=PASSWORD)
    assert (await admin.is_signed_in(), await stranger.is_signed_in()) == (True, False)
    assert (await stranger.sign_in("first")).status_code == 401
    await stranger.sign_in("first", NEW_PASSWORD)
    assert await stranger.is_signed_in()


async def test_a_reset_ends_the_old_password_and_its_link_works_once(admin, clerk):
    link = await admin.secret("/desk/admin/staff/2/reset")
    assert not await clerk.is_signed_in()
    assert (await clerk.sign_in("clerk")).status_code == 401
    await clerk.join(link, NEW_PASSWORD)
    assert await clerk.is_signed_in()
    assert (await clerk.join(link)).status_code == 404


async def test_disabling_an_admin_ends_their_session_links_and_keys(bot, admin, clerk):
    await admin.submit("/desk/admin/staff/2/role", role="admin")
    link = await clerk.secret("/desk/admin/staff", name="Friend", username="friend")
    key = {"Authorization": "Bearer " + await clerk.secret("/desk/admin/keys", name="Lab")}
    await admin.submit("/desk/admin/staff/2/disable")
    assert not await clerk.is_signed_in()
    assert (await clerk.sign_in("clerk")).status_code == 401
    assert (await clerk.get(link)).status_code == 404
    assert (await clerk.post("/api/v1/advice", json={}, headers=key)).status_code == 401
    await admin.submit("/desk/admin/staff/2/enable")
    await clerk.sign_in("clerk")
    assert await clerk.is_signed_in()


async def test_no_admin_changes_the_operator_or_themselves(admin, clerk):
    await admin.submit("/desk/admin/staff/2/role", role="admin")
    for target in ("1/reset", "1/disable", "1/role", "2/disable", "2/role"):
        assert (await clerk.submit(f"/desk/admin/staff/{target}", role="staff")).status_code == 403


async def test_a_locked_out_operator_gets_a_link_on_the_server(bot, admin, stranger, monkeypatch, capsys):
    monkeypatch.setenv("BHUMITRA_DATABASE_URL", bot.settings["database_url"])
    monkeypatch.setattr("bot.desk.recover.system_clock", bot.clock)
    await asyncio.to_thread(reset_password, "")
    await stranger.join(re.findall(r"/desk/join/\S+", capsys.readouterr().out)[-1], NEW_PASSWORD)
    assert (await stranger.is_signed_in(), await admin.is_signed_in()) == (True, False)


async def test_the_audit_trail_is_in_the_readers_language_and_names_stay_text(admin):
    await admin.submit("/desk/admin/kvk", kvk_name="<b>{x}</b>", districts=["thanjavur", "ariyalur"])
    page = (await admin.submit("/desk/language", language="mr", back="/desk/admin/audit")).text
    assert "KVK चा तपशील बदलला</b> &lt;b&gt;{x}&lt;/b&gt;, ariyalur, thanjavur" in page
    assert "<b>{x}" not in page


async def test_first_run_and_the_admin_pages_fit_a_phone_in_tamil(bot, page):
    await page.goto(first_admin_path(bot.service))
    await page.get_by_role("button", name="தமிழ்").click()
    await page.get_by_text("தமிழ்நாடு").click()
    await page.get_by_label("தஞ்சாவூர்").check()
    for name, value in (FOUNDER | {"password": PASSWORD, "again": PASSWORD}).items():
        await page.fill(f"[name={name}]", value)
    await page.get_by_role("button", name="சேமித்து உள்நுழை").click()
    await page.wait_for_url("**/desk")
    assert bot.column("SELECT district FROM kvk_districts") == ["thanjavur"]
    for path in ("admin", "admin/kvk", "admin/keys", "admin/audit", "admin/kvks", "password"):
        assert (await page.goto(f"/desk/{path}")).ok
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert await page.get_attribute("html", "lang") == "ta"
