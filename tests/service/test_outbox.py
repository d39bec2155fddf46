import asyncio

from bot.courier import CONTACTS_PER_SWEEP
from bot.dialog.messages import Reply
from bot.store import outbox
from tests.service.fake_telegram import Refusal
from tests.service.harness import RICE, until

SERVER_ERROR = Refusal(500, "Internal Server Error")


def flood(seconds):
    return Refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


async def post(bot, chat_id, *texts):
    for text in texts:
        assert await bot.webhook(bot.telegram.message(chat_id, text)) == 200


async def test_a_failed_send_is_retried_with_backoff_and_nothing_overtakes_it(bot, telegram):
    await bot.say(1, "/start", "English", RICE)
    telegram.trouble[2] += [SERVER_ERROR] * 2
    await post(bot, 2, "/start", "English", RICE)
    await bot.later(seconds=1)
    await bot.later(seconds=1)
    assert telegram.texts(2) == []
    await bot.later(seconds=1)
    assert telegram.texts(2) == telegram.texts(1)
    assert max(bot.column("SELECT attempts FROM outbox")) == 3


async def test_a_429_is_waited_out_while_others_are_answered(bot, telegram):
    telegram.trouble[1].append(flood(7))
    await post(bot, 1, "/start")
    await post(bot, 2, "/start")
    await bot.later(seconds=6)
    assert telegram.texts(2) and not telegram.texts(1)
    await bot.later(seconds=1)
    assert telegram.texts(1) == telegram.texts(2)


async def test_a_reply_to_someone_who_blocked_us_fails_once_with_its_reason(bot, telegram):
    telegram.trouble[1].append(Refusal(403, "Forbidden: bot was blocked by the user"))
    await post(bot, 1, "/start")
    await bot.later(hours=1)
    status, attempts, reason = bot.rows("SELECT status, attempts, reason FROM outbox ORDER BY id")[0]
    assert (status, attempts) == ("failed", 1) and "blocked" in reason
    assert await bot.say(1, "/start")


async def test_an_answer_that_makes_no_sense_is_an_unknown_outcome_and_frees_the_chat(bot, telegram):
    telegram.trouble[1] += [Refusal(200, "a body with no result")] * 2
    await post(bot, 1, "/start")
    await bot.later(minutes=1)
    assert bot.rows("SELECT status, attempts FROM outbox") == [("unknown", 2)]
    assert await bot.say(1, "/start")


async def test_a_reply_is_given_up_after_a_day(bot, telegram):
    telegram.trouble[1] += [SERVER_ERROR] * 9
    await post(bot, 1, "/start")
    await bot.later(hours=25)
    assert set(bot.column("SELECT status FROM outbox")) == {"failed"}


async def test_replies_wait_out_an_outage_and_a_restart(bot, telegram):
    expected = await bot.say(1, "/start")
    await telegram.stop()
    await post(bot, 2, "/start")
    await bot.start()
    await telegram.start(telegram.port)
    await bot.later(seconds=1)
    assert telegram.texts(2) == expected


async def test_a_slow_send_holds_up_only_its_own_chat_and_is_not_sent_twice(bot, telegram):
    stall = asyncio.Event()
    telegram.trouble[1].append(stall)
    await post(bot, 1, "/start", "English")
    await post(bot, 2, "/start", "English")
    await bot.service.courier.sweep()
    await until(lambda: len(telegram.sent[2]) >= 2)
    assert telegram.texts(1) == []
    stall.set()
    await bot.all_sent()
    assert telegram.texts(1) == telegram.texts(2)


async def test_queues_that_must_wait_do_not_crowd_out_one_that_is_due(bot, telegram):
    for chat_id in range(1, CONTACTS_PER_SWEEP + 2):
        telegram.trouble[chat_id].append(flood(3600))
        await post(bot, chat_id, "/start", "English")
    telegram.trouble[99].append(SERVER_ERROR)
    await post(bot, 99, "/start")
    await bot.later(seconds=1)
    assert [chat_id for chat_id, sent in telegram.sent.items() if sent] == [99]


async def test_a_live_reply_does_not_wait_behind_a_less_urgent_letter(bot, telegram):
    await bot.say(1, "/start")
    (contact_id,) = bot.column("SELECT id FROM contacts")
    tomorrow = bot.clock().replace(day=11)
    with bot.service.engine.begin() as connection:
        outbox.add(connection, [outbox.Draft(contact_id, None, Reply("later"), tomorrow, 1)], bot.clock())
    await post(bot, 1, "English")
    await bot.later(seconds=0)
    assert len(telegram.texts(1)) > 1 and "later" not in telegram.texts(1)
    await bot.later(days=1)
    assert telegram.texts(1)[-1] == "later"
