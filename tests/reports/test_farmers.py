import re

import pytest

from bot.reports.views import NotFound
from bot.store.links import MAX_GUESSES
from tests.reports.lab import phone, sample
from tests.service.harness import RICE


def has_report(replies):
    return "KVK Thanjavur" in "".join(replies)


async def test_only_ones_own_contact_links_and_another_tells_nothing(bot, lab, telegram):
    await bot.start(sms_gateway_url=None)
    await lab.send(sample(1))
    cards = ((111, phone(1), 222), (112, phone(1), None), (113, phone(9), 222))
    answers = [await bot.deliver(telegram.contact(*card), card[0]) for card in cards]
    assert answers[0] == answers[1] == answers[2] and not has_report(answers[0])
    assert await lab.outcomes() == [("held", "no_route")]
    await bot.say(222, "english", "link")
    assert telegram.sent[222][-1]["asks_contact"]
    assert has_report(await bot.link(222, phone(1)))


async def test_a_code_works_once_expires_and_is_not_stored(bot, lab):
    await lab.send(*(sample(number, phone="") for number in (1, 2, 3)))
    first, second, third = [await lab.deliveries.link_code(lab.id, each.id) for each in await lab.reports()]
    assert first.url == f"https://t.me/bhumitra_bot?start={first.code}"
    assert has_report(await bot.say(1, f"/start {first.code}"))
    assert not has_report(await bot.say(2, f"/start {first.code}"))

    await bot.say(3, *["link AAAA2222"] * MAX_GUESSES)
    assert not has_report(await bot.say(3, f"link {second.code}"))
    bot.clock.advance(hours=1)
    assert has_report(await bot.sms(f"Link {second.code[:4].lower()} {second.code[4:]}"))
    assert third.code not in str(bot.rows("SELECT * FROM link_codes"))
    bot.clock.advance(days=7)
    assert not has_report(await bot.say(4, f"link {third.code}"))
    assert first.code not in str(bot.rows("SELECT * FROM inbox"))


async def test_a_code_opens_nothing_of_another_kvk(bot, lab, other_lab, telegram):
    await bot.start(sms_gateway_url=None)
    await lab.send(sample(1))
    await other_lab.send(sample(2, phone=phone(1)))
    code = await lab.deliveries.link_code(other_lab.id, (await other_lab.reports())[0].id)
    await bot.say(1, f"/start {code.code}")
    await lab.send(sample(3, phone=phone(1)))
    assert "KVK Pune" in "".join(telegram.texts(1)) and not has_report(telegram.texts(1))


async def test_not_me_detaches_the_number_for_good(bot, lab, gateway):
    await lab.send(sample(1))
    await bot.sms("not me", phone(1))
    assert await lab.outcomes() == [("failed", "disowned")]
    again = await lab.upload(sample(1, k=90))
    await lab.mending.choose(lab.id, again.id, "correction")
    await lab.confirm(again)
    assert await lab.deliveries.retry(lab.id) == 0 and len(gateway.ids) == 1
    (report,) = await lab.reports()
    await lab.revisions.correct(lab.id, report.id, {"phone": phone(2)}, "Mistyped", "Officer")
    await bot.pushed()
    assert len(gateway.sent[phone(2)]) == 1 and not (await lab.reports())[0].correction


async def test_deleting_leaves_a_stop_the_duplicate_check_and_the_lab_record(bot, lab, gateway):
    await lab.send(sample(1))
    await bot.sms("english", phone(1))
    await bot.sms(RICE, phone(1), id="first")
    await bot.sms("stop", phone(1))
    assert bot.count("advice")
    (code,) = re.findall(r"\b\d{4}\b", "".join(await bot.sms("delete my data", phone(1))))
    await bot.sms(code, phone(1))
    assert await bot.sms(RICE, phone(1), id="first") == []
    assert [bot.count(table) for table in ("farmers", "fields", "cards", "advice", "outbox")] == [
        0,
        0,
        0,
        0,
        1,
    ]
    assert set(bot.column("SELECT message FROM inbox")) == {"null"}
    assert bot.column("SELECT stopped FROM contacts") == [1]
    assert [table for table, rows in bot.everything().items() if phone(1)[3:] in rows] == ["contacts"]
    (report,) = await lab.reports()
    assert (report.sample.name, report.sample.phone) == ("Murugan 1", None)
    await lab.send(sample(1))
    assert len(gateway.ids) == 1


async def test_search_and_the_village_summary(lab):
    await lab.send(
        sample(11), sample(12, name="முருகன் ராமன்", village="ORATHUR", n=400), sample(23, village="Budalur")
    )
    for query, ids in {
        "muru": ["S-23", "S-11"],
        "ராம": ["S-12"],
        "s-12": ["S-12"],
        "murugan orath": ["S-11"],
        "+91 98765 00023": ["S-23"],
        "9876500": ["S-23", "S-12", "S-11"],
        "nobody%": [],
    }.items():
        assert [each.sample.sample_id for each in (await lab.farmers.search(lab.id, query)).reports] == ids
    villages = await lab.farmers.villages(lab.id)
    assert [(each.samples, each.tested["n"], each.lacking["n"], each.tested["zn"]) for each in villages] == [
        (2, 2, 1, 0),
        (1, 1, 1, 0),
    ]


async def test_a_field_is_its_uploaders_or_else_its_districts(bot, lab, other_lab):
    await bot.sms("english", phone(5))
    await bot.sms(RICE, phone(5))
    (chatting,) = (await lab.farmers.search(lab.id, phone(5))).chat_farmers
    assert (await lab.farmers.search(lab.id, "Thanjavur")).chat_farmers == [chatting]
    farmer = await lab.farmers.of_contact(lab.id, chatting.contact_id)
    assert farmer.advices[0].advice.field.crop == "rice" and RICE in [each.text for each in farmer.messages]
    with pytest.raises(NotFound):
        await lab.farmers.of_contact(other_lab.id, chatting.contact_id)

    await other_lab.send(sample(5))
    await bot.sms("more", phone(5))
    theirs = await lab.farmers.of_report(other_lab.id, (await other_lab.reports())[0].id)
    assert [each.report_id for each in theirs.advices] == [theirs.reports[0].id]
    assert len(theirs.messages) == 1
    ours = await lab.farmers.of_contact(lab.id, chatting.contact_id)
    assert (ours.advices, ours.reports, ours.messages) == (farmer.advices, [], [])
