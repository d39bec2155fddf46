"""Walks the app's own routes, so that a new route is covered without a new test."""

import asyncio
import re

import pytest
from fastapi.routing import iter_route_contexts

OPEN = {"/desk/login", "/desk/language", "/desk/join/{token}"}


def routes(bot, prefix):
    found = [
        (method, route.path, re.sub(r"{.+?}", "1", route.path))
        for route in iter_route_contexts(bot.service.app.routes)
        if route.path.startswith(prefix)
        for method in route.methods or ()
    ]
    assert found
    return found


async def test_every_desk_route_sends_a_stranger_to_sign_in(bot, admin, stranger):
    key = await admin.secret("/desk/admin/keys", name="Lab")
    headers = {"X-CSRF-Token": await stranger.csrf(), "Authorization": f"Bearer {key}"}
    for method, pattern, path in routes(bot, "/desk"):
        if pattern not in OPEN:
            answer = await stranger.request(method, path, headers=headers, follow_redirects=False)
            assert answer.status_code == 303, path
            assert answer.headers["location"].startswith("/desk/login"), path


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer bhm_wrong"}])
async def test_every_api_route_needs_a_key_and_takes_no_cookie(bot, admin, headers):
    cookie = {"Cookie": f"desk_session={admin.cookies['desk_session']}"}
    for method, _, path in routes(bot, "/api"):
        assert (await admin.request(method, path, headers=headers | cookie)).status_code == 401, path


async def test_every_post_needs_its_own_csrf_token(bot, admin, other_admin):
    ours, theirs = await admin.csrf(), await other_admin.csrf()
    tries = [({}, {}), ({"csrf": theirs}, {}), ({"csrf": ours}, {"Sec-Fetch-Site": "cross-site"})]
    for method, _, path in routes(bot, "/desk"):
        for form, headers in tries if method != "GET" else ():
            answer = await admin.request(method, path, data=form, headers=headers)
            assert (answer.status_code, "out of date" in answer.text) == (403, True), path


async def test_admin_routes_refuse_staff(bot, admin, stranger):
    await stranger.join(await admin.secret("/desk/admin/staff", name="Clerk", username="clerk"))
    headers = {"X-CSRF-Token": await stranger.csrf()}
    for method, _, path in routes(bot, "/desk/admin"):
        answer = await stranger.request(method, path, headers=headers)
        assert (answer.status_code, "may not open" in answer.text) == (403, True), path


async def test_only_the_operator_lists_and_invites_kvks(other_admin):
    assert (await other_admin.get("/desk/admin/kvks")).status_code == 403
    assert (await other_admin.submit("/desk/admin/kvks")).status_code == 403


async def test_an_admin_reaches_nothing_of_another_kvk(bot, admin, other_admin):
    await admin.secret("/desk/admin/keys", name="Delta lab")
    for method, pattern, path in routes(bot, "/desk/admin"):
        if "{" in pattern:
            asked = other_admin.get(path) if method == "GET" else other_admin.submit(path, role="staff")
            assert (await asked).status_code == 404, path
        elif method == "GET":
            assert not re.search("First Admin|Delta lab", (await other_admin.get(path)).text), path
    assert (await admin.submit("/desk/admin/staff/2/reset")).status_code == 404


async def test_an_id_that_is_huge_or_no_number_is_not_found(bot, admin):
    headers = {"X-CSRF-Token": await admin.csrf()}
    for method, pattern, _ in routes(bot, "/desk"):
        for wrong in ("9" * 30, "x") if "{" in pattern else ():
            answer = await admin.request(method, re.sub(r"{.+?}", wrong, pattern), headers=headers)
            assert answer.status_code == 404, pattern


async def test_a_stranger_is_refused_before_their_upload_is_read(bot):
    for method, pattern, path in routes(bot, "/desk") + routes(bot, "/api"):
        if method == "POST" and pattern not in OPEN:
            reader, writer = await asyncio.open_connection(*bot.url.removeprefix("http://").split(":"))
            writer.write(f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\n".encode())
            writer.write(b"Content-Type: multipart/form-data; boundary=x\r\n\r\n")
            assert (await asyncio.wait_for(reader.readline(), 20)).split()[1] in (b"303", b"401"), path
            writer.close()


async def test_pages_load_nothing_from_elsewhere_and_are_not_kept(admin):
    for path in ("/desk/admin", "/desk/nowhere"):
        headers = (await admin.get(path)).headers
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["cache-control"] == "no-store"


async def test_staff_may_send_a_large_form_and_a_stranger_may_not(admin, stranger):
    large = {"file": ("lab.csv", b"ph,n\n" + b" " * 1_000_000)}
    assert (await admin.submit("/desk/uploads", files=large)).status_code == 200
    assert (await stranger.submit("/desk/login", files=large)).status_code == 413
