import csv
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from advisory.calendar import Calendar, Window
from advisory.card import Card
from advisory.field import Field, Slope, SoilDepth, SoilType, Water
from advisory.places import District
from advisory.suitability import FACTORS, GRADES, Limit
from advisory.suitability.climate import Climate
from advisory.suitability.grades import RANK, tree_stands
from advisory.suitability.raster import CropRaster, Kinds, Range
from advisory.suitability.training import train
from advisory.tables import read_table
from benchmarks.suitability import shipped_land, unseen_fields
from models.c45.tree import Node, Step, Tree

CALENDAR = Calendar(read_table("calendar", Window))
STATES = {district.key: district.state for district in read_table("districts", District)}
GOOD, UNSUITABLE = ("S1", "S2"), ("N1", "N2")
ORDINARY_CARD = Card(ph=7.6, ec_ds_m=0.3, oc_pct=0.45, n_kg_ha=220, p_kg_ha=15, k_kg_ha=300)
SEASON_MONTHS = {
    "kharif": (6, 7, 8),
    "rabi": (9, 10, 11),
    "summer": (12, 1, 2),
    "whole_year": range(1, 13),
    "kuruvai_kar_sornavari": (4, 5, 6, 7),
    "samba_thaladi_pishanam": (8, 9, 10),
    "navarai": (12, 1),
}


def maybe(strategy):
    return st.none() | strategy


FIELDS = st.builds(
    Field,
    district=st.sampled_from(sorted(STATES)),
    crop=st.sampled_from(CALENDAR.crops),
    sowing_month=st.integers(1, 12),
    water=st.sampled_from(get_args(Water)),
    soil_type=maybe(st.sampled_from(get_args(SoilType))),
    soil_depth=maybe(st.sampled_from(get_args(SoilDepth))),
    slope=maybe(st.sampled_from(get_args(Slope))),
    card=st.builds(
        Card, ph=maybe(st.floats(3, 11)), ec_ds_m=maybe(st.floats(0, 6)), n_kg_ha=maybe(st.floats(0, 900))
    ),
)


@pytest.fixture(scope="module")
def land():
    return shipped_land()


@pytest.fixture(scope="module")
def judge(land):
    return lambda *where, **rest: land.assess([field(*where, **rest)])[0]


def field(district, crop, month, water="rainfed", **rest):
    return Field(district=district, crop=crop, sowing_month=month, water=water, **rest)


