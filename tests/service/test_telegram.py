import asyncio
import json
from collections import Counter

import pytest

from bot.channels.telegram.client import TelegramClient
from bot.dialog.messages import Button, Reply
from bot.sending import Outgoing
from bot.store.contacts import Address
from bot.wording.notices import commands_menu
from tests.service.fake_telegram import TOKEN
from tests.service.harness import RICE, TELEGRAM_SECRET, until

CHAT = 4_503_599_627_370_001  # ids take up to 52 bits


async def send(client, reply):
    return await client.send(Outgoing("reply-1", Address("telegram", "1"), reply, live=True))


async def tap_first(bot, chat_id=CHAT):
    return await bot.deliver(
        bot.telegram.tap(chat_id, bot.telegram.buttons(chat_id)[0]["callback_data"]), chat_id
    )


async def test_start_registers_the_webhook_and_a_menu_for_each_language(bot, telegram):
    await until(lambda: telegram.webhook)
    assert telegram.webhook["url"] == "https://kvk.example/webhooks/telegram"
    assert telegram.webhook["secret"] == TELEGRAM_SECRET
    assert telegram.menus == {"ta": commands_menu("ta"), "mr": commands_menu("mr"), "": commands_menu("en")}
    assert "getUpdates" not in telegram.calls


async def test_the_chats_menu_follows_the_chosen_language(bot, telegram):
    await bot.say(CHAT, "/start", "मराठी")
    await until(lambda: CHAT in telegram.menus)
    assert telegram.menus[CHAT] == commands_menu("mr")
    assert bot.column("SELECT language FROM contacts") == ["mr"]


@pytest.mark.parametrize("language", ["தமிழ்", "मराठी", "English"])
async def test_buttons_lead_to_a_plan_within_telegrams_limits(bot, telegram, language):
    await bot.say(CHAT, "/start", language, "thanjavur")
    for _ in range(25):
        assert await tap_first(bot)
        if bot.count("advice"):
            break
    assert bot.count("advice") == 1
    assert set(bot.column("SELECT status FROM outbox")) == {"sent"}


async def test_a_doubled_or_old_tap_is_answered_and_changes_nothing(bot, telegram):
    await bot.say(CHAT, "/start", "English", "thanjavur")
    data = telegram.buttons(CHAT)[0]["callback_data"]
    taps = [telegram.tap(CHAT, data) for _ in range(3)]
    assert await bot.deliver(taps[0], CHAT)
    state = bot.state(CHAT)
    assert await bot.deliver(taps[1], CHAT) == []
    assert bot.state(CHAT) == state

    await tap_first(bot)
    state = bot.state(CHAT)
    assert await bot.deliver(taps[2], CHAT) == []
    assert bot.state(CHAT) == state
    await until(lambda: len(telegram.answered) == 4)
    assert telegram.answered[taps[2]["callback_query"]["id"]]


async def test_a_redelivered_update_gets_one_reply(bot, telegram):
    once = await bot.say(1, "/start")
    update = telegram.message(CHAT, "/start")
    assert await asyncio.gather(*(bot.webhook(update) for _ in range(5))) == [200] * 5
    assert await bot.webhook(update) == 200
    await bot.start()
    await bot.deliver(update, CHAT)
    assert telegram.texts(CHAT) == once
    assert await bot.deliver(telegram.message(CHAT, "English") | {"update_id": 7}, CHAT)


async def test_a_new_bots_update_ids_are_not_taken_for_the_old_ones(bot, telegram):
    update = telegram.message(CHAT, "/start")
    await bot.deliver(update, CHAT)
    telegram.token = TOKEN.replace("7", "8", 1)
    await bot.start(telegram_token=telegram.token)
    assert await bot.deliver(update, CHAT)


async def test_an_edit_is_answered_but_never_taken_as_an_answer(bot, telegram):
    for chat_id in (1, CHAT):
        await bot.say(chat_id, "/start", "English", "rice thanjavur 20 acre")
    assert await bot.deliver(telegram.message(CHAT, "2", kind="edited_message"), CHAT)
    for answer in ("samba", "irrigated"):
        assert await bot.say(CHAT, answer) == await bot.say(1, answer)


async def test_a_sticker_is_answered(bot, telegram):
    await bot.say(CHAT, "/start", "English")
    assert await bot.deliver(telegram.message(CHAT, sticker={"file_id": "x"}), CHAT)


