"""A farmer's question goes to their own KVK's desk, and the answer comes back."""

from bot.desk.pages.questions import MAX_ANSWER_CHARS
from bot.store.questions import MAX_OPEN
from tests.service.harness import PHONE, RICE
from tests.service.test_turn import poison  # noqa: F401

PAGE, FIRST = "/desk/questions", "/desk/questions/1"
ASK = ("English", RICE, "ask my kvk", "Leaves <b>yellow</b>?")
ANSWER = "Add <i>no</i> urea {now} & wait."


async def test_the_answer_goes_back_once_as_typed(bot, admin, other_admin, telegram):
    await bot.say(1, "/start", *ASK)
    page = (await admin.get(PAGE)).text
    assert "Leaves &lt;b&gt;yellow" in page and "/desk/farmers/advice/1" in page
    assert "yellow" not in (await other_admin.get(PAGE)).text
    assert (await other_admin.submit(FIRST, answer="Ours", send="yes")).status_code == 404
    for bad in (" ", "x" * (MAX_ANSWER_CHARS + 1)):
        assert (await admin.submit(FIRST, answer=bad, send="yes")).status_code == 422
    assert "Add &lt;i&gt;no" in (await admin.submit(FIRST, answer=ANSWER)).text
    assert bot.count("followups") == 0
    assert [(await admin.submit(FIRST, answer=ANSWER, send="yes")).status_code for _ in range(2)] == [
        200,
        422,
    ]
    await bot.pushed()
    assert telegram.texts(1).count(f"KVK Thanjavur answers your question:\n{ANSWER}") == 1
    assert "yellow" not in (await admin.get(PAGE)).text
    assert "Add &lt;i&gt;no" in (await admin.get(PAGE, params={"tab": "answered"})).text
    assert bot.column("SELECT subject FROM audit_trail WHERE action = 'Answered a question'") == ["#1"]
    await bot.say(1, "delete my data", "yes")
    assert bot.count("questions") == bot.count("followups") == 0


async def test_with_no_gateway_the_answer_waits_for_the_next_sms(bot, admin):
    await bot.start(sms_gateway_url=None, sms_gateway_token=None)
    admin.base_url = bot.url
    for text in ("hi", *ASK):
        await bot.sms(text)
    draft = (await admin.submit(FIRST, answer="அ" * 100)).text
    assert PHONE in draft and "Kept until they write" in draft and "SMS parts: 3" in draft
    await admin.submit(FIRST, answer=ANSWER, send="yes")
    await bot.pushed()
    assert [ANSWER in "".join(await bot.sms("hi")) for _ in range(2)] == [True, False]


async def test_one_question_too_many_is_refused_aloud(bot, admin):
    await bot.say(1, "/start", "English", RICE)
    replies = [await bot.say(1, "ask my kvk", f"Why is leaf {n} dry?") for n in range(MAX_OPEN + 1)]
    assert ["I have passed it on" in "".join(each) for each in replies] == [True] * MAX_OPEN + [False]
    assert "Not passed on" in replies[-1][0]
    assert bot.count("questions") == MAX_OPEN


async def test_a_message_set_aside_is_shown_to_its_own_kvk(bot, admin, other_admin, poison):  # noqa: F811
    async def shown():
        pages = [await each.get(PAGE, params={"tab": "set_aside"}) for each in (admin, other_admin)]
        return [page.text.count(poison) for page in pages]

    await bot.say(1, "/start", "English", "sugarcane solapur irrigated suru 2 acre", poison)
    assert await shown() == [0, 1]
    await bot.say(2, poison)
    assert await shown() == [1, 1]
