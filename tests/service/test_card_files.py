"""A card sent as a file: on Telegram, on /try and at the desk."""

import logging
import re

import pytest
import typst

from bot.cards import MAX_BYTES
from bot.store.card_files import MAX_IN_AN_HOUR, MAX_WAITING
from tests.desk.fixtures import admin, browser, page  # noqa: F401
from tests.service.fake_telegram import TOKEN
from tests.service.harness import until

CHAT = 1
FIELD = "rice thanjavur samba irrigated transplanted clay 2 acre"
READING = "I am reading your card. One moment."
ROWS = [
    ("pH", "7.35", ""),
    ("EC", "0.31", "dS/m"),
    ("Organic Carbon (OC)", "0.46", "%"),
    ("Available Nitrogen (N)", "213", "kg/ha"),
    ("Available Phosphorus (P)", "18.5", "kg/ha"),
    ("Available Potassium (K)", "304", "kg/ha"),
]


def card(file_format):
    cells = ", ".join(f'"{cell}"' for row in [("Parameter", "Test Value", "Unit"), *ROWS] for cell in row)
    source = f"#set page(width: auto, height: auto, margin: 1cm)\n#table(columns: 3, inset: 8pt, {cells})"
    return typst.compile(source.encode(), format=file_format, ppi=250)


@pytest.fixture
async def chat(bot):
    await bot.say(CHAT, "/start", "English")
    bot.telegram.sent[CHAT].clear()
    return bot


def document(telegram, content, **message):
    return telegram.message(CHAT, document=telegram.file(content, mime_type="application/pdf"), **message)


async def answered(bot):
    await until(lambda: not bot.column("SELECT id FROM card_files WHERE file_id IS NOT NULL"), 30)
    await bot.all_sent()
    return bot.telegram.texts(CHAT)


async def test_a_pdf_with_a_caption_is_confirmed_and_advised_on_once(chat, telegram):
    update = document(telegram, card("pdf"), caption=FIELD)
    assert [await chat.webhook(update) for _ in range(2)] == [200, 200]
    reading, check = await answered(chat)
    assert reading == READING and all(value in check for _, value, _ in ROWS)
    assert chat.count("advice") == 0 and len(telegram.downloads) == 1
    await chat.deliver(telegram.tap(CHAT, telegram.buttons(CHAT)[0]["callback_data"]), CHAT)
    assert chat.count("advice") == 1 and "general dose" not in telegram.texts(CHAT)[-1]


async def test_the_largest_photo_within_the_limit_is_read(chat, telegram):
    await chat.say(CHAT, FIELD)
    sizes = [
        telegram.file(b"small", width=90),
        telegram.file(card("png"), width=1280),
        telegram.file(b"", width=9000, file_size=MAX_BYTES + 1),
    ]
    await chat.webhook(telegram.message(CHAT, photo=sizes))
    assert "7.35" in (await answered(chat))[-1]
    assert telegram.downloads == [sizes[1]["file_id"]]


async def test_a_file_too_big_is_refused_whatever_it_claims(chat, telegram):
    for claimed, downloads in ((MAX_BYTES + 1, 0), (10, 1)):
        file = telegram.file(bytes(MAX_BYTES + 1), mime_type="image/png", file_size=claimed)
        await chat.webhook(telegram.message(CHAT, document=file))
        assert "too big" in (await answered(chat))[-1]
        assert len(telegram.downloads) == downloads


async def test_a_failed_download_is_answered_and_logs_no_token(chat, telegram, caplog):
    caplog.set_level(logging.INFO)
    await chat.webhook(document(telegram, None))
    assert "cannot read photos just now" in (await answered(chat))[-1]
    assert "Could not fetch a card" in caplog.text and TOKEN.partition(":")[2] not in caplog.text


async def test_an_album_gets_one_answer_from_its_fullest_page(chat, telegram):
    await chat.say(CHAT, FIELD)
    telegram.downloads_open.clear()
    for content in (b"cover", card("pdf"), *[b"back"] * 8):
        await chat.webhook(document(telegram, content, media_group_id="1"))
    telegram.downloads_open.set()
    _, reading, check = await answered(chat)
    assert reading == READING and "7.35" in check
    assert len(telegram.downloads) == MAX_WAITING


