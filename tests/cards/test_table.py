"""From cells to readings, with no OCR."""

import csv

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
        Cell(text, 100 * x, 100 * x + 60, 30 * y, 20)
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
