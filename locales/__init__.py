"""The catalogs and word lists. A folder here with a `words.csv` is a language that we speak."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

FOLDER = Path(__file__).parent

# In the order of the first question. English is `en_IN`, since plain `en` groups digits in thousands.
LOCALES = {"ta": "ta", "mr": "mr", "en": "en_IN"} | {
    words.parent.name.partition("_")[0]: words.parent.name for words in sorted(FOLDER.glob("*/words.csv"))
}

if TYPE_CHECKING:
    Language = str
else:
    Language = Literal[tuple(LOCALES)]  # so that forms, options and stored JSON accept just these
