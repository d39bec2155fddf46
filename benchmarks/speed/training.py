"""`bhumitra train` as a whole process, with its tests and its report, on synthetic records."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from math import exp
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from advisory.knowledge import load_knowledge
from advisory.rice import ATTRIBUTES, RiceDecision
from advisory.tables import read_table
from benchmarks.lab_sheet import LabRow, lab_rows, write_sheet
from benchmarks.timing import BHUMITRA, SEED, Row, run, seconds
from bot.sheets.samples import sample_of

WAVENUMBERS = range(600, 4000, 4)


def graded_fields(count: int) -> Iterator[LabRow]:
    knowledge = load_knowledge()
    for row, crop in zip(lab_rows(count), cycle(("rice", "cotton", "sugarcane"))):
        row["crop"] = crop
        [verdict] = knowledge.land.assess([sample_of(row, knowledge).field])
        yield row | {"class": verdict.raster}


def rice_trials(count: int) -> Iterator[LabRow]:
    cases = [(case, dose) for dose in read_table("rice_decisions", RiceDecision) for case in dose.cases()]
    for case, dose in Random(SEED).choices(cases, k=count):
        npk = f"{dose.n_kg_ha:g}:{dose.p2o5_kg_ha:g}:{dose.k2o_kg_ha:g}"
        yield {**dict(zip(ATTRIBUTES, case, strict=True)), "npk": npk}


def soil_samples(count: int) -> Iterator[LabRow]:
    """As one KVK's would be, they are from one district, some twenty to a village."""
    for number, row in enumerate(lab_rows(count, minor_share=1)):
        yield row | {"district": "Thanjavur", "taluka": "", "village": f"Village {number // 20}"}


def spectra(count: int) -> Iterator[LabRow]:
    """One noisy peak, as high as the organic carbon."""
    random = Random(SEED)
    for number in range(count):
        carbon = round(random.uniform(0.1, 1.2), 2)
        peak = {at: carbon * exp(-(((at - 2900) / 80) ** 2)) + random.gauss(0, 0.01) for at in WAVENUMBERS}
        yield {"soil_id": f"S{number}", "oc": carbon, **{str(at): round(peak[at], 4) for at in peak}}


def compare() -> Iterator[Row]:
    kinds = {
        "suitability": (graded_fields, 5000),
        "rice": (rice_trials, 5000),
        "nutrients": (soil_samples, 5000),
        "spectra": (spectra, 500),
    }
    with TemporaryDirectory() as name:
        for kind, (records, many) in kinds.items():
            for count in (200, many):
                sheet = write_sheet(Path(name, "records.csv"), list(records(count)))
                train = partial(run, BHUMITRA, "train", kind, sheet, "--output", Path(name, "model.json"))
                [time_s] = seconds(train, rounds=1)
                yield Row(f"`train {kind}`, {count:,} records", time_s, "s")
