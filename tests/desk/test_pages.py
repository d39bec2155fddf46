"""The working pages, as an officer uses them."""

import html
import io
import re

import openpyxl
import pytest

from bot.desk.app import first_admin_path
from bot.desk.pages import ROUTERS
from tests.desk.fixtures import PASSWORD
from tests.service.conftest import gateway  # noqa: F401
from tests.service.harness import until
from tests.training.workshop import train

SHEET = """sample_id,name,phone,village,district,crop,area_acre,water,language,ph,ec,n,p,k
S1,<b>Kavi</b>,9000000001,=1+1,Thanjavur,rice,2,irrigated,en,7.2,0.3,210,18,300
S2,=1+1,9000000002,<b>Ur</b>,Thanjavur,,,,en,78,0.3,220,12,280
"""
REPORT = "/desk/farmers/reports/1"


@pytest.fixture
async def bot(harness, gateway):  # noqa: F811
    return await harness.start(**gateway.settings)


async def upload(visitor, sheet=SHEET, name="<b>lab.csv"):
    page = await visitor.submit("/desk/uploads", files={"file": (name, sheet)})
    while "<progress" in page.text:
        page = await visitor.get(page.url)
    return page


@pytest.fixture
async def sent(admin, gateway):  # noqa: F811
    """The texts that the first row's phone has got."""
    await upload(admin)
    await admin.submit("/desk/uploads/1/confirm")
    await until(lambda: gateway.sent["+919000000001"])
    return gateway.sent["+919000000001"]


def cells(response):
    return [cell for row in openpyxl.load_workbook(io.BytesIO(response.content)).active for cell in row]


def trail(bot):
    return bot.column("SELECT action FROM audit_trail")


async def test_from_first_run_to_a_farmers_plan(bot, page, telegram, gateway):  # noqa: F811
    await bot.say(7, "English")
    await bot.deliver(telegram.contact(7, "+919000000001", 7), 7)

    await page.goto(first_admin_path(bot.service))
    account = {"kvk_name": "KVK Delta", "name": "Admin", "username": "first"}
    for name, value in (account | {"password": PASSWORD, "again": PASSWORD}).items():
        await page.fill(f"[name={name}]", value)
    await page.locator("[value=thanjavur]").dispatch_event("click")
    await page.press("[name=again]", "Enter")
    await page.set_input_files("[name=file]", {"name": "a.csv", "mimeType": "", "buffer": SHEET.encode()})
    await page.click("text=Upload and check")
    await page.locator("#refused").get_by_label("ph").fill("7.8")
    await page.get_by_role("button", name="Mend").click()
    await page.wait_for_selector("text=Row 3 is mended.")
    previewed = await page.locator(".message").all_text_contents()
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not bot.count("reports")

    await page.click("text=Confirm and send")
    await until(lambda: gateway.sent["+919000000002"] and "KVK Delta" in telegram.texts(7)[-1])
    assert [telegram.texts(7)[-1], *gateway.sent["+919000000002"]] == previewed
    for answer in ("rice 2 acre irrigated", *"111111"):
        replies = await bot.sms(answer, "+919000000002")
        assert "district" not in replies[0]
        if "\n1) " not in replies[0] or "in kg" in replies[0]:
            break
    assert "Apply, in kg:" in replies[0] and "urea" in replies[0].lower()
    assert "Confirmed an upload" in trail(bot)


async def test_another_kvk_gets_nothing(bot, admin, other_admin, sent):
    await bot.sms("rice thanjavur irrigated 2 acre", "+919000000001")
    await train(bot, admin, "rice")
    form = {"choice": "new", "n": "90", "p2o5": "30", "k2o": "30", "reason": "mine"}
    for route in (route for router in ROUTERS for route in router.routes):
        path = re.sub(r"\{\w+\}", "1", route.path.replace("{table_index}", "0"))
        if "GET" in route.methods:
            assert (await admin.get(path)).status_code == 200, path
            response = await other_admin.get(path)
        else:
            response = await other_admin.submit(path, **form)
        if path != route.path:
            assert response.status_code == 404, path
        seen = (
            str([cell.value for cell in cells(response)]) if response.content[:2] == b"PK" else response.text
        )
        assert not re.search(r"Kavi|9000000001|=1\+1|lab\.csv", seen), path
    for path in ("/desk/villages", "/desk/villages.xlsx", "/desk/advice.xlsx"):
        assert (await other_admin.get(path, params={"upload": 1})).status_code == 404
    assert "Kavi" not in (await other_admin.get("/desk/farmers?q=9000000001")).text


async def test_names_stay_text(admin, sent):
    pages = ("", "/uploads/1", "/uploads/1/rows/2", "/uploads/1/delivery", "/farmers")
    for path in (*(f"/desk{each}" for each in pages), REPORT, f"{REPORT}/farmer", f"{REPORT}/correct"):
        text = (await admin.get(path)).text
        assert "&lt;b&gt;" in text and not re.search("<b>(Kavi|Ur|lab)", text), path
    for path in ("advice", "villages", "uploads/1/refused"):
        found = cells(await admin.get(f"/desk/{path}.xlsx"))
        assert [cell.data_type for cell in found if cell.value == "=1+1"] == ["s"], path


