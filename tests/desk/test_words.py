"""From a message that was not understood, through the desk, to a plan."""

from bot.store import local_words
from bot.store.unheard import MAX_KEPT
from tests.service.harness import RICE

PAGE = "/desk/questions/words"
HELLO = ("/start", "English")
TOWN, CROP = "Vadakkupatti", "sonerigavat"


async def test_local_words_lead_to_the_same_plan_until_removed(bot, admin):
    await bot.say(1, *HELLO, TOWN)
    assert TOWN in (await admin.get(PAGE)).text
    assert (await admin.submit(PAGE, word=TOWN, meaning="district:thanjavur")).status_code == 200
    assert (await admin.submit(PAGE, word=CROP, meaning="crop:rice")).status_code == 200
    assert bot.count("unheard") == 0
    plan = await bot.say(1, RICE.replace("thanjavur", TOWN).replace("rice", CROP))
    assert plan == await bot.say(2, *HELLO, RICE)
    assert bot.count("advice") == 2
    await admin.submit(PAGE + "/1/remove")
    await bot.say(3, *HELLO, TOWN)
    assert bot.column("SELECT text FROM unheard") == [TOWN]
    assert bot.column("SELECT subject FROM audit_trail WHERE action LIKE '%local word'") == [
        "vadakkupatti = thanjavur",
        "sonerigavat = rice",
        "vadakkupatti",
    ]


async def test_a_word_that_could_mislead_is_refused(bot, admin, other_admin):
    await admin.submit(PAGE, word=CROP, meaning="crop:rice")
    taken = (CROP.upper(), "cotton", "sweet corn", "stop it", "yes", "நெல்லுக்கு", "new solapur")
    for word in (*taken, "zq", "...", "co 51", "वाण५", "aaa bbb ccc ddd", "z" * 61):
        assert (await other_admin.submit(PAGE, word=word, meaning="crop:cotton")).status_code == 422, word
    for meaning in ("district:thanjavur", "crop:kiwi", "command:stop", ""):
        assert (await other_admin.submit(PAGE, word=TOWN, meaning=meaning)).status_code == 422
    assert CROP not in (await other_admin.submit(PAGE + "/1/remove")).text
    assert bot.column("SELECT spelling FROM local_words") == [CROP]


async def test_each_kvk_sees_its_own_commonest_first(bot, admin, other_admin):
    await bot.say(1, *HELLO, "solapur", "qwerty", "<xmp>zxcv", "<xmp>zxcv", "<xmp>zxcv")
    await bot.say(2, *HELLO, "unclaimedword", "solapur", "Qwerty", "lastword")
    theirs, operators = (await other_admin.get(PAGE)).text, (await admin.get(PAGE)).text
    assert theirs.index("werty") < theirs.index("lastword") < theirs.index("&lt;xmp&gt;zxcv")
    assert "unclaimedword" in operators and "unclaimedword" not in theirs and "werty" not in operators


async def test_little_is_kept_and_it_can_be_deleted(bot):
    await bot.say(1, *HELLO, *["qwerty"] * (MAX_KEPT + 2), "qwerty 98765 43210 zxcv ९८७६५४")
    kept = bot.column("SELECT text FROM unheard ORDER BY id")
    assert len(kept) == MAX_KEPT and kept[-1] == "qwerty ••• zxcv •••"
    await bot.say(1, "delete my data", "yes")
    for number, text in enumerate((*HELLO, "qwerty")):
        body = {"visitor": "a", "id": str(number), "medium": "chat", "text": text}
        headers = {"Authorization": f"Bearer {bot.service.try_token}"}
        assert (await bot.post("/try/messages", headers, json=body)).status == 200
    assert bot.count("unheard") == 0


async def test_another_servers_word_is_seen_once_ours_are_stale(bot, admin, monkeypatch):
    now_s = 1000.0
    monkeypatch.setattr(local_words, "monotonic", lambda: now_s)
    await bot.say(1, *HELLO)
    bot.rows("INSERT INTO local_words VALUES (1, 1, ?, 'crop', 'rice')", CROP)
    await bot.say(1, CROP)
    assert "rice" not in bot.state(1)
    now_s += local_words.FRESH_FOR_S
    await bot.say(1, CROP)
    assert "rice" in bot.state(1)
