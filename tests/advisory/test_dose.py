import csv
from itertools import product
from typing import get_args

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.cultivation import _cultivation, _options, cultivation_of, options
from advisory.dose import Npk, dose_for
from advisory.dose_table import specificity
from advisory.field import Duration, Establishment, Field, SoilDepth, Variety, Water
from advisory.rice import RiceRule
from tests.advisory.strategies import fields

MEDIUM = Card(n_kg_ha=300, p_kg_ha=15, k_kg_ha=200)
SAMBA = Field(district="thanjavur", crop="rice", season="samba", water="irrigated")


def dose_of(field, knowledge):
    return advise([field], knowledge)[0].dose


@pytest.mark.parametrize(
    ("changes", "row", "npk"),
    [
        ({}, "D004", (150, 50, 50)),
        ({"season": "thaladi"}, "D003", (150, 50, 50)),
        ({"card": Card(n_kg_ha=210, p_kg_ha=18, k_kg_ha=300)}, "D004", (125, 35, 37.5)),
        ({"card": Card(oc_pct=0.3)}, "D004", (125, 35, 50)),
        ({"card": MEDIUM, "season": "kuruvai"}, "D001", (120, 40, 50)),
        ({"card": MEDIUM, "variety": "white_ponni", "establishment": "wet_seeded"}, "D006", (75, 50, 50)),
        ({"card": MEDIUM, "variety": "white_ponni", "water": "rainfed"}, "D010", (50, 25, 25)),
        ({"card": Card(n_kg_ha=700), "yield_t_ha": "4-5"}, "D004", (75, 30, 50)),
        ({"variety": "hybrid", "water": None}, "D005", (175, 60, 60)),
        ({"crop": "maize", "variety": "hybrid", "card": Card(n_kg_ha=200)}, "D021", (250, 75, 75)),
        ({"district": "beed", "crop": "cotton", "water": "rainfed"}, "D079", (120, 60, 60)),
        ({"district": "pune", "crop": "cotton", "water": "rainfed"}, "D078", (90, 45, 45)),
        ({"district": "pune", "crop": "wheat", "sowing_month": 12}, "D065", (90, 60, 40)),
        (
            {"district": "pune", "crop": "sugarcane", "ratoon": True, "season": "adsali"},
            "D091",
            (250, 115, 115),
        ),
        (
            {"district": "solapur", "crop": "sorghum", "season": "rabi", "water": "rainfed"},
            "D061",
            (50, 25, 25),
        ),
    ],
)
def test_worked_doses(knowledge, changes, row, npk):
    dose = dose_of(replace(SAMBA, **changes), knowledge)
    assert (dose.row_id, dose.final) == (row, npk)


def test_no_row_gives_no_dose(knowledge):
    [advice] = advise([Field(district="pune", crop="sugarcane", water="rainfed")], knowledge)
    assert (advice.dose, advice.plan) == (None, None)


def test_every_crop_has_a_dose_in_every_district(knowledge):
    everywhere = [
        Field(district=key, crop=crop) for key in knowledge.districts for crop in knowledge.calendar.crops
    ]
    assert len(everywhere) == 74 * 16
    assert all(advice.plan for advice in advise(everywhere, knowledge))


def test_two_rows_never_tie(knowledge):
    regions = {(place.state, place.region): place for place in knowledge.districts.values()}
    unknown_or = [[None, *get_args(kind)] for kind in (Variety, Duration, Establishment, SoilDepth)]
    for place, crop in product(regions.values(), knowledge.calendar.crops):
        seasons = {
            knowledge.doses.season(Field(crop=crop, sowing_month=month), place.state): month
            for month in range(1, 13)
        }
        for month, water, soil, ratoon, variety, duration, establishment, depth in product(
            seasons.values(), get_args(Water), (None, "black"), {False, crop == "sugarcane"}, *unknown_or
        ):
            field = Field(
                crop=crop, sowing_month=month, water=water, soil_type=soil, ratoon=ratoon,
                variety=variety, duration=duration, establishment=establishment, soil_depth=depth,
            )  # fmt: skip
            rows = knowledge.doses.matches(field, place)
            assert len(rows) < 2 or specificity(rows[0]) > specificity(rows[1]), (field, rows)


