"""Tests the shipped models on what ships with them. No labelled field records are public."""

from random import Random
from typing import get_args
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from advisory.card import MINOR_NUTRIENTS, Card
from advisory.field import Field, Slope, SoilType, Water
from advisory.knowledge import Knowledge
from advisory.rice import ATTRIBUTES, RiceDecision
from advisory.risks import LEVELS, AreaProfiles, Cell
from advisory.tables import read_table
from advisory.training import rice, suitability
from advisory.training.results import Evaluation, GradedField, Kind, Plot, RiceCase, Series, Table

FIELDS, SEED = 10_000, 3
ONE_TALUKA_IN = 5
# For each of pH, OC, N, P and K, a value in the low, medium and high class.
IN_CLASS = ((5, 7, 9), (0.3, 0.6, 1), (200, 400, 700), (5, 15, 40), (80, 200, 400))


def evaluations(knowledge: Knowledge) -> dict[Kind, Evaluation]:
    cases = [
        RiceCase(dict(zip(ATTRIBUTES, case, strict=True)), row.n_kg_ha, row.p2o5_kg_ha, row.k2o_kg_ha)
        for row in read_table("rice_decisions", RiceDecision)
        for case in row.cases()
    ]
    return {
        "suitability": replace(
            suitability.evaluate(_raster_graded(knowledge), knowledge), warnings=("against_raster",)
        ),
        "rice": replace(rice.evaluate(cases, knowledge), warnings=("against_own_table",)),
        "nutrients": _risks(knowledge),
    }


def _raster_graded(knowledge: Knowledge) -> list[GradedField]:
    random, land = Random(SEED), knowledge.land
    districts, crops = list(knowledge.districts), list(land.rasters)
    fields = [
        Field(
            district=random.choice(districts),
            crop=random.choice(crops),
            sowing_month=random.randint(1, 12),
            water=random.choice(get_args(Water)),
            soil_type=random.choice(get_args(SoilType)),
            slope=random.choices(get_args(Slope), (8, 1, 1))[0],
            card=Card(
                ph=round(random.gauss(7.2, 0.8), 1),
                ec_ds_m=round(random.expovariate(2), 2),
                n_kg_ha=random.randint(100, 700),
                p_kg_ha=random.randint(4, 50),
                k_kg_ha=random.randint(70, 600),
            ),
        )
        for _ in range(FIELDS)
    ]
    return [GradedField(field, each.raster) for field, each in zip(fields, land.assess(fields), strict=True)]


def _risks(knowledge: Knowledge) -> Evaluation:
    """The error in the share of deficient samples, for talukas that the model is built without."""
    kept, held_out = list[Cell](), list[Cell]()
    for cell in knowledge.area_profiles.cells:
        (kept if crc32(cell.taluka.encode()) % ONE_TALUKA_IN else held_out).append(cell)
    found = AreaProfiles(kept, knowledge.districts, knowledge.ratings).estimate(list(map(_field, held_out)))
    predicted = np.array([[each[name].deficiency_risk for name in MINOR_NUTRIENTS] for each in found])
    known, actual = (np.array([[*c.deficient_shares().values()] for c in own]) for own in (kept, held_out))
    mean = np.average(known, axis=0, weights=[cell.samples for cell in kept])
    errors = {
        key: tuple(np.average(abs(guess - actual), axis=0, weights=[c.samples for c in held_out]).tolist())
        for key, guess in (("mae", predicted), ("mae_of_mean", mean))
    }
    series = tuple(Series(key, MINOR_NUTRIENTS, own) for key, own in errors.items())
    rows = tuple(zip(MINOR_NUTRIENTS, *errors.values(), strict=True))
    return Evaluation(
        figures={"held_out_rows": len(held_out)},
        tables=(Table("share_errors", ("nutrient", *errors), rows),),
        plots=(Plot("share_errors", "bars", "nutrient", "mae", series),),
        warnings=("against_other_talukas",),
    )


def _field(cell: Cell) -> Field:
    levels = (cell.ph, cell.oc, cell.n, cell.p, cell.k)
    ph, oc, n, p, k = (values[LEVELS.index(level)] for values, level in zip(IN_CLASS, levels, strict=True))
    return Field(district=cell.district, card=Card(ph, None, oc, n, p, k))
