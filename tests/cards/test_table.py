"""From cells to readings, with no OCR."""

import csv
from itertools import chain, zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisory.card import PARAMETERS
from advisory.knowledge import load_knowledge
from bot.cards.cells import Cell
from bot.cards.table import card_in

VALUES = ["7.7", "0.04", "0.35", "200.63", "4.19", "122.85", "26.5", "0.27", "0.63", "0.71", "6.41", "1.65"]
UNITS = ["", "dS/m", "%", "", "", "", *["ppm"] * 6]


def page(rows):
    return [
        Cell(text, 100 * x, 100 * x + 60, 30 * y, 20, score=0.3 if text == "?" else 1)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
        if text
    ]


def values(rows):
    return {reading.parameter: reading.value for reading in card_in(page(rows)).readings}


def unlabelled(texts=VALUES):
    return [[str(at + 1), "?", text, unit] for at, (text, unit) in enumerate(zip(texts, UNITS, strict=True))]


def test_the_real_card_of_2017_gives_its_values_and_oxides(shared):
    with (shared / "data/checks/card_2017.csv").open() as file:
        rows = [row[:5] for row in csv.reader(file)][1:]
    card = card_in(page([[str(at + 1), *row] for at, row in enumerate(rows)]))
    assert [reading.value for reading in card.readings] == [float(row[1]) for row in rows]
    assert load_knowledge().resolve(card.readings).oxides == ("p", "k")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.dictionaries(st.integers(1, 11), st.sampled_from(["", "--"]), max_size=6))
def test_a_blank_keeps_its_row(blanks):
    texts = [blanks.get(at, text) for at, text in enumerate(VALUES)]
    kept = {name: float(VALUES[at]) for at, name in enumerate(PARAMETERS) if at not in blanks}
    assert values(unlabelled(texts)) == kept


def test_rows_that_cannot_be_counted_are_declined():
    rows = [row[1:] for row in unlabelled()]
    assert not values(rows[1:])
    assert not values(rows[:7] + rows[8:])
    assert not values([*rows[:7], ["?", "3.3", "ppm"], *rows[7:]])
    assert not values([rows[1], rows[0], *rows[2:]])


def test_another_order_of_minor_nutrients_shows_in_their_limits():
    rows = unlabelled()
    rows[7].append("> 4.5")
    assert not values(rows)


def test_two_columns_of_values_are_declined():
    assert not values([[name, text, "1.5"] for name, text in zip(PARAMETERS, VALUES, strict=True)])


def test_the_head_and_the_doses_are_not_values():
    head = [["K. Raman", "45"], ["Survey No.", "119"]]
    results = [["pH", "7.2"], ["EC", "0.3"], ["Nitrogen", "210.5"], ["Zinc", "--"]]
    doses = [["", "", "Zinc", "25"], ["", "", "Boron", "10"]]
    assert values(head + results + doses) == {"ph": 7.2, "ec": 0.3, "n": 210.5}


def test_values_may_follow_a_colon_or_stand_under_their_labels():
    expected = {"ph": 7.2, "ec": 0.3, "n": 210.5}
    assert values([["pH: 7.2"], ["EC: 0.3 dS/m"], ["Available Nitrogen: 210.5 kg/ha"]]) == expected
    assert values([["pH", "EC", "Nitrogen (N)"], ["7.2", "0.3", "210.5 kg/ha"]]) == expected


def test_a_number_that_has_lost_its_point_is_left_out():
    assert values(unlabelled(["77", "004", *VALUES[2:]])).keys() == set(PARAMETERS[2:])


EXPECTED = dict(zip(PARAMETERS, map(float, VALUES), strict=True))


def side_by_side(*tables):
    width = len(tables[0][0])
    return [list(chain(*parts)) for parts in zip_longest(*tables, fillvalue=[""] * width)]


@pytest.mark.parametrize("depth", [4, 6, 7, 9])
def test_the_rows_may_run_on_in_further_columns(depth):
    rows = unlabelled()
    tables = [rows[top : top + depth] for top in range(0, 12, depth)]
    assert values(side_by_side(*tables)) == EXPECTED


def test_columns_need_no_row_numbers():
    rows = [row[1:] for row in unlabelled()]
    assert values(rows) == EXPECTED
    assert values(side_by_side(rows[:6], rows[6:])) == EXPECTED


def test_columns_that_are_not_the_twelve_rows_in_turn_are_declined():
    rows = [row[1:] for row in unlabelled()]
    assert not values(side_by_side(rows[:6], rows[:6]))
    assert not values(side_by_side(rows[:6], rows[7:]))
    assert not values(side_by_side(rows[:6], rows[5:]))
    assert not values(side_by_side(rows[::2], rows[1::2]))
    no_units = [[label, text, "ppm" * (unit == "ppm")] for label, text, unit in rows]
    assert not values(side_by_side(no_units[::2], no_units[1::2]))
    assert not values([[*row, "?", "1.5"] for row in rows])