@settings(max_examples=300)
@given(fields, st.sampled_from(["n_kg_ha", "p_kg_ha", "k_kg_ha", "oc_pct"]), st.floats(1, 10))
def test_more_in_the_soil_never_raises_the_dose(knowledge, field, name, times):
    assume(getattr(field.card, name) is not None)
    richer = replace(field, card=replace(field.card, **{name: getattr(field.card, name) * times}))
    before, after = dose_of(field, knowledge), dose_of(richer, knowledge)
    assume(before)
    assert all(later <= earlier for earlier, later in zip(before.final, after.final, strict=True))


@settings(max_examples=300)
@given(
    st.data(),
    st.tuples(*[st.floats(0, 400)] * 3),
    st.tuples(*[st.sampled_from([None, 50, 75, 100, 125, 150])] * 3),
)
def test_the_guard_holds_whatever_a_rule_says(knowledge, data, learned, pcts):
    row = data.draw(st.sampled_from(list(knowledge.doses.rows.values())))
    dose = dose_for(row, pcts, by_rule=True, rule=RiceRule({}, *learned, 1))
    assert all(usual * 0.5 <= kg <= usual * 1.5 for kg, usual in zip(dose.final, dose.general, strict=True))
    assert dose.final.n_kg_ha <= (row.n_max_kg_ha or 1000)


@pytest.mark.parametrize(
    ("rule", "basis"), [(None, "no_rule"), (RiceRule({}, 13, 50, 50, 9), "rule_out_of_band")]
)
def test_a_missing_or_wild_rule_gives_way_to_the_general_dose(knowledge, rule, basis):
    dose = dose_for(knowledge.doses.rows["D003"], (100, 100, 100), by_rule=True, rule=rule)
    assert (dose.final, dose.basis) == (Npk(150, 50, 50), basis)


def test_our_table_keeps_the_published_figures(knowledge, shared):
    published = list(csv.DictReader((shared / "facts/doses.csv").open()))
    assert len(published) == len(knowledge.doses.rows)
    for figures in published:
        row = knowledge.doses.rows[figures["id"]]
        for name in ("n_kg_ha", "p2o5_kg_ha", "k2o_kg_ha", "s_kg_ha"):
            assert getattr(row, name) == float(figures[name] or 0)
        for name in ("n_split", "p_split", "k_split"):
            assert "|".join(getattr(row, name)) == figures[name]


@pytest.mark.parametrize(
    ("crop", "sown", "water"),
    [
        ("cotton", {"season": "purattasi"}, "rainfed"),
        ("cotton", {"sowing_month": 9}, "rainfed"),
        ("cotton", {"sowing_month": 8}, "irrigated"),
        ("groundnut", {"sowing_month": 3}, "rainfed"),
        ("rice", {"sowing_month": 7}, "irrigated"),
    ],
)
def test_irrigation_is_not_assumed_from_a_month_that_is_sown_both_ways(knowledge, crop, sown, water):
    [advice] = advise([Field(district="salem", crop=crop, **sown)], knowledge)
    assert advice.field.water == water


@given(fields, st.booleans())
def test_a_district_is_grown_as_the_one_that_stands_for_it(knowledge, field, tested):
    assert cultivation_of(field, tested, knowledge) == _cultivation.__wrapped__(field, tested, knowledge)


@given(fields, st.sampled_from(["ratoon", "variety", "duration", "soil_depth", "yield_t_ha", "straw"]))
def test_a_question_is_skipped_early_only_if_it_changes_nothing(knowledge, field, name):
    assert options(name, field, True, knowledge) == _options.__wrapped__(name, field, True, knowledge)
