"""Brings the catalogs up to date with the source. New Tamil and Marathi entries come out empty."""

import sys
from collections.abc import Iterable
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
KEYWORDS = {"say": None, "N_": None, "plural": (1, 2)}
DOMAINS = {
    "messages": [  # for farmers
        *((f"{folder}/**", "ignore") for folder in ("desk", "sheets", "training")),
        ("**.py", "python"),
    ],
    "sheets": [("sheets/**.py", "python")],  # for staff, about their files
    "desk": [
        (f"{folder}/**.{ending}", method)
        for folder in ("desk", "training")
        for ending, method in (("py", "python"), ("html", "jinja2"))
    ],
}
HEADER = "# Model-written. No native speaker has reviewed it."


def template(domain: str) -> Catalog:
    catalog = Catalog()
    for _, _, message, _, _ in extract_from_dir(ROOT / "bot", DOMAINS[domain], keywords=KEYWORDS):
        catalog.add(message)
    return catalog


def catalog_paths(domain: str) -> Iterable[Path]:
    for words in sorted(ROOT.glob("locales/*/words.csv")):
        yield words.parent / "LC_MESSAGES" / f"{domain}.po"


def update(path: Path, source: Catalog) -> None:
    locale = path.parents[1].name
    catalog = Catalog(locale=locale, project="Bhumitra", version="1", header_comment=HEADER, fuzzy=False)
    catalog.last_translator = catalog.language_team = catalog.msgid_bugs_address = "Bhumitra"
    if path.exists():
        with path.open("rb") as file:
            catalog = read_po(file)
    path.parent.mkdir(exist_ok=True)
    catalog.update(source, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalog:
        if message.id and locale == "en_IN":
            message.string = message.id
    with path.open("wb") as po, path.with_suffix(".mo").open("wb") as mo:
        write_po(po, catalog, width=0, no_location=True, ignore_obsolete=True, sort_output=True)
        write_mo(mo, catalog)


if __name__ == "__main__":
    for domain in sys.argv[1:] or DOMAINS:
        for path in catalog_paths(domain):
            update(path, template(domain))
