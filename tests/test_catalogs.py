import ast
import re
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from bot.wording.language import LOCALES, Term, voice, word_list
from scripts.catalogs import DOMAINS, KEYWORDS, ROOT, catalog_paths, template

CATALOGS = [path for domain in DOMAINS for path in catalog_paths(domain)]
SCRIPTS = {"ta": "[\u0b80-\u0bff]", "mr": "[\u0900-\u097f]"}


def entries(path):
    with path.open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_a_catalog_is_complete(path):
    script = SCRIPTS.get(path.parents[1].name)
    messages = entries(path)
    assert {forms(each.id)[0] for each in messages} == {
        forms(each.id)[0] for each in template(path.stem) if each.id
    }
    for message in messages:
        assert not message.fuzzy, message.id
        for source, text in zip(forms(message.id), forms(message.string), strict=True):
            assert text, source
            assert placeholders(text) == placeholders(source), source
            if script:
                words = re.sub(r"\{.*?\}|--\S+( \S+=\S+)?|`.*?`", "", text)
                assert re.search(script, words), source
                assert not re.search(r"[a-z]{3,} [a-z]{3,}", words), source


def test_no_sentence_escapes_the_catalogs():
    """Babel cannot see a call inside an f-string."""
    extracted = {forms(message.id)[0] for domain in DOMAINS for message in template(domain)}
    for path in Path(ROOT, "bot").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", None))
            if name in KEYWORDS and call.args and isinstance(call.args[0], ast.Constant):
                assert call.args[0].value in extracted, path


@pytest.mark.parametrize("language", LOCALES)
def test_every_language_names_everything(knowledge, language):
    named = word_list(language).keys()
    assert named == word_list("en").keys()
    tables = {
        "crop": knowledge.calendar.crops,
        "district": knowledge.districts,
        "product": knowledge.products,
    }
    assert {Term(kind, key) for kind, keys in tables.items() for key in keys} <= named


@pytest.mark.parametrize("language", LOCALES)
def test_numbers_are_grouped_in_lakhs(language):
    assert voice(language).number(1234567.5) == "12,34,567.5"
