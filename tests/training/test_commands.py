import csv
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app

EXAMPLES = Path(__file__).parents[2] / "examples" / "training"
SHEET = """district,crop,sowing_month,water,soil_type,ph,ec,oc,n,p,k
Thanjavur,rice,9,irrigated,clay,7.2,0.3,0.3,400,15,200
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheet.csv").write_text(SHEET)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_trained_models_change_the_advice(run):
    options = []
    for kind in ("suitability", "rice", "nutrients"):
        assert run("train", kind, EXAMPLES / f"synthetic_{kind}.csv").exit_code == 0
        page = Path(f"{kind}.model.html").read_text()
        assert "<svg" in page
        assert not re.findall(r"<(?:dt|th|h3|summary|p [^>]*)>([a-z]\w*)<", page), "keys without words"
        options += ["--model", f"{kind}.model.json"]
    before, after = (
        json.loads(run("advise", "sheet.csv", "--format=jsonl", *o).stdout) for o in ([], options)
    )
    assert (before["suitability"]["current"], after["suitability"]["current"]) == ("S1", "S2")
    assert after["dose_kg_ha"] == {"n": 130, "p2o5": 44, "k2o": 56} != before["dose_kg_ha"]
    assert after["estimates"]["zn"]["value_mg_kg"] == pytest.approx(1.3 * 0.3, rel=0.2)
    assert after["estimates"]["s"] == before["estimates"]["s"]
    assert after["knowledge_version"] != before["knowledge_version"]


def test_a_lab_gets_estimates_with_ranges_and_its_headers_stay_text(run):
    spectra = (EXAMPLES / "synthetic_spectra.csv").read_text().replace(",C,", ",=<b>C,", 1)
    Path("scans.csv").write_text(spectra)
    run("train", "spectra", "scans.csv")
    assert "<b>C" not in Path("spectra.model.html").read_text()
    first = next(csv.DictReader(run("predict", "spectra.model.json", "scans.csv").stdout.splitlines()))
    assert (first["test"], first["basis"]) == ("'=<b>C", "estimated")
    assert float(first["low_80"]) <= float(first["value"]) <= float(first["high_80"])
    assert float(first["value"]) == pytest.approx(float(spectra.splitlines()[1].split(",")[1]), rel=0.1)
    assert "flatter" in run("evaluate", "spectra", "scans.csv", "--model", "spectra.model.json").stdout
    assert "of the kind “spectra”" in run("advise", "sheet.csv", "--model", "spectra.model.json").stderr


def test_the_shipped_models_say_what_they_were_tested_on(run):
    out = run("evaluate").stdout
    assert "not accuracy on real fields" in out and "learned from" in out and "built without" in out


def test_faults_end_with_a_cause(run):
    Path("few.csv").write_text("water,npk\nirrigated,150:50:50\n")
    for words, cause in {
        ("train", "rice", "few.csv"): "too few usable rows",
        ("train", "rice", "absent.csv"): "Cannot use absent.csv",
        ("advise", "sheet.csv", "--model", "few.csv"): "not a model file",
        ("train", "rice", "few.csv", "-o", "few.csv"): "overwrite",
    }.items():
        result = run(*words)
        assert result.exit_code and cause in result.stderr
