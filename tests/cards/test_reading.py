"""Real OCR on rendered cards."""

from io import BytesIO

import pypdfium2 as pdfium
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from advisory.knowledge import load_knowledge
from benchmarks.card_photos import photographed, printed
from bot.cards.limits import MAX_PAGES
from bot.cards.pages import pages_of
from bot.cards.worker import read


def values(card):
    return {reading.parameter: reading.value for reading in card.readings}


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_a_photo_with_unreadable_labels_goes_by_row_order_and_asks_the_unit():
    card = printed(3, "ruled", "ta")
    found = read(photographed(card.page, 3))
    assert values(found) == card.values
    assert found.ask_unit
    assert load_knowledge().resolve(found.readings).oxides == ("p", "k")


def test_an_upside_down_photo_with_an_exif_turn_is_read():
    card = printed(4, "wide", "en")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    found = read(saved(card.page.reduce(2).rotate(270, expand=True), "JPEG", exif=exif))
    assert values(found) == card.values
    assert not found.ask_unit


@pytest.mark.parametrize(("language", "digits"), [("mr", "devanagari"), ("ta", "tamil")])
def test_native_digits_are_declined_in_a_photo_but_read_from_a_pdf(language, digits):
    card = printed(2, "ruled", language, digits)
    assert read(photographed(card.page, 2)).failure == "native_digits"
    assert values(read(card.pdf)) == card.values


def test_a_faint_four_is_not_taken_for_a_one():
    card = printed(314, "advice", "mr")  # its sulphur, 42.72, looks like 12.72
    assert values(read(photographed(card.page, 314))).items() <= card.values.items()


def test_a_blurred_photo_is_neither_turned_over_nor_taken_for_native_digits():
    photo = photographed(printed(5, "advice", "mr").page, 5)
    assert "39.47" in [cell.text for cell in next(pages_of(photo))]
    assert read(photo).failure != "native_digits"


def test_a_scanned_pdf_is_read():
    card = printed(6, "report", "en")
    assert values(read(saved(card.page, "PDF"))) == card.values


def test_a_value_whose_point_has_faded_is_left_out():
    page, font = Image.new("L", (700, 400), 255), ImageFont.load_default(30)
    pen = ImageDraw.Draw(page)
    rows = [("pH", "7.25"), ("EC", "0.32"), ("Nitrogen", "240"), ("Phosphorus", "8.4"), ("Zinc", "0.55")]
    for at, (label, value) in enumerate(rows):
        pen.text((40, 40 + 60 * at), label, font=font)
        pen.text((400, 40 + 60 * at), value, font=font)
    pen.rectangle((400 + font.getlength("8"), 220, 399 + font.getlength("8."), 260), fill=255)
    assert values(read(saved(page, "PNG"))) == {"ph": 7.25, "ec": 0.32, "n": 240, "zn": 0.55}


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"not a picture",
        b"%PDF-1.7 cut short",
        saved(Image.new("L", (300, 200), 255), "PNG"),
        saved(Image.new("L", (4000, 1)), "PNG"),
        saved(Image.linear_gradient("L"), "JPEG")[:500],
    ],
    ids=["empty", "text", "broken pdf", "blank", "a line", "half a jpeg"],
)
def test_what_is_no_card_is_a_poor_photo(data):
    assert read(data).failure == "poor_photo"


def test_too_many_pixels_or_pages_are_refused():
    assert read(saved(Image.new("1", (8000, 8000)), "PNG")).failure == "too_big"
    pdf, file = pdfium.PdfDocument.new(), BytesIO()
    for _ in range(MAX_PAGES + 1):
        pdf.new_page(100, 100)
    pdf.save(file)
    assert read(file.getvalue()).failure == "too_big"
