import asyncio
import json

import pytest
from sqlalchemy import event

import bot.turn as turn_module
from bot.dialog.messages import Text
from bot.store.contacts import Address
from bot.turn import Incoming
from bot.wording.notices import apology
from tests.service.harness import PHONE, RICE

TABLES = ("farmers", "fields", "cards", "advice")


@pytest.fixture
def poison(monkeypatch):
    """A text that makes the dialog raise."""
    step = turn_module.step

    def faulty(state, message, context):
        if message == Text("poison"):
            raise ZeroDivisionError(f"while answering {PHONE}")
        return step(state, message, context)

    monkeypatch.setattr(turn_module, "step", faulty)
    return "poison"


def take_together(bot, *messages):
    incoming = (Incoming(Address("sms", sender), id, Text(text), "sms") for sender, id, text in messages)
    return asyncio.gather(*map(bot.service.turns.take, incoming))


async def test_a_dialog_goes_on_after_a_restart_but_expires_after_a_week(bot):
    for chat_id in (1, 2, 3):
        await bot.say(chat_id, "/start", "English", "rice thanjavur irrigated")
    uninterrupted = await bot.say(1, "samba")
    await bot.start()
    assert await bot.say(2, "samba") == uninterrupted
    bot.clock.advance(days=8)
    await bot.start()
    assert await bot.say(3, "samba") not in ([], uninterrupted)


async def test_start_help_and_stop_work_at_every_step(bot):
    answers = ["/start", "English", "thanjavur", "rice", "samba", "irrigated", "clay"]

    async def interrupt(sender, depth, command):
        for answer in answers[:depth]:
            await bot.sms(answer, sender)
        assert await bot.sms(command, sender)
        stopped = bot.column("SELECT stopped FROM contacts WHERE address = ?", sender)
        assert stopped == [command == "stop"]

    cases = [(depth, command) for depth in range(len(answers) + 1) for command in ("/start", "help", "stop")]
    await asyncio.gather(*(interrupt(f"+9198765432{n:02}", *case) for n, case in enumerate(cases)))


async def test_a_failing_message_gets_one_apology_and_is_set_aside(bot, telegram, poison):
    await bot.say(1, "/start", "தமிழ்")
    state, update = bot.state(1), telegram.message(1, poison)
    assert await bot.deliver(update, 1) == [apology("ta")]
    assert await bot.deliver(update, 1) == []
    assert bot.state(1) == state
    ((message, error),) = bot.rows("SELECT message, error FROM inbox WHERE error IS NOT NULL")
    assert poison in message and "ZeroDivisionError" in error and PHONE not in error
    await bot.say(1, RICE)
    assert bot.count("advice") == 1


async def test_waiting_messages_share_a_commit_and_a_failing_one_spoils_no_other(bot, poison):
    writers, commits = set(), []  # background work commits too, but adds nothing to the inbox

    @event.listens_for(bot.service.engine, "before_cursor_execute")
    def note_writer(connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO inbox"):
            writers.add(connection)

    event.listen(bot.service.engine, "commit", commits.append)
    lines = ["/start", "English", poison, RICE]
    turns = await take_together(bot, *((sender, line, line) for sender in "abc" for line in lines))
    assert sum(connection in writers for connection in commits) == 1
    assert [turn.replies[0].text == apology("en") for turn in turns] == [False, False, True, False] * 3
    assert (bot.count("inbox"), bot.count("advice")) == (12, 3)


async def test_a_repeat_within_one_commit_gets_the_same_replies(bot):
    first, second, again = await take_together(
        bot, ("a", "1", "/start"), ("a", "2", "1"), ("a", "1", "/start")
    )
    assert again.replies == first.replies != second.replies
    assert bot.count("inbox") == 2


async def test_an_effect_that_cannot_be_stored_leaves_no_part_of_its_turn(bot):
    await bot.say(1, "/start", "English")
    state = bot.state(1)
    with bot.database_fault("advice", outage=False):
        assert await bot.say(1, RICE) == [apology("en")]
    assert [bot.count(table) for table in TABLES] == [0, 0, 0, 0]
    assert bot.state(1) == state


async def test_a_database_fault_makes_the_channel_deliver_again(bot, telegram):
    update = telegram.message(1, "/start")
    with bot.database_fault():
        assert await bot.webhook(update) == 503
        assert (await bot.post_sms(json={"id": "1", "from": PHONE, "text": "hi"})).status == 503
    assert bot.count("contacts") == bot.count("inbox") == 0
    assert await bot.deliver(update, 1)


async def test_advice_is_stored_without_copies_of_its_field_and_card(bot, knowledge):
    await bot.say(1, "/start", "English", RICE, "/start", RICE)
    assert [bot.count(table) for table in TABLES] == [1, 1, 1, 2]
    await bot.say(1, "/start", RICE.replace("ph 7.2", "ph 6.8"))
    assert [bot.count(table) for table in TABLES] == [1, 2, 2, 3]
    await bot.say(1, "/start", RICE.replace("2 acre", "3 acre"))
    assert bot.rows("SELECT district, area_acre FROM fields") == [("thanjavur", 2)] * 2 + [("thanjavur", 3)]
    assert bot.rows("SELECT ph, k_kg_ha, zn_mg_kg FROM cards")[0] == (7.2, 300, None)
    version, given = bot.rows("SELECT knowledge_version, given FROM advice")[0]
    assert version == knowledge.version and json.loads(given)["plan"]


async def test_a_stored_dialog_that_no_longer_fits_starts_again(bot):
    await bot.say(1, "/start", "English")
    bot.rows("UPDATE dialogs SET state = '\"of another age\"'")
    await bot.say(1, RICE)
    assert bot.count("advice") == 1