def main_crops(shared):
    """For each main crop of a district, a field for every month of its season's window."""
    with (shared / "facts/district_crop_area.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["main_crop"] == "yes"]
    for row in rows:
        district, crop, season = row["district"].lower().replace(" ", "_"), row["crop"], row["season"]
        state = STATES[district]
        irrigated = crop in ("sugarcane", "wheat") or (crop == "rice" and (state, season) != ("MH", "kharif"))
        sown = {month for window in CALENDAR.windows(state, crop) for month in window.months}
        yield [
            field(district, crop, month, "irrigated" if irrigated else "rainfed", card=ORDINARY_CARD)
            for month in sown.intersection(SEASON_MONTHS[season])
        ]


@pytest.mark.parametrize("soil_type", ["black", "clay", "alluvial", "loam", "red", None])
def test_districts_can_grow_their_main_crops_in_the_worst_month_of_the_season(land, shared, soil_type):
    worst = []
    for fields in main_crops(shared):
        verdicts = land.assess([replace(one, soil_type=soil_type, slope="plain") for one in fields])
        worst.append(max((verdict.current for verdict in verdicts), key=RANK.get))
    assert len(worst) == 147
    assert not set(worst) & set(UNSUITABLE)
    assert sum(grade in GOOD for grade in worst) >= 0.8 * len(worst)


@pytest.mark.parametrize(("district", "crop"), [("solapur", "sorghum"), ("akola", "chickpea")])
def test_rabi_crops_live_on_the_moisture_in_black_soil(judge, district, crop):
    assert judge(district, crop, 10, soil_type="black").current in GOOD
    dry = judge(district, crop, 10, soil_type="black", stored_moisture_mm=0)
    assert (dry.current, dry.limits[0].factor) == ("N1", "rainfall")
    assert dry.potential in GOOD


@pytest.mark.parametrize("ph", [8.0, 8.3, 8.5])
@pytest.mark.parametrize("crop", ["cotton", "soybean", "sorghum", "pigeonpea", "green_gram"])
def test_alkaline_black_soil_grows_its_usual_crops(judge, crop, ph):
    assert judge("akola", crop, 6, soil_type="black", card=Card(ph=ph, oc_pct=0.3)).current == "S1"


def test_low_nutrients_cost_one_class_that_fertiliser_mends(judge):
    verdict = judge("akola", "cotton", 6, card=Card(n_kg_ha=20, p_kg_ha=1, k_kg_ha=10))
    assert (verdict.current, verdict.potential) == ("S2", "S1")
    assert verdict.limits[0] == Limit("n", "S2", 20, "low", 280, None, (), changeable=True)


def test_too_much_rain_is_marginal_at_worst(judge):
    limits = [limit for crop in CALENDAR.crops for limit in judge("ratnagiri", crop, 6).limits]
    assert {limit.grade for limit in limits if limit.factor == "rainfall"} == {"S2", "S3"}


@pytest.mark.parametrize("soil_type", [*get_args(SoilType), None])
def test_rainfed_rice_is_marginal_in_ramanathapuram_and_fails_in_solapur(judge, soil_type):
    assert {judge("ramanathapuram", "rice", m, soil_type=soil_type).current for m in (8, 9, 10)} == {"S3"}
    assert {judge("solapur", "rice", m, soil_type=soil_type).current for m in range(1, 13)} == {"N1"}


@pytest.mark.parametrize("district", ["solapur", "ahilyanagar", "beed", "thoothukudi", "karur"])
def test_cane_in_a_dry_district_needs_irrigation(judge, district):
    for month in range(1, 13):
        assert judge(district, "sugarcane", month, soil_type="black").current == "N1"
        assert judge(district, "sugarcane", month, "irrigated", soil_type="black").current in GOOD


def test_wheat_fails_in_the_warm_season_everywhere_below_the_hills(judge):
    plains = STATES.keys() - {"nilgiris"}
    assert {judge(d, "wheat", m, "irrigated").potential for d in plains for m in range(3, 8)} == {"N2"}


def test_nothing_mends_sorghum_on_sand(judge):
    verdict = judge("akola", "sorghum", 6, "irrigated", soil_type="sandy")
    assert (verdict.current, verdict.potential) == ("N2", "N2")
    assert "black" in verdict.limits[0].expected_kinds


@given(FIELDS, st.sampled_from([Card(ph=9.5), Card(ec_ds_m=4)]))
def test_very_alkaline_or_saline_soil_suits_no_crop(land, one, card):
    assert land.assess([replace(one, card=card)])[0].current in UNSUITABLE


def test_no_crop_can_be_sown_rainfed_in_a_rainless_month(land):
    fields = [
        field(climate.district, crop, month, soil_type="black")
        for climate in read_table("climate", Climate)
        for month, rain_mm in enumerate(climate.rain_mm, 1)
        if rain_mm < 10
        for crop in CALENDAR.crops
    ]
    assert {verdict.current for verdict in land.assess(fields)} == set(UNSUITABLE)


def test_unknown_factors_limit_nothing_and_are_named(judge):
    verdict = judge("thanjavur", "rice", 8, "irrigated")
    assert (verdict.tree, verdict.raster, verdict.limits) == ("S1", "S1", ())
    assert verdict.unchecked == ("soil_type", "slope", "ph", "ec", "n", "p", "k")


@given(FIELDS)
def test_irrigation_and_ignorance_never_lower_the_rasters_class(land, one):
    unknown = replace(one, soil_type=None, soil_depth=None, slope=None, card=Card())
    verdict, *eased = land.assess([one, replace(one, water="irrigated"), unknown])
    assert RANK[verdict.potential] <= RANK[verdict.current]
    assert all(RANK[other.raster] <= RANK[verdict.raster] for other in eased)


def test_staff_override_the_normals(judge):
    assert judge("solapur", "rice", 6, rain_mm=1200).current == "S1"
    assert judge("solapur", "rice", 6, "irrigated", temperature_c=12).current == "N2"


def test_the_tree_stands_within_one_class_but_never_turns_n_into_s():
    overruled = {(tree, raster) for tree in GRADES for raster in GRADES if not tree_stands(tree, raster)}
    assert {("S3", "N1"), ("S1", "S3"), ("N1", "S2")} <= overruled
    assert not {("S1", "S2"), ("S3", "S2"), ("N1", "S3"), ("N1", "N2")} & overruled


def test_the_raster_overrules_a_wrong_tree():
    land = shipped_land()
    land.tree = Tree(land.tree.features, GRADES, (Node(1, (0, 0, 1, 0, 0)),))
    cards = (Card(), Card(n_kg_ha=100), Card(ph=9.5))
    verdicts = land.assess([field("akola", "cotton", 6, card=card) for card in cards])
    assert [(one.current, one.disagreed) for one in verdicts] == [("S1", True), ("S3", False), ("N1", True)]


def test_the_shipped_tree_equals_the_raster_on_unseen_fields(land):
    verdicts = land.assess(unseen_fields(land, 90, seed=3))
    assert sum(verdict.tree == verdict.raster for verdict in verdicts) >= 0.999 * len(verdicts)


def test_a_new_crop_takes_only_rows_and_training(land):
    rules = [replace(rule, crop="cowpea") for rule in land.rasters["green_gram"].rules]
    raster = CropRaster("cowpea", rules)
    tree = train({"cowpea": raster}, fields_a_branch=1500)
    assert tree == train({"cowpea": raster}, fields_a_branch=1500)
    dry = [10, *raster.ideals[1:]]
    assert tree.predict([["cowpea", "rainfed", *dry], ["cowpea", "irrigated", *dry]]) == ["N1", "S1"]


def test_faulty_limits_are_refused():
    with pytest.raises(ValueError, match="out of order"):
        Range(factor="ph", s1_low=8, s1_high=6, source="")
    with pytest.raises(ValueError, match="each slope once"):
        Kinds(factor="slope", s1=("plain",), source="")
    with pytest.raises(ValueError, match="no limits for rainfall"):
        CropRaster("cowpea", [])


def test_crops_rank_by_class_then_by_area(land):
    ranked = land.rank(field("solapur", None, 10, soil_type="black"))
    crops, ranks = [crop for crop, _ in ranked], [RANK[verdict.current] for _, verdict in ranked]
    assert ranks == sorted(ranks)
    assert set(crops[:2]) == {"sorghum", "chickpea"}
    assert "cotton" not in crops


def test_no_crop_is_offered_far_from_its_window(land):
    assert land.rank(field("akola", None, 4, "irrigated")) == []


def test_every_district_orders_every_crop(land):
    for district in STATES:
        assert sorted(land.common_crops(district)) == sorted(CALENDAR.crops)
    assert land.common_crops("mayiladuthurai") == land.common_crops("nagapattinam")
    assert land.common_crops("mayiladuthurai")[0] == "rice"


def test_staff_see_each_factor_and_the_trees_path(land):
    explanation = land.explain(field("akola", "cotton", 6, card=Card(ph=9.5)))
    readings = {reading.factor: reading for reading in explanation.readings}
    assert tuple(readings) == FACTORS
    assert (readings["ph"].grade, readings["ph"].expected_high, readings["k"].grade) == ("N1", 8.5, None)
    assert explanation.path[0] == Step("crop", "=", "cotton")
    assert Step("ph", ">", 9) in explanation.path
