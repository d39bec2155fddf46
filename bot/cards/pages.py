"""Opens a photo or PDF in memory, and gives the text of each page."""

from collections.abc import Iterator
from io import BytesIO

import pypdfium2 as pdfium
from msgspec.structs import replace
from PIL import Image, ImageOps

from bot.cards.cells import Cell
from bot.cards.limits import MAX_CELLS, MAX_PAGES, MAX_PIXELS
from bot.cards.ocr import cells_in

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF")
LEAST_SIDE, MOST_SIDE = 1280, 2000  # of the longer side in pixels, when it is read
_WORD_GAP, _CELL_GAP = 0.12, 0.55  # of the text's height


class TooBigError(Exception):
    pass


def pages_of(data: bytes) -> Iterator[list[Cell]]:
    """A PDF gives every page's own text first, and then what each page looks like."""
    if b"%PDF-" not in data[:1024]:
        yield cells_in(_photo(data))
        return
    with pdfium.PdfDocument(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise TooBigError
        yield from (_text_layer(page) for page in pdf if not _is_a_scan(page))
        yield from (cells_in(page.render(MOST_SIDE / max(page.get_size())).to_pil()) for page in pdf)


def _photo(data: bytes) -> Image.Image:
    image = Image.open(BytesIO(data), formats=FORMATS)
    side = min(max(*image.size, LEAST_SIDE), MOST_SIDE)
    image.draft("L", (side, side))
    if image.width * image.height > MAX_PIXELS:
        raise TooBigError
    upright = ImageOps.contain(ImageOps.exif_transpose(image), (side, side))
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    return upright


def _is_a_scan(page: pdfium.PdfPage) -> bool:
    """Its hidden text is some scanner's OCR, which has had none of our checks."""
    return any(
        pdfium.raw.FPDFTextObj_GetTextRenderMode(text) == pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for text in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT])
    )


def _text_layer(page: pdfium.PdfPage) -> list[Cell]:
    text = page.get_textpage()
    cells: list[Cell] = []
    for at in range(text.count_chars()):
        char = chr(pdfium.raw.FPDFText_GetUnicode(text, at))
        left, bottom, right, top = text.get_charbox(at, loose=True)
        if char.isspace():
            continue
        y, last = -(top + bottom) / 2, cells[-1] if cells else None
        if (
            last
            and abs(y - last.y) < last.height / 2
            and last.left <= left < last.right + _CELL_GAP * last.height
        ):
            # PDFium also puts a space at each change of font, as inside "७.९".
            is_spaced = chr(pdfium.raw.FPDFText_GetUnicode(text, at - 1)).isspace()
            space = " " * (is_spaced and left > last.right + _WORD_GAP * last.height)
            cells[-1] = replace(last, text=last.text + space + char, right=max(right, last.right))
        elif len(cells) == MAX_CELLS:
            return []
        elif right > left:
            cells.append(Cell(char, left, right, y, top - bottom))
    return cells
