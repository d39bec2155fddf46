import csv
import io
import json
from pathlib import Path
from typing import get_args

import openpyxl
import pytest
from typer.testing import CliRunner

from advisory.card import PARAMETERS
from bot.cli import app
from bot.sheets import wording
from bot.sheets.problems import Cause, Problem
from bot.wording.language import voice

EXAMPLES = Path(__file__).parents[2] / "examples"
PUNE_COTTON = ("--set", "district=pune", "--set", "crop=cotton")


def advise(*arguments):
    return CliRunner().invoke(app, ["advise", *map(str, arguments)], catch_exceptions=False)


def records(*arguments):
    result = advise(*arguments, "--format", "jsonl")
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_record():
    first, *_ = records(EXAMPLES / "clean.csv")
    assert (first["row"], first["errors"], tuple(first["soil"])) == (2, [], PARAMETERS)
    assert first["dose_kg_ha"] == {"n": 125, "p2o5": 35, "k2o": 37.5}
    assert first["products"][0] == {"product": "DAP", "kg": 62, "when": "basal"}
    assert {"current", "potential", "tree", "raster", "limits"} <= first["suitability"].keys()
    assert 0 < first["estimates"]["b"]["deficiency_risk"] < 1


def test_refused_and_unplanned_rows_have_a_reason_and_no_dose():
    for name, status in (("lab_marathi.csv", "refused"), ("lab_tamil.csv", "no_plan")):
        *good, last = records(EXAMPLES / name)
        assert all(each["dose_kg_ha"] for each in good)
        assert (last["status"], last["dose_kg_ha"], bool(last["errors"])) == (status, None, True)


@pytest.mark.parametrize("language", ["ta", "mr", "en"])
def test_every_cause_and_the_table_are_worded(language):
    say = voice(language, "sheets")
    assert say.name("crop", "cotton") in advise(EXAMPLES / "clean.csv", "--lang", language).stdout.lower()
    for cause in get_args(Cause):
        english, own = (wording.cause(each, Problem(cause)) for each in (voice("en", "sheets"), say))
        assert (own == english) == (language == "en")


def test_exports_keep_text_as_text(tmp_path):
    (sheet := tmp_path / "in.csv").write_text("name,phone,ph\n=1+1,9000000001,7\n")
    [row] = csv.DictReader(io.StringIO(advise(sheet, "--format", "csv").stdout))
    assert (row["name"], row["phone"]) == ("'=1+1", "'+919000000001")
    advise(sheet, "--output", tmp_path / "out.xlsx")
    cells = {
        top.value: (c.value, c.data_type)
        for top, c in openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    }
    assert [cells[name] for name in ("name", "phone", "ph")] == [
        ("=1+1", "s"),
        ("+919000000001", "s"),
        (7, "n"),
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--set", "crop=banana"), "banana"),
        (("--set", "colour=red"), "colour"),
        (("--set", "crop"), "NAME=VALUE"),
        (("--unit", "p=tonnes"), "kg_acre"),
        (("--column", "Nothing=ph"), "nothing"),
        (("--output", EXAMPLES / "no" / "folder"), "folder"),
    ],
)
def test_a_bad_option_is_named(options, said):
    result = advise(EXAMPLES / "clean.csv", *options)
    assert result.exit_code and not result.stdout and said in result.stderr


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("sheets/portal_counts_not_samples.csv", "count samples by class"),
        ("samples/village_class_counts.csv", "count samples by class"),
        ("sheets/card_2017_pasted.txt", "as on a card"),
        ("sheets/icrisat_lab_sheet.xlsx", "--unit k=mg_kg"),
        ("samples/andhra_pradesh.csv", "--unit p=mg_kg"),
    ],
)
def test_real_files_that_are_refused_or_queried(shared, name, said):
    result = advise(shared / "data" / name, *PUNE_COTTON)
    assert (result.exit_code, result.stdout) == (1, "")
    assert said in result.stderr


IN_PPM = ("--unit", "p=mg_kg", "--unit", "k=mg_kg", "--column", "district=ignore")


@pytest.mark.parametrize(
    ("name", "options", "rows", "refused", "first"),
    [
        ("samples/cards_12_values.csv", (), 880, 4, {"n": 138, "p": 8.6, "k": 560, "b": 0.11}),
        ("samples/gujarat.csv", (), 1630, 0, {"n": 362, "p": 20.52, "fe": 4.25}),
        ("samples/andhra_pradesh.csv", IN_PPM, 4799, 0, {"n": None, "p": 15.971, "k": 91.84}),
        ("sheets/icrisat_lab_sheet.xlsx", IN_PPM, 4815, 73, {"p": 15.971, "k": 91.84, "b": 0.17}),
        ("sheets/gujarat_entry.csv", (), 1630, 0, {"n": 91, "p": 7.163, "k": 247, "zn": 0.52}),
        ("sheets/typos.xlsx", (), 214, 13, {"ph": 6.91, "oc": 0.49, "s": 12.13}),
    ],
)
def test_real_files_give_advice_or_a_reason(shared, name, options, rows, refused, first):
    lines = records(shared / "data" / name, *PUNE_COTTON, *options)
    assert (len(lines), sum(line["status"] == "refused" for line in lines)) == (rows, refused)
    assert all(bool(line["dose_kg_ha"]) != bool(line["errors"]) for line in lines)
    assert first.items() <= lines[0]["soil"].items()
