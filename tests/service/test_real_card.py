"""A real card of the 2017 layout prints oxides under "P" and "K". Its K must come out low, as printed."""

import csv

import pytest


@pytest.fixture
def card(shared):
    with (shared / "data/checks/card_2017.csv").open() as file:
        return " ".join(f"{row['parameter']} {row['value']}" for row in csv.DictReader(file))


async def test_on_telegram_in_marathi(bot, telegram, card):
    async def tap(label):
        [data] = [button["callback_data"] for button in telegram.buttons(7) if label in button["text"]]
        return await bot.deliver(telegram.tap(7, data), 7)

    await bot.say(7, "/start")
    for label in ("मराठी", "यवतमाळ", "कापूस", "खरीप", "कोरडवाहू", "संकरित", "काळी", "2 एकर"):
        await tap(label)
    await bot.say(7, card)
    for label in ("वेगळे", "K चा", "कमी", "होय"):
        replies = await tap(label)
    print(*telegram.texts(7), sep="\n---\n")
    assert "122.85 किलो/हेक्टर K2O: कमी" in replies[0]
    # 90:45:45 at 125% on 0.809 ha: 45.5 kg each of P2O5 and K2O, and 40% of 91 kg N at sowing.
    assert "(10:26:26) 175 किलो, युरिया 41 किलो" in replies[0]


async def test_by_sms_in_tamil(bot, card):
    for text in (
        "வணக்கம்",
        "1",
        "தஞ்சாவூர்",
        "நெல்",
        "1",
        "1",
        "1",
        "1",
        "2",
        "5",
        "2",
        card,
        "2",
        "2",
        "1",
        "1",
        "2",
    ):
        replies = await bot.sms(text)
        print(">", text, *replies, sep="\n")
    # 100:35:50 at 125% on 0.809 ha: 35.4 kg P2O5, and a quarter of 101 kg N and 50.6 kg K2O each time.
    assert "டிஏபி 77, யூரியா 25, பொட்டாஷ் 21" in replies[0]
    assert "யூரியா 55, பொட்டாஷ் 21" in replies[0]
    print(*await bot.sms("1"), *await bot.sms("1"), sep="\n")