async def test_groups_and_unknown_updates_are_acknowledged_and_ignored(bot, telegram):
    tap = telegram.tap(-5, "x")
    tap["callback_query"]["message"]["chat"]["type"] = "group"
    for update in (telegram.message(-5, "/start", chat_type="group"), {"update_id": 1, "poll": {}}, tap):
        assert await bot.webhook(update) == 200
    await until(lambda: telegram.answered)
    assert bot.count("contacts") == 0


async def test_the_webhook_refuses_strangers_and_bad_bodies(bot, telegram):
    update = telegram.message(CHAT, "/start")
    assert [await bot.webhook(update, secret) for secret in (None, "wrong", "é")] == [403] * 3
    assert await bot.webhook({"message": 1}) == 400
    assert await bot.webhook(update | {"padding": "x" * 300_000}) == 413
    assert bot.count("inbox") == 0


async def test_forty_farmers_at_once_each_get_what_one_alone_gets(bot, telegram):
    lines = ("/start", "English", RICE)
    await bot.say(CHAT, *lines)

    async def hurry(chat_id):
        return [await bot.webhook(telegram.message(chat_id, line)) for line in lines]

    assert await asyncio.gather(*map(hurry, range(1, 41))) == [[200] * 3] * 40
    await until(lambda: not bot.column("SELECT id FROM outbox WHERE status = 'waiting' AND priority = 0"))
    assert all(telegram.texts(chat_id) == telegram.texts(CHAT) for chat_id in range(1, 41))


async def test_polling_answers_in_order_and_has_no_webhook(harness, telegram):
    telegram.queue(
        *(telegram.message(CHAT, line) for line in ("/start", "English", RICE)), telegram.tap(CHAT, "x")
    )
    bot = await harness.start(telegram_secret=None)
    await until(lambda: not telegram.unconfirmed and telegram.answered)
    await bot.all_sent()
    assert bot.count("advice") == 1
    replies = bot.column("SELECT reply FROM outbox WHERE priority = 0 ORDER BY id")
    assert telegram.texts(CHAT) == [json.loads(reply)["text"] for reply in replies]
    assert await bot.webhook(telegram.message(CHAT, "/start")) == 404


async def test_polling_confirms_an_update_only_once_it_is_committed(harness, telegram):
    bot = await harness.start(public_url=None)
    await until(lambda: "getUpdates" in telegram.calls)
    with bot.database_fault():
        telegram.queue(telegram.message(CHAT, "/start"))
        await until(lambda: Counter(telegram.calls)["getUpdates"] > 1)
        assert telegram.unconfirmed
    await until(lambda: not telegram.unconfirmed and telegram.sent[CHAT])
    assert bot.column("SELECT error FROM inbox") == [None]


async def test_polling_leaves_another_servers_webhook_alone(harness, telegram, caplog):
    telegram.webhook = {"url": "https://live.example"}
    await harness.start(public_url=None)
    await until(lambda: "webhook is active" in caplog.text)
    assert telegram.webhook == {"url": "https://live.example"}


async def test_sms_works_while_telegram_is_unreachable_and_telegram_joins_later(harness, telegram, caplog):
    await telegram.stop()
    bot = await harness.start()
    await until(lambda: "cannot be reached" in caplog.text)
    assert await bot.sms("/start")
    await telegram.start(telegram.port)
    await until(lambda: telegram.webhook)


async def test_a_reply_over_the_limit_arrives_whole_with_its_buttons_last(telegram):
    text = "\n".join(f"யூரியா {number} கிலோ" for number in range(600))
    async with TelegramClient(TOKEN, telegram.url) as client:
        assert await send(client, Reply(text, (Button("சரி", "ok"),))) is None
    assert "\n".join(telegram.texts(1)) == text
    assert [bool(message["keyboard"]) for message in telegram.sent[1]] == [False, False, True]


async def test_text_and_labels_arrive_as_they_were_written(telegram):
    text = 'pH 6.5 (N-P) <b>*1*</b> 50% + a&b=c "\\ मराठी'
    async with TelegramClient(TOKEN, telegram.url) as client:
        await send(client, Reply(text, (Button(text, "a"),)))
    assert telegram.sent[1] == [
        {"text": text, "keyboard": [[{"text": text, "callback_data": "a"}]], "asks_contact": False}
    ]


async def test_the_fake_refuses_button_data_over_64_bytes(telegram):
    name = "கத்தரிக்காய் நாற்றங்கால்"
    async with TelegramClient(TOKEN, telegram.url) as client:
        assert await send(client, Reply("?", (Button(name, "c1"),))) is None
        assert (await send(client, Reply("?", (Button(name, name),)))).kind == "refused"
    assert telegram.violations.pop() == ("sendMessage", "Bad Request: BUTTON_DATA_INVALID")
