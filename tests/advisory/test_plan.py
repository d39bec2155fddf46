import csv

import pytest
from hypothesis import assume, given, settings
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.dose import Npk
from advisory.field import ACRES_PER_HECTARE, Field
from advisory.products import mix
from tests.advisory.strategies import fields

HECTARE = Field(district="salem", water="irrigated", area_acre=ACRES_PER_HECTARE)


def totals(knowledge, **changes):
    return advise([replace(HECTARE, **changes)], knowledge)[0].plan.totals()


@settings(max_examples=600)
@given(fields)
def test_the_products_add_up_to_the_dose(knowledge, field):
    [advice] = advise([field], knowledge)
    assume(advice.plan)
    for index, kg_ha in enumerate(advice.dose.final):
        delivered = sum(
            kg * knowledge.products[name].npk_pct[index] / 100 for name, kg in advice.plan.totals().items()
        )
        assert delivered == pytest.approx(kg_ha * field.area_acre / ACRES_PER_HECTARE, rel=0.05)


def test_a_batch_gives_what_single_fields_give(knowledge):
    batch = [
        replace(HECTARE, crop=crop, card=Card(n_kg_ha=200 + 30 * n))
        for n, crop in enumerate(knowledge.calendar.crops)
    ]
    assert advise(batch, knowledge) == [advise([field], knowledge)[0] for field in batch]


def test_no_dap_where_its_nitrogen_would_overshoot(knowledge):
    bought = totals(knowledge, crop="rice", establishment="wet_seeded")
    assert "DAP" not in bought
    assert bought["SSP"] == 312


def test_only_a_measured_deficiency_is_bought_for(knowledge):
    assert "borax" not in totals(knowledge, crop="maize")
    bought = totals(knowledge, crop="maize", card=Card(b_mg_kg=0.2, zn_mg_kg=0.6))
    assert bought["borax"] == 10
    assert "zinc sulphate heptahydrate" not in bought


def test_a_small_plot_gets_grams_of_borax_and_not_a_kilo(knowledge):
    assert totals(knowledge, crop="sorghum", area_acre=0.1, card=Card(b_mg_kg=0.2))["borax"] == 0.2


@pytest.mark.parametrize(
    ("crop", "card", "sulphur_kg"),
    [
        ("cotton", Card(s_mg_kg=4), 55),
        ("sunflower", Card(), 20),
        ("groundnut", Card(ph=9), 80),
        ("rice", Card(s_mg_kg=4), 40),
    ],
)
def test_sulphur_is_the_larger_need_less_what_other_products_bring(knowledge, crop, card, sulphur_kg):
    bought = totals(knowledge, crop=crop, card=card)
    assert sum(kg * knowledge.products[name].s_pct / 100 for name, kg in bought.items()) == pytest.approx(
        sulphur_kg, rel=0.05
    )


@pytest.mark.parametrize("card", [Card(ph=9.2), Card(ec_ds_m=2.5)])
def test_problem_soil_gets_no_gypsum_rate(knowledge, card):
    assert totals(knowledge, crop="groundnut")["gypsum"] == 400
    assert "gypsum" not in totals(knowledge, crop="groundnut", card=card)


def test_our_arithmetic_reproduces_the_national_portal(knowledge, shared):
    columns = {
        ("DAP", "urea", "MOP"): ("option1_dap_kg_ha", "option1_urea_kg_ha", "both_options_mop_kg_ha"),
        ("SSP", "urea", "MOP"): ("option2_ssp_kg_ha", "option2_urea_kg_ha", "both_options_mop_kg_ha"),
    }
    rows = list(csv.DictReader((shared / "data/checks/portal_doses.csv").open()))
    assert len(rows) == 37
    for row in rows:
        dose = Npk(*(float(row[f"implied_{name}"]) for name in ("n", "p2o5", "k2o")))
        for names, printed in columns.items():
            products = [knowledge.products[name] for name in names]
            amounts = mix(dose, products)
            for product, column in zip(products, printed, strict=True):
                if row[column]:
                    assert amounts.get(product, 0) == pytest.approx(float(row[column]), abs=0.02), row
