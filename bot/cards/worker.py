"""The process that reads cards. It takes a length and that many bytes, and answers with a line of JSON."""

import os
import sys

import msgspec
from PIL.Image import DecompressionBombError
from pypdfium2 import PdfiumError

from bot.cards.pages import TooBigError, pages_of
from bot.cards.table import card_in
from bot.dialog.messages import CardRead

NICENESS = 10


def read(data: bytes) -> CardRead:
    """The first page that holds a card."""
    declined = CardRead(failure="poor_photo")
    try:
        for cells in pages_of(data):
            card = card_in(cells)
            if card.readings:
                return card
            if card.failure == "native_digits":
                declined = card
    except (TooBigError, DecompressionBombError):
        return CardRead(failure="too_big")
    except (OSError, ValueError, SyntaxError, PdfiumError):  # as Pillow and PDFium refuse a damaged file
        return declined
    return declined


def serve() -> None:
    if hasattr(os, "nice"):  # Windows has none
        os.nice(NICENESS)
    while length := sys.stdin.buffer.readline():
        sys.stdout.buffer.write(msgspec.json.encode(read(sys.stdin.buffer.read(int(length)))) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