def test_a_table_of_doses_beside_the_results_is_not_read():
    names = ["Sulphur", "Zinc", "Boron", "Iron", "Manganese", "Copper"]
    doses = [[str(at + 1), name, "2.5", "kg/ha"] for at, name in enumerate(names)]
    assert values(side_by_side(unlabelled(), doses)) == EXPECTED
    assert values(side_by_side(doses, unlabelled())) == EXPECTED
    assert not values(side_by_side(unlabelled()[:8], doses))


def test_fewer_than_twelve_rows_go_by_their_labels_alone():
    rows = unlabelled()[:6]
    assert not values(rows)
    for row, label in zip(rows, ["pH", "EC", "OC", "N", "P", "K"], strict=True):
        row[1] = label
    assert values(side_by_side(rows[:3], rows[3:])) == dict(list(EXPECTED.items())[:6])


def test_a_numbered_table_alongside_is_cut_off_though_its_amounts_are_illegible():
    results = [row[1:] for row in unlabelled()]
    doses = [row for at in range(6) for row in ([str(at + 1), "?", "?"], ["", "", ""])]
    assert values(side_by_side(results, doses)) == EXPECTED
    assert values(side_by_side(doses, unlabelled())) == EXPECTED


RESULTS = [["pH", "7.2", ""], ["EC", "0.3", "dS/m"], ["Nitrogen", "210.5", ""]]


@pytest.mark.parametrize("unit", ["kg/ha", "kg/acre", "kg", "किलो/हेक्टर"])
def test_doses_are_not_taken_for_the_values_that_a_card_lacks(unit):
    minor = [["Sulphur", "20.5", unit], ["Zinc", "2.5", unit], ["Boron", "1.5", unit]]
    major = [["Nitrogen", "100.5", unit], ["Phosphorus", "50.5", unit], ["Potassium", "37.5", unit]]
    assert values(side_by_side(RESULTS, minor)) == {"ph": 7.2, "ec": 0.3, "n": 210.5}
    assert not values(minor) and not values(major) and not values(major + minor)
    assert not values(list(zip(*minor, strict=True)))


@pytest.mark.parametrize("unit", ["ppm", "mg/kg", "mg kg-1"])
def test_minor_nutrients_in_their_own_unit_are_values(unit):
    minor = [["Sulphur", "20.5", unit], ["Zinc", "2.5", unit], ["Boron", "1.5", unit]]
    assert values(side_by_side(RESULTS, minor)).items() >= {"s": 20.5, "zn": 2.5, "b": 1.5}.items()


def test_a_value_does_not_borrow_the_unit_of_a_dose_alongside():
    card = card_in(page([*RESULTS[:2], [*RESULTS[2], "?", "50 kg/acre"], ["Zinc", "0.4"], ["Iron", "4.4"]]))
    assert [each.unit for each in card.readings if each.parameter == "n"] == [None] and card.ask_unit


@pytest.mark.parametrize(
    "text", ["32 .55", "32. 55", "32 . 55", "32·55", "32'55", "32 55", "32.5 5", "3 2.55"]
)
def test_a_number_that_has_come_apart_is_left_out(text):
    assert values([*RESULTS, ["Sulphur", text]]).keys() == {"ph", "ec", "n"}


@pytest.mark.parametrize("text", ["32", ": 32", "32 ppm", "32 (10-20)", "32 > 10", "32.0 ppm"])
def test_a_number_may_have_its_unit_or_range_after_it(text):
    assert values([*RESULTS, ["Sulphur", text]])["s"] == 32


AROUND = [[], [["?", "3.83"]], [["?", "3.83"], ["?", "?"]], [["87 kg", "33.5 kg"], ["Urea", "MOP"]]]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    headings=st.sets(st.sampled_from([3, 6, 7])),
    blanks=st.sets(st.integers(1, 11), max_size=2),
    lost_units=st.sets(st.integers(1, 11), max_size=5),
    above=st.sampled_from(AROUND),
    below=st.sampled_from(AROUND),
)
def test_illegible_headings_and_stray_numbers_never_shift_a_value(headings, blanks, lost_units, above, below):
    rows = []
    for at, (text, unit) in enumerate(zip(VALUES, UNITS, strict=True)):
        rows += [["?"]] * (at in headings)
        rows.append(["?", text * (at not in blanks), unit * (at not in lost_units)])
    assert values([*above, *rows, *reversed(below)]).items() <= EXPECTED.items()