async def test_the_reasoning_marks_what_lags(admin, sent):
    text = (await admin.get(REPORT)).text
    (lagging,) = re.findall(r'<tr class="lagging">.*?</tr>', text, re.S)
    assert all(part in lagging for part in ("Nitrogen", "210 kg/ha", "≥ 280 kg/ha", "✗ S2"))
    assert all(part in text for part in ("× 125%", "rule that fired", "Neighbours", "TNAU"))


async def test_a_correction_and_an_override_reach_the_farmer(bot, admin, sent):
    refused = await admin.submit(f"{REPORT}/correct", ph="78", name="Kept")
    assert "cannot be 78" in refused.text and 'value="Kept"' in refused.text
    await admin.submit(f"{REPORT}/correct", n="600", p="18")
    await bot.later(seconds=60)
    await until(lambda: len(sent) == 2)
    for dose, reason in (("900", "Trial"), ("nan", "Trial"), ("x", "Trial"), ("90", "")):
        refused = await admin.submit(f"{REPORT}/override", n=dose, p2o5="30", k2o="30", reason=reason)
        assert refused.status_code == 422
    page = await admin.submit(f"{REPORT}/override", n="90", p2o5="30", k2o="30", reason="After dhaincha")
    assert "After dhaincha" in page.text and "An officer set this dose" in page.text
    assert "data:image/svg+xml" in (await admin.submit(f"{REPORT}/link")).text
    assert trail(bot)[-3:] == ["Corrected a report", "Overrode a dose", "Made a farmer's link"]


async def test_a_walk_in_keeps_the_cards_units(bot, admin):
    form = {"district": "solapur", "crop": "sorghum", "area_acre": "60", "area_unit": "guntha"}
    form |= {"n": "100", "p": "10", "npk_unit": "kg_acre", "oxides": "yes"}
    assert "cannot be 78" in (await admin.submit("/desk/walk-in", ph="78", **form)).text
    assert "Confirm and send" in (await admin.submit("/desk/walk-in", **form)).text
    field = (await bot.service.reports.preview.row(1, 1, 1)).sample.field
    expected = (1.5, 247.1, 24.71 / 2.291)
    assert (field.area_acre, field.card.n_kg_ha, field.card.p_kg_ha) == pytest.approx(expected, 0.01)


@pytest.mark.parametrize(
    ("area", "n", "expected"),
    [("1½", "100.", (3.707, 247.1)), ("1.5", "100 (low)", (3.707, 247.1)), ("2 acre", "200 kg/ha", (2, 200))],
)
async def test_a_walk_ins_unit_holds_unless_the_box_names_its_own(bot, admin, area, n, expected):
    form = {"district": "solapur", "area_unit": "hectare", "npk_unit": "kg_acre", "p": "NA", "k": "BDL"}
    await admin.submit("/desk/walk-in", area_acre=area, n=n, **form)
    field = (await bot.service.reports.preview.row(1, 1, 1)).sample.field
    assert (field.area_acre, field.card.n_kg_ha) == pytest.approx(expected, 0.001)


async def test_a_doubtful_unit_and_a_missing_district_are_asked(admin):
    sheet = "ph,n\n" + "".join(f"7.{n},{80 + n}\n" for n in range(8))
    assert 'value="unit:n:kg_acre"' in (await upload(admin, sheet)).text
    page = await admin.submit("/desk/uploads/1/columns/0", **{"answer-1": "unit:n:kg_acre"})
    assert "Missing in the sheet: District, Crop" in page.text and "n: kg/acre" in page.text
    page = await admin.submit("/desk/uploads/1/fill", district="solapur", crop="sorghum")
    assert "Missing in the sheet" not in page.text and "Confirm and send" in page.text


async def test_every_row_is_reached_by_paging(admin):
    await upload(admin, "sample_id,ph,ec\n" + "".join(f"R{n},7.{n},0.3\n" for n in range(60)))
    seen, following = [], ["/desk/uploads/1?only=send"]
    while following:
        text = (await admin.get(html.unescape(following[0]))).text
        seen += re.findall(r"<b>R(\d+)</b>", text)
        following = re.findall(r'rel="next" href="(.+?)"', text)
    assert seen == [str(n) for n in range(60)]


async def test_the_sample_sheet_and_the_refused_rows_can_be_uploaded(admin):
    page = await upload(admin, (await admin.get("/desk/sample.xlsx")).content, "sample.xlsx")
    assert page.text.count('class="message"') == 2
    await upload(admin)
    page = await upload(admin, (await admin.get("/desk/uploads/2/refused.xlsx")).content, "again.xlsx")
    assert "cannot be 78" in page.text


