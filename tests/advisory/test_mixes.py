from datetime import date, timedelta

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.dose_table import shares
from advisory.field import ACRES_PER_HECTARE, Field
from advisory.plan import by_stage, deficiency_rates, sulphur_wanted
from advisory.products import Product
from advisory.tables import read_table
from advisory.timing import GAP, is_due, season_of
from tests.advisory.strategies import fields

NPK_PRODUCTS = [product.name for product in read_table("products", Product) if product.nutrients]
some_products = st.lists(st.sampled_from(NPK_PRODUCTS), unique=True, max_size=4).map(tuple)


def delivered(applications, index, knowledge):
    return sum(each.kg * knowledge.products[each.product].npk_pct[index] / 100 for each in applications)


@settings(max_examples=1000)
@given(fields, some_products, some_products)
def test_each_way_delivers_the_dose_split_by_split(knowledge, field, have, lacking):
    [advice] = advise([replace(field, have=have, lacking=lacking)], knowledge)
    assume(advice.plan)
    hectares = field.area_acre / ACRES_PER_HECTARE
    n_split = shares(knowledge.doses.rows[advice.dose.row_id].n_split)
    for plan in filter(None, (advice.plan, advice.alternative)):
        bought = plan.totals().keys() & set(NPK_PRODUCTS)
        assert len(bought) <= 4
        assert advice.unmet == "shop" or not bought & (set(lacking) - set(have))
        for index, kg_ha in enumerate(advice.dose.final):
            assert delivered(plan.applications, index, knowledge) == pytest.approx(kg_ha * hectares, rel=0.05)
        for when, group in by_stage(plan.applications).items():
            rounding = 1.05
            assert (
                delivered(group, 0, knowledge)
                <= advice.dose.final[0] * hectares * n_split.get(when, 0) * rounding
            )
    assert advice.unmet or set(have) <= advice.plan.totals().keys()


@settings(max_examples=600)
@given(fields)
def test_the_cheapest_never_costs_more_than_urea_dap_and_mop(knowledge, field):
    [advice] = advise([field], knowledge)
    assume(advice.plan)
    row, (n, p2o5, k2o) = knowledge.doses.rows[advice.dose.row_id], advice.dose.final
    dap = p2o5 / 0.46
    assume(
        all(
            dap * share * 0.18 <= n * shares(row.n_split).get(when, 0)
            for when, share in shares(row.p_split).items()
        )
    )
    kg_ha = {"DAP": dap, "urea": (n - dap * 0.18) / 0.46, "MOP": k2o / 0.6}
    usual_rs = sum(kg * knowledge.products[name].rs_per_kg for name, kg in kg_ha.items())
    hectares, gypsum = field.area_acre / ACRES_PER_HECTARE, knowledge.products["gypsum"]
    deficient = [name for name, rating in advice.ratings.items() if rating == "deficient"]
    state = knowledge.districts[field.district].state
    rates = deficiency_rates(deficient, state, field.crop, knowledge.deficiency_rates)
    wanted_kg = sulphur_wanted(row, rates, advice.soil_problems, gypsum) * hectares
    brought_kg = sum(
        kg * knowledge.products[name].s_pct / 100 * 1.05  # for the rounding
        for name, kg in advice.plan.totals().items()
        if name in NPK_PRODUCTS
    )
    gypsum_saved_rs = min(wanted_kg, brought_kg) * 100 / gypsum.s_pct * gypsum.rs_per_kg
    assert advice.plan.cost_rs - gypsum_saved_rs <= usual_rs * hectares + 0.5


@pytest.mark.parametrize(("card", "carrier"), [(Card(), "gypsum"), (Card(ph=9.2), "sulphur 90%")])
def test_a_mix_is_charged_for_the_sulphur_that_it_leaves_to_buy(knowledge, card, carrier):
    field = Field(district="salem", crop="black_gram", water="irrigated", card=card)
    [advice] = advise([field], knowledge)
    assert advice.plan.totals().keys() == {"urea", "SSP", "MOP", "FYM"}
    assert carrier in advice.alternative.totals()
    assert advice.alternative.cost_rs < advice.plan.cost_rs


@settings(max_examples=300)
@given(fields)
def test_a_late_farmer_never_gets_two_splits_at_once_or_late_nitrogen(knowledge, field):
    planted_on = date(2027, 6, 1)
    stages = tuple(
        (name, planted_on + timedelta(day)) for name, day in (("earthing_up", 130), ("tasselling", 50))
    )
    [advice] = advise([replace(field, planted_on=planted_on, stage_dates=stages)], knowledge)
    assume(advice.plan)
    season = season_of(advice, knowledge)
    last_n = max(step.end for step in season.steps if delivered(step.applications, 0, knowledge))
    for today in (planted_on + timedelta(day) for day in range(200)):
        left = season.remaining(today)
        due = [step for step in left if is_due(step, today)]
        assert len(due) <= 1
        if due:
            assert today <= last_n or not delivered(due[0].applications, 0, knowledge)
            assert all(step.start - today >= GAP for step in left[1:] if step.start) or today == due[0].start
