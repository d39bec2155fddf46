import pytest

from tests.service.harness import PHONE, RICE


async def test_a_conversation_by_sms_ends_in_a_plan(bot, telegram):
    for line in ("hi", "தமிழ்", RICE):
        assert await bot.sms(line)
    assert bot.rows("SELECT channel, address, language FROM contacts") == [("sms", PHONE, "ta")]
    assert bot.count("advice") == 1
    assert "sendMessage" not in telegram.calls


async def test_a_repeated_id_returns_the_same_replies_and_changes_nothing(bot):
    first = await bot.sms("/start", id="a")
    second = await bot.sms("English", id=7)
    state = bot.state(PHONE)
    await bot.start()
    assert [await bot.sms("/start", id="a"), await bot.sms("English", id="7")] == [first, second]
    assert bot.state(PHONE) == state


async def test_an_id_belongs_to_its_sender(bot):
    other = "+919876500000"
    for sender in (PHONE, other):
        await bot.sms("/start", sender)
    assert await bot.sms("English", id="same") != await bot.sms("मराठी", other, id="same")


async def test_each_way_of_writing_a_number_is_one_contact(bot):
    for sender in ("9876543210", "09876543210", "919876543210", "+91 98765-43210", "९८७६५४३२१०"):
        assert await bot.sms("help", sender)
    assert bot.column("SELECT address FROM contacts") == [PHONE]


async def test_names_and_short_codes_get_no_reply(bot):
    for sender in ("AX-AIRTEL", "121", "VM-567678", "", "9" * 5000):
        assert await bot.sms("Recharge now", sender) == []
    assert bot.count("contacts") == 0


async def test_odd_texts_are_answered(bot):
    await bot.sms("English")
    for text in ("", " ", "\0", "🌾" * 4096, "'; DROP TABLE inbox; --"):
        assert await bot.sms(text)
    assert set(bot.column("SELECT error FROM inbox")) == {None}


async def test_bad_requests_are_refused_with_their_cause(bot):
    good = {"id": "1", "from": PHONE, "text": "hi"}
    assert (await bot.post("/webhooks/sms", json=good)).status == 401
    assert (await bot.post_sms("wrong", json=good)).status == 401
    assert "`text`" in await (await bot.post_sms(json={"id": "1", "from": PHONE})).text()
    for change in ({"id": ""}, {"id": None}, {"text": "a" * 4097}, {"text": "\ud800"}, {"from": [1]}):
        assert (await bot.post_sms(json=good | change)).status == 400
    for body in (b"", b"id=1", b'{"id":"\xff"}', b'{"x":' + b"[" * 100_000):
        assert (await bot.post_sms(data=body)).status == 400

    async def with_no_stated_length():
        for _ in range(5):
            yield b" " * 60_000

    assert (await bot.post_sms(data=with_no_stated_length())).status == 413
    assert bot.count("inbox") == 0


@pytest.mark.parametrize("secret", ["", "None"])
async def test_the_webhook_is_off_without_a_secret(harness, secret):
    bot = await harness.start(sms_secret=None)
    assert (await bot.post_sms(secret, json={"id": "1", "from": PHONE, "text": "hi"})).status == 404
