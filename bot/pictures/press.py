"""Runs the template. Words reach it only as JSON, so none of them is ever read as markup."""

from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import typst
from PIL import Image

FONT_PACKAGES = ("fontpkg_noto_sans", "fontpkg_noto_sans_tamil", "fontpkg_noto_sans_devanagari")
PIXELS_PER_POINT = 2  # the card is 360 points wide, as a 5-inch screen is
COLOURS = 128


def png(card_json: str) -> bytes:
    drawn = _compiler().compile(format="png", ppi=72 * PIXELS_PER_POINT, sys_inputs={"card": card_json})
    assert isinstance(drawn, bytes)
    small = BytesIO()
    Image.open(BytesIO(drawn)).convert("RGB").quantize(COLOURS, Image.Quantize.MEDIANCUT).save(small, "PNG")
    return small.getvalue()


def pdf(pages_json: str) -> bytes:
    drawn = _compiler().compile(format="pdf", sys_inputs={"pages": pages_json}, pdf_tags=False)
    assert isinstance(drawn, bytes)
    return drawn


@cache
def _compiler() -> typst.Compiler:
    folders = [str(files(package)) for package in FONT_PACKAGES]
    fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=folders)
    return typst.Compiler(Path(__file__).with_name("card.typ"), font_paths=fonts)
