import csv

import pytest

from advisory.units import Reading


@pytest.mark.parametrize(
    ("reading", "inside"),
    [
        (Reading("n", 100, "kg_acre"), 247.1),
        (Reading("p", 10, "mg_kg"), 22.4),
        (Reading("p", 45.82, oxide=True), 20),
        (Reading("k", 100, "kg_acre", oxide=True), 205.13),
        (Reading("oc", 4.5, "g_kg"), 0.45),
        (Reading("ec", 320, "us_cm"), 0.32),
        (Reading("s", 22.4, "kg_ha"), 10),
    ],
)
def test_a_stated_unit_is_converted(knowledge, reading, inside):
    resolved = knowledge.resolve([reading])
    assert resolved.card.measured() == {reading.parameter: pytest.approx(inside, abs=0.01)}
    assert not resolved.doubted


@pytest.mark.parametrize(
    ("readings", "oxides"),
    [
        ([Reading("p", 29.16, rating="medium")], ("p",)),
        ([Reading("p", 29.16, rating="high")], ()),
        ([Reading("p", 4.19, rating="very_low"), Reading("k", 122.85, rating="low")], ("p", "k")),
        ([Reading("p", 40, normal_high=57), Reading("k", 200)], ("p", "k")),
        ([Reading("p", 40, normal_high=25), Reading("k", 200, normal_high=280)], ()),
        ([Reading("p", 40, oxide=True), Reading("k", 200)], ("p",)),
        ([Reading("p", 12, rating="low"), Reading("k", 300, rating="high")], ("p",)),
    ],
)
def test_what_the_card_prints_settles_oxide_against_element(knowledge, readings, oxides):
    assert knowledge.resolve(readings).oxides == oxides


@pytest.mark.parametrize("reading", [Reading("ph", 78), Reading("n", -5), Reading("ph", 7, "kg_ha")])
def test_an_impossible_value_is_refused_and_not_mended(knowledge, reading):
    resolved = knowledge.resolve([reading])
    assert [problem.parameter for problem in resolved.refused] == [reading.parameter]
    assert resolved.card.measured() == {}


@pytest.mark.parametrize(
    ("readings", "doubts"),
    [
        ([Reading("n", 139)], ["unit_unclear"]),
        ([Reading("n", 139, "kg_ha")], []),
        ([Reading("n", 200), Reading("k", 90, "kg_acre")], ["unit_unclear"]),
        ([Reading("zn", 0)], ["unlikely"]),
        ([Reading("k", 90, rating="high")], ["rating_differs"]),
    ],
)
def test_an_unlikely_value_is_doubted(knowledge, readings, doubts):
    assert [doubt.kind for doubt in knowledge.resolve(readings).doubted] == doubts


@pytest.mark.parametrize(
    ("parameter", "value", "rating"),
    [
        ("n", 279.9, "low"), ("n", 280, "medium"), ("n", 560, "medium"), ("p", 25, "medium"),
        ("p", 50, "high"),
        ("k", 600.1, "very_high"), ("zn", 0.6, "sufficient"), ("ph", 6, "normal"), ("ph", 8.5, "normal"),
    ],
)  # fmt: skip
def test_a_value_on_a_limit_takes_the_class_nearer_medium(knowledge, parameter, value, rating):
    assert knowledge.ratings.band(parameter, value).rating == rating


def test_a_real_oxide_card_is_rated_as_printed(knowledge, shared):
    rows = list(csv.DictReader((shared / "data/checks/card_2017.csv").open()))[2:]
    printed = {row["parameter"].lower(): row["printed_rating"].lower().replace("very ", "") for row in rows}
    readings = [
        Reading(name, float(row["value"]), rating=printed[name])
        for name, row in zip(printed, rows, strict=True)
    ]
    assert knowledge.ratings.rate(knowledge.resolve(readings).card) == printed
