"""Writes records as jsonl, CSV, XLSX or a table to read. What people typed stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO

import msgspec
import xlsxwriter

from advisory.card import PARAMETERS
from advisory.plan import by_stage
from bot.sheets import wording
from bot.sheets.records import Record
from bot.wording import plan
from bot.wording.card import SYMBOLS
from bot.wording.field import acres, fact
from bot.wording.language import Voice, sentence, voice
from bot.wording.suitability import verdict

_AS_GIVEN = ("row", "tab", "status", "sample_id", "name", "phone", "village", "district", "crop", "area_acre")
HEADERS = (
    *_AS_GIVEN, *PARAMETERS, "ratings", "suitability", "potential", "dose_n_kg_ha", "dose_p2o5_kg_ha",
    "dose_k2o_kg_ha", "products", "days_from", "deficiency_risks", "assumptions", "errors", "flags",
    "cost_rs", "equation", "knowledge_version",
)  # fmt: skip
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Cells = Sequence[str | float | None]


def write_jsonl(records: Iterable[Record], out: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode
    out.writelines(encode(record) + b"\n" for record in records)


def write_csv(records: Iterable[Record], out: BinaryIO) -> None:
    """Excel needs the byte-order mark for Tamil and Marathi, and the apostrophe to leave text alone."""
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(HEADERS)
    writer.writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in map(_flat, records)
    )
    text.detach()


def as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def write_xlsx(records: Iterable[Record], out: BinaryIO) -> None:
    write_rows(chain([HEADERS], map(_flat, records)), out, "advice")


def write_rows(rows: Iterable[Cells], out: BinaryIO, tab: str | None = None) -> None:
    """As XLSX, with the first row as its headers."""
    with xlsxwriter.Workbook(out, {"constant_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(tab), workbook.add_format({"bold": True})
        sheet.set_column(0, 50, 14)
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                if cell not in (None, ""):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(number, at, cell, None if number else bold)


def write_table(records: Iterable[Record], out: BinaryIO, say: Voice) -> None:
    """A short block for each row, since a plan is too wide for one line of a terminal."""
    for record in records:
        lines = [printable(line) for line in _block(record, say) if line]
        out.write(("\n  ".join(lines) + "\n\n").encode())


def printable(line: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


def _block(record: Record, say: Voice) -> Iterable[str]:
    farmer, soil = voice(say.language), record["soil"]
    place = wording.place(say, record["row"], record["tab"] or "")
    yield " · ".join(filter(None, (place, record["sample_id"], record["name"], record["village"])))
    yield ", ".join(
        f"{SYMBOLS[name]} {say.number(round(soil[name], 2))} {say.name('rating', rating)}"
        for name, rating in record["ratings"].items()
    )
    if land := record["suitability"]:
        crop, area = sentence(say.name("crop", record["crop"])), acres(farmer, record["area_acre"])
        yield f"{crop}, {area}: {verdict(farmer, land.current)} ({land.current})"
    if dose := record["dose_kg_ha"]:
        npk = ":".join(say.number(round(kg, 1)) for kg in dose.values())
        yield f"N:P2O5:K2O {npk} {say.name('unit', 'kg_ha')}"
    for when, group in by_stage(record["products"]).items():
        amounts = (f"{say.name('product', each.product)} {plan.weight(farmer, each.kg)}" for each in group)
        yield f"{plan.stage(farmer, when, record['days_from'])}: {', '.join(amounts)}"
    if assumed := record["assumptions"]:
        yield say("Assumed: {list}", list=", ".join(fact(farmer, *each) for each in assumed.items()))
    yield from (f"✗ {each['message']}" for each in record["errors"])
    yield from (f"! {each['message']}" for each in record["flags"])


def _flat(record: Record) -> Cells:
    land, dose = record["suitability"], record["dose_kg_ha"]
    return [
        *(record[name] for name in _AS_GIVEN),
        *record["soil"].values(),
        "; ".join(f"{name} {rating}" for name, rating in record["ratings"].items()),
        *((land.current, land.potential) if land else (None, None)),
        *(dose.values() if dose else (None, None, None)),
        "; ".join(f"{each.when}: {each.product} {each.kg:.10g} kg" for each in record["products"]),
        record["days_from"],
        "; ".join(f"{name} {each.deficiency_risk:.0%}" for name, each in record["estimates"].items()),
        "; ".join(f"{name} {value}" for name, value in record["assumptions"].items()),
        " ".join(each["message"] for each in record["errors"]),
        " ".join(each["message"] for each in record["flags"]),
        record["cost_rs"],
        record["target"] and record["target"]["equation"],
        record["knowledge_version"],
    ]