async def test_a_flood_is_refused_for_the_hour(chat, telegram):
    for _ in range(MAX_IN_AN_HOUR + 2):
        await chat.webhook(document(telegram, None))
        await answered(chat)
    assert len(telegram.downloads) == MAX_IN_AN_HOUR
    chat.clock.advance(minutes=61)
    assert (await chat.deliver(document(telegram, None), CHAT))[0] == READING


async def test_a_read_cut_short_is_taken_up_after_the_restart(chat, telegram, monkeypatch):
    monkeypatch.setattr("bot.service.SHUTDOWN_GRACE_S", 0)
    await chat.say(CHAT, FIELD)
    telegram.downloads_open.clear()
    assert await chat.deliver(document(telegram, card("pdf")), CHAT) == [READING]
    await chat.start()
    telegram.downloads_open.set()
    await chat.time_passes(minutes=1)
    assert "7.35" in (await answered(chat))[-1]


async def test_a_card_is_dropped_if_the_data_is_deleted_meanwhile(chat, telegram):
    telegram.downloads_open.clear()
    await chat.webhook(document(telegram, card("pdf")))
    await until(lambda: telegram.downloads)
    await chat.say(CHAT, "delete my data", "yes")
    telegram.downloads_open.set()
    await chat.stop()
    assert "7.35" not in chat.state(CHAT) and chat.count("card_files") == 0


async def test_other_attachments_are_told_what_we_can_read(chat, telegram):
    for kind in ("voice", "audio", "video_note", "sticker", "document"):
        (reply,) = await chat.deliver(telegram.message(CHAT, **{kind: telegram.file(b"x")}), CHAT)
        assert ("photo or PDF" if kind in ("sticker", "document") else "voice notes") in reply
    assert not telegram.downloads


async def test_try_takes_a_card(bot, page):  # noqa: F811
    await page.goto(f"/try?token={bot.service.try_token}")
    for text in ("English", FIELD):
        await page.fill("#chat textarea", text)
        await page.press("#chat textarea", "Enter")
    async with page.expect_file_chooser() as chooser:
        await page.click("#attach")
    padded = card("pdf") + b"\n" * 400_000  # past the limit for a message
    await (await chooser.value).set_files(
        {"name": "card.pdf", "mimeType": "application/pdf", "buffer": padded}
    )
    await page.get_by_text("7.35").wait_for()
    assert (await bot.post("/try/card?visitor=a&id=1", data=b"x")).status == 401


def boxes(page_text):
    typed = re.findall(r'<input type="text" name="(\w+)" value="([^"]+)"', page_text)
    chosen = re.findall(r'<select name="(\w+)"(?:(?!</select>).)*?value="(\w*)" selected', page_text, re.S)
    return {name: value for name, value in typed + chosen if value}


async def test_a_file_fills_the_walk_in_form_and_saves_nothing(bot, admin):  # noqa: F811
    filled = await admin.submit("/desk/walk-in/card", files={"file": ("card.pdf", card("pdf"))})
    values = dict(zip(("ph", "ec", "oc", "n", "p", "k"), (value for _, value, _ in ROWS), strict=True))
    assert boxes(filled.text) == values | {"npk_unit": "kg_ha"}
    for unread in ({"files": {"file": ("card.jpg", b"no picture")}}, {"pasted": "hello"}):
        assert (await admin.submit("/desk/walk-in/card", **unread)).status_code == 422
    assert bot.count("uploads") == 0


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (
            "N 90 kg/acre P2O5 20 kg/acre K2O 100 kg/acre",
            {"n": "90", "p": "20", "k": "100", "npk_unit": "kg_acre", "oxides": "yes"},
        ),
        ("N 90 P 8 K 100", {"n": "90", "p": "8", "k": "100"}),
        (
            "N 250 kg/ha P 9 ppm OC 4.6 g/kg",
            {"n": "250", "p": "9 ppm", "oc": "4.6 g/kg", "npk_unit": "kg_ha"},
        ),
    ],
)
async def test_pasted_values_keep_their_units(admin, pasted, expected):  # noqa: F811
    assert boxes((await admin.submit("/desk/walk-in/card", pasted=pasted)).text) == expected
    assert (await admin.submit("/desk/walk-in", district="thanjavur", **expected)).status_code == 200