async def mended_offline(bot, admin):
    """The fields of the first upload's refused rows, downloaded, mended and uploaded again."""
    workbook = openpyxl.load_workbook(io.BytesIO((await admin.get("/desk/uploads/1/refused.xlsx")).content))
    for cell in (cell for row in workbook.active for cell in row if cell.value == "78"):
        cell.value = "7.8"
    workbook.save(file := io.BytesIO())
    await upload(admin, file.getvalue(), "again.xlsx")
    return [row.sample.field for row in (await bot.service.reports.preview.rows(1, 2)).items]


@pytest.mark.parametrize(
    ("title", "answers"),
    [
        ("", ["unit:n:kg_acre", "unit:p:kg_acre"]),
        ("Available nutrients (kg/acre)\n", []),
    ],
    ids=["answered", "in a title"],
)
async def test_refused_rows_keep_the_units_that_they_were_read_in(bot, admin, title, answers):
    await upload(admin, title + "pH,N,P,Plot size,Zn,X1\n78,150,20,2,9,0.4\n")
    answers = [
        *answers,
        "unit:p:P2O5",
        "name:#4:area_acre",
        "unit:area_acre:hectare",
        "name:#5:ignore",
        "name:#6:b",
    ]
    await admin.submit("/desk/uploads/1/columns/0", **{f"answer-{each}": each for each in answers})
    (field,) = await mended_offline(bot, admin)
    expected = {"ph": 7.8, "n": 370.7, "p": 49.42 / 2.291, "b": 0.4}
    assert field.card.measured() == pytest.approx(expected, 0.001)
    assert field.area_acre == pytest.approx(4.942, 0.001)


async def test_a_row_with_a_stray_comma_does_not_come_back_shifted(bot, admin):
    await upload(admin, "ph,ec,oc\n7,2,0.3,0.5\n78,0.3,0.5\n")
    assert "7, 2, 0.3, 0.5" in str(
        [each.value for each in cells(await admin.get("/desk/uploads/1/refused.xlsx"))]
    )
    assert [field.card.measured() for field in await mended_offline(bot, admin)] == [
        {"ph": 7.8, "ec": 0.3, "oc": 0.5}
    ]


async def test_refused_records_keep_each_value_under_its_name(bot, admin):
    records = [{"ph": 78, "n": 200, "k": 300}, {"ph": 78, "k": 400, "n": 250, "p": 18}]
    await bot.service.reports.uploads.create(1, "API", records)
    await bot.service.reports.uploads.settled(1, 1, 30)
    cards = [field.card.measured() for field in await mended_offline(bot, admin)]
    assert cards == [record | {"ph": 7.8} for record in records]


async def test_a_changed_row_waits_for_a_choice(admin, sent):
    page = await upload(admin, SHEET.replace("210", "600"))
    assert "210 → <b>600</b>" in page.text and "Confirm and send" not in page.text
    assert "Confirm and send" in (await admin.submit("/desk/uploads/2/choose", choice="correction")).text
    assert "Nothing was sent" in (await admin.submit("/desk/uploads/2/discard")).text


async def test_a_sheet_sent_before_is_asked_again_for_what_it_lacks(admin, sent):
    page = await upload(admin, SHEET.replace("Thanjavur", ""))
    assert "Missing in the sheet: District" in page.text and "Thanjavur → <b>-</b>" in page.text
    assert "Repeats" in (await admin.submit("/desk/uploads/2/fill", district="thanjavur")).text


async def test_a_mended_row_says_what_it_still_needs(admin, sent):
    await admin.submit("/desk/uploads/1/rows/2", **{"cell-9": "7.8"})
    assert "will ask the farmer for: Crop, Area" in (await admin.get("/desk/uploads/1")).text
    assert "are not confirmed" in (await admin.get("/desk/uploads/1/delivery")).text


async def test_answered_units_stay_in_sight(admin):
    await upload(admin, "ph,p\n78,20\n")
    await admin.submit("/desk/uploads/1/columns/0", answer="unit:p:kg_acre", answer2="unit:p:P2O5")
    assert "p, P2O5 kg/acre" in (await admin.get("/desk/uploads/1/rows/1")).text
    assert re.search('notice warn".*Your earlier answers', (await upload(admin, "ph,p\n7,20\n")).text)
    unlike = (await upload(admin, "ph,p\n7,50\n")).text
    assert "What is the unit of “p”?" in unlike and 'value="unit:p:P2O5"' in unlike


async def test_a_unit_on_a_column_that_takes_none_is_asked_about(admin):
    page = await upload(admin, "pH (kg/ha),n\n7,210\n")
    assert "names a unit that a soil card does not use" in page.text


async def test_a_waiting_message_is_cancelled_and_queued_again(bot, admin):
    bot.clock.advance(hours=-4)  # before 08:00
    await upload(admin)
    await admin.submit("/desk/uploads/1/confirm")
    assert "Messages cancelled: 1" in (await admin.submit("/desk/uploads/1/cancel")).text
    assert "Messages queued again: 1" in (await admin.submit(f"{REPORT}/retry")).text
    assert "Messages cancelled: 1" in (await admin.submit(f"{REPORT}/cancel")).text
    assert trail(bot)[-2:] == ["Cancelled an upload's messages", "Cancelled a report"]
