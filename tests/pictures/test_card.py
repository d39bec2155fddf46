"""The card as it is drawn. Text taken from a PDF is perfect even where the page is scrambled, so we look."""

import re
import subprocess
import sys
from datetime import date
from io import BytesIO
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageChops

from advisory.field import Field
from bot.pictures import press
from bot.pictures.words import Card, Section, plan_card
from tests.pictures.cases import LONGEST, RICE, TINY, sheet, told

GOLDEN = Path(__file__).with_name("golden")
LANGUAGES = ("en", "ta", "mr")
# The second of each pair is what a renderer that does no shaping would show.
SHAPING = {
    "ta": ("கொடுக்கவும் கை pH 6.5", "க\u200bொடுக்கவும் க\u200bை pH 6.5"),
    "mr": ("किलो क्षेत्र सूर्य", "किलो क्\u200cषेत्\u200cर सूर्\u200cय"),
}


def as_json(value):
    return msgspec.json.encode(value).decode()


def small(png):
    return Image.open(BytesIO(png)).convert("L").reduce(2).point(lambda grey: grey // 32 * 36)


def looks_like(png, name, record=False):
    image, path = small(png), GOLDEN / f"{name}.png"
    if record:
        image.quantize(8).save(path, optimize=True)
    golden = Image.open(path).convert("L")
    return image.size == golden.size and sum(ImageChops.difference(image, golden).histogram()[80:]) <= 5


@pytest.fixture
def record(request):
    return request.config.getoption("--record")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_longest_card_is_small_and_looks_as_it_did(language, knowledge, record):
    png = press.png(as_json(plan_card(told(LONGEST, language, knowledge))))
    assert len(png) < 150_000
    assert looks_like(png, f"longest-{language}", record)


@pytest.mark.parametrize("language", SHAPING)
def test_the_comparison_tells_shaped_letters_from_scrambled_ones(language, record):
    shaped, scrambled = (
        press.png(as_json(Card(language=language, title="", soil=Section(""), cautions=[text])))
        for text in SHAPING[language]
    )
    assert looks_like(shaped, f"shaping-{language}", record)
    assert not looks_like(scrambled, f"shaping-{language}")


@pytest.mark.parametrize("language", ["ta", "mr"])
def test_the_printed_page_looks_as_it_did(language, knowledge, record, program):
    pdf = press.pdf(as_json([sheet(TINY, language, knowledge)]))
    png = subprocess.check_output([program("pdftoppm"), "-png", "-r", "130", "-"], input=pdf)
    assert looks_like(png, f"page-{language}", record)


def test_each_report_is_one_page_and_a_name_stays_text(knowledge, program):
    name = '#panic("x") *b* $y$ ]'
    fields = LONGEST, Field(card=LONGEST.card), Field()
    pdf = press.pdf(as_json([sheet(field, "ta", knowledge, name) for field in fields]))
    pages = subprocess.check_output([program("pdftotext"), "-", "-"], input=pdf).decode().split("\f")[:-1]
    assert [name in page and "KVK Solapur" in page for page in pages] == [True] * 3


@settings(max_examples=60)
@given(
    field=st.sampled_from([LONGEST, RICE, TINY]),
    area=st.floats(0.01, 2000),
    language=st.sampled_from(LANGUAGES),
    today=st.dates(date(2026, 7, 1), date(2026, 10, 20)),
)
def test_the_card_says_the_amounts_of_the_text(field, area, language, today, knowledge):
    telling = told(replace(field, area_acre=area), language, knowledge, today)
    card, lines = plan_card(telling), telling.in_full().lead.split("\n")
    bought = lines[lines.index(card.buy.title) + 1 :][: len(card.buy.items)]
    assert {f"• {item.name}: {item.amount}" for item in card.buy.items} == set(bought)
    for split in card.calendar.splits:
        label = f"{split.when} ({split.stage})" if split.stage else split.when
        [line] = [line for line in lines if line.startswith(f"• {label}: ")]
        assert re.search(".*".join(re.escape(f" {item.amount}") for item in split.items) + "$", line)


def test_a_split_whose_time_has_passed_is_left_out(knowledge):
    card = plan_card(told(LONGEST, "en", knowledge, date(2026, 10, 15)))
    assert [split.when for split in card.calendar.splits] == ["12 Oct - 9 Nov", "Earthing up"]
    assert "Do not make up for missed doses." in card.cautions


def test_neither_the_terminal_nor_the_server_loads_typst():
    code = "import sys, bot.cli, bot.terminal, bot.service; sys.exit('typst' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
