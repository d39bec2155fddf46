"""TNAU's target-yield equations, and when they may be used."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.field import Field
from advisory.targets import target_for

NPK = ("n", "p2o5", "k2o")
CARD = Card(n_kg_ha=220, p_kg_ha=20, k_kg_ha=350)
RICE = Field(district="thanjavur", crop="rice", sowing_month=6, area_acre=2.471, card=CARD)


def aimed(knowledge, field=RICE, series="Noyyal", t_ha=7, p_test="olsen", credit=True):
    return target_for(field, series, t_ha, p_test, credit, knowledge)


def test_the_equations_reproduce_the_printed_tables(knowledge, shared):
    with (shared / "data/checks/stcr_reckoner.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["check"] != "anomaly"]
    errors = []
    for row in rows:
        equation = knowledge.equations[row["equation_id"]]
        credit = equation.manure_credit_kg_ha
        if not row["manure"].startswith("FYM"):  # we offer no green manure, so its credit is the table's
            credit = tuple(float(row[f"credit_{n}_fitted"] or kg) for n, kg in zip(NPK, credit, strict=True))
        card = Card(n_kg_ha=float(row["sn"]), p_kg_ha=float(row["sp"]), k_kg_ha=float(row["sk"]))
        dose = equation.dose(card, float(row["target"]) / (10 if row["t_unit"] == "q/ha" else 1), credit)
        errors += [abs(kg - float(row[f"printed_{n}"])) for n, kg in zip(NPK, dose, strict=True)]
    print(f"{len(rows)} rows, worst error {max(errors):.2f} kg")
    assert len(rows) == 376
    assert max(errors) <= 1.5


def test_a_target_gives_the_equations_dose_with_or_without_the_credit(knowledge):
    fields = [replace(RICE, target=aimed(knowledge, credit=credit)) for credit in (True, False)]
    credited, plain = advise(fields, knowledge)
    assert credited.dose.final == pytest.approx((137.9, 57.8, 25))
    assert plain.dose.base == pytest.approx((192.9, 82.8, 34.3))
    assert plain.dose.final.p2o5_kg_ha == 75


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(0, 900), st.floats(0, 400), st.floats(0, 1500))
def test_every_equation_is_reachable_guarded_and_has_its_manure(knowledge, n, p, k):
    for each in knowledge.equations.values():
        grown = {name: (getattr(each, name) or [None])[0] for name in ("water", "variety", "sowing_month")}
        field = replace(RICE, crop=each.crop, card=Card(n_kg_ha=n, p_kg_ha=p, k_kg_ha=k), **grown)
        target = aimed(knowledge, field, each.name, each.highest_t_ha, each.p_test)
        [advice] = advise([replace(field, target=target)], knowledge)
        assert advice.dose.target.equation == each.id
        for kg, usual in zip(advice.dose.final, advice.dose.general, strict=True):
            assert usual / 2 <= kg <= usual * 1.5
        assert not target.manure_credit or advice.plan.totals()["FYM"] == 12_500


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"field": replace(RICE, district="solapur")}, "no_equation"),
        ({"series": "Ooty"}, "no_series"),
        ({"series": "Noyyal or Irugur"}, "no_series"),
        ({"field": replace(RICE, water="rainfed")}, "grown_otherwise"),
        ({"t_ha": 8}, "target_range"),
        ({"field": replace(RICE, card=Card(oc_pct=0.4, p_kg_ha=20, k_kg_ha=350))}, "needs_npk"),
        ({"p_test": "bray"}, "other_p_test"),
        ({"series": "Ambasamudram SRI", "field": replace(RICE, sowing_month=10)}, "other_p_test"),
    ],
)
def test_a_refusal_names_its_cause(knowledge, asked, cause):
    assert aimed(knowledge, **asked).cause == cause


@pytest.mark.parametrize(
    "change",
    [{"crop": "maize"}, {"card": replace(CARD, n_kg_ha=221)}, {"sowing_month": 10}, {"water": "rainfed"}],
)
def test_a_target_lapses_with_what_it_was_set_for(knowledge, change):
    changed = replace(RICE, **change)
    lapsed, usual = advise([replace(changed, target=aimed(knowledge)), changed], knowledge)
    assert (lapsed.dose, lapsed.plan) == (usual.dose, usual.plan)
