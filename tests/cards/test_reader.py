"""The real worker process."""

import asyncio
import subprocess
import sys

from benchmarks.card_photos import printed
from bot.cards import MAX_BYTES, CardReader
from bot.cards.limits import MAX_CARDS_IN_HAND


async def test_each_card_gets_its_own_answer_even_after_one_is_given_up():
    first, second = printed(1, "ruled", "en"), printed(2, "ruled", "en")
    reader = CardReader()
    given_up = asyncio.create_task(reader.read_card(first.pdf))
    await asyncio.sleep(0.1)
    given_up.cancel()
    try:
        cards = await asyncio.gather(*map(reader.read_card, [second.pdf, *[b"junk"] * MAX_CARDS_IN_HAND]))
    finally:
        await reader.close()
    assert {reading.parameter: reading.value for reading in cards[0].readings} == second.values
    assert (cards[1].failure, cards[-1].failure) == ("poor_photo", "busy")


async def test_a_card_past_the_limit_of_time_or_size_is_refused():
    reader = CardReader(timeout_s=0.01)
    assert (await reader.read_card(b"junk")).failure == "busy"
    assert (await reader.read_card(bytes(MAX_BYTES + 1))).failure == "too_big"
    await reader.close()


def test_only_the_worker_loads_the_ocr():
    loads = "import sys, bot.cards, bot.cli; print({'rapidocr', 'cv2', 'pypdfium2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", loads], text=True).strip() == "set()"
