"""The figures of Lavanya, Iyengar, Saleem Durai and Raguchander, "Rough Set Model for Nutrition Management
in Site Specific Rice Growing Areas", IJISA 6(10), 2014. Its rows and rules count from 1."""

from itertools import product

import pytest
from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.cultivation import options
from advisory.field import Field
from advisory.rice import VALUES, RiceRule
from advisory.training.rice import Model, installed
from models.roughset import DecisionTable, RoughSetClassifier, Validation

TABLE_1 = DecisionTable(
    [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (2, 2), (2, 3)], [2, 1, 1, 2, 2, 1, 1, 2]
)
TRANSPLANTED, WET, DRY = {"establishment": "transplanted"}, {"season": "wet"}, {"season": "dry"}
LOW, HIGH = {"low_lying": "yes"}, {"low_lying": "no"}
Y4, Y5, Y6 = ({"yield_t_ha": band} for band in ("4-5", "5-6", "6-7"))
D90, D100, D110 = ({"duration_days": band} for band in ("90-99", "100-109", "110-119"))
# Table 12's conditions, dose, support and non-support, then Table 14's accuracy.
TABLE_12 = [
    (TRANSPLANTED | Y4, (13, 5, 0), 23, 0, 100),
    (TRANSPLANTED | LOW, (47, 10, 0), 15, 0, 100),
    (TRANSPLANTED | Y4 | LOW, (66, 15, 10), 3, 4, 40),
    (Y4 | HIGH, (66, 15, 10), 5, 3, 62),
    (TRANSPLANTED | Y6, (97, 20, 21), 3, 3, 50),
    (D100 | Y5 | LOW, (97, 20, 21), 5, 5, 50),
    (D90 | DRY, (106, 25, 32), 4, 9, 42),
    (DRY | TRANSPLANTED | HIGH, (100, 25, 30), 4, 3, 57),
    (WET | LOW, (114, 30, 20), 2, 5, 28),
    (Y5 | HIGH, (114, 30, 20), 2, 6, 33.33),
    (DRY | D110, (114, 30, 20), 1, 5, 16),
    ({"establishment": "dry_seeded"}, (114, 30, 20), 1, 6, 16.67),
    (D100 | Y6 | LOW, (114, 30, 20), 1, 3, 16.67),
    (WET | LOW, (126, 35, 26), 3, 6, 33.33),
    (D110 | Y6 | HIGH, (126, 35, 26), 3, 5, 33.33),  # printed as 100-119 days; Table 13 has 110-119
    (DRY | D100, (136, 35, 26), 17, 0, 100),
]
CARD = Card(n_kg_ha=200, p_kg_ha=15, k_kg_ha=400)
FIELD = Field(
    district="vellore",
    crop="rice",
    sowing_month=9,
    water="irrigated",
    establishment="transplanted",
    card=CARD,
)


def numbered(rows):
    return sorted(row + 1 for row in rows)


def test_table_1_gives_the_equivalence_classes_of_table_2():
    assert sorted(map(numbered, TABLE_1.elementary_sets())) == [[1], [2], [3], [4], [5, 7], [6, 8]]


def test_table_1_is_rough_and_needs_both_attributes():
    ones = {row for row, decision in enumerate(TABLE_1.decisions) if decision == 1}
    assert numbered(TABLE_1.lower(ones)) == [2, 3]
    assert numbered(TABLE_1.upper(ones)) == [2, 3, 5, 6, 7, 8]
    assert TABLE_1.accuracy(ones) == 1 / 3
    model = RoughSetClassifier().fit(TABLE_1.cases, TABLE_1.decisions)
    assert (model.reducts_, model.core_, model.quality_) == (((0, 1),), (0, 1), 0.5)
    assert sorted(map(numbered, TABLE_1.elementary_sets((1,)))) == [[1, 4], [2, 5, 7], [3, 6, 8]]


def test_table_3_is_wrong_in_two_cells():
    """Rows X2 to X8. A digit is an attribute, and `d` marks rows that only the decision tells apart."""
    printed = ["2", "2 2", "1 12 12", "1 1 12 2", "2 12 1 2 2", "12 1 12 2 d 2", "12 12 1 2 2 d 2"]
    cells = {(x, y): cell for y, line in enumerate(printed, 1) for x, cell in enumerate(line.split())}
    matrix = TABLE_1.discernibility_matrix()
    ours = {pair: "".join(str(at + 1) for at in cell) or "d" for pair, cell in matrix.items()}
    assert ours.keys() == cells.keys()
    assert [numbered(pair) for pair in ours if ours[pair] != cells[pair]] == [[1, 5], [1, 6]]


def test_accuracies_from_table_12s_counts():
    checks = {number: Validation(*row[2:4]) for number, row in enumerate(TABLE_12, 1)}
    percents = {number: round(100 * check.accuracy, 1) for number, check in checks.items()}
    disagreeing = {number: pct for number, pct in percents.items() if abs(pct - TABLE_12[number - 1][4]) >= 1}
    assert disagreeing == {3: 42.9, 7: 30.8, 10: 25, 12: 14.3, 13: 25, 15: 37.5}
    assert [number for number, check in checks.items() if check.passes(0.4)] == [1, 2, 3, 4, 5, 6, 8, 16]


@pytest.mark.parametrize("chosen", [range(16), *([at] for at in range(16))], ids=str)
def test_the_papers_rules_never_get_a_dose_past_the_guard(knowledge, chosen):
    rules = tuple(RiceRule(TABLE_12[at][0], *TABLE_12[at][1], TABLE_12[at][2]) for at in chosen)
    choices = {
        "district": ("vellore", "thanjavur", "raigad"),
        "sowing_month": (1, 9),
        "water": VALUES["water"],
        "low_lying": (True, False),
        **{name: VALUES[name] for name in ("establishment", "yield_t_ha", "duration_days")},
    }
    fields = [replace(FIELD, **dict(zip(choices, each, strict=True))) for each in product(*choices.values())]
    doses = [advice.dose for advice in advise(fields, installed(Model(rules), knowledge)) if advice.dose]
    assert any(dose.rule for dose in doses)
    for dose in doses:
        for given in (dose.base, dose.final):
            assert all(usual / 2 <= kg <= usual * 1.5 for kg, usual in zip(given, dose.general, strict=True))


def asked(field, knowledge, tested=True):
    names = ("duration_days", "texture", "manure", "low_lying")
    return {name: answers for name in names if (answers := options(name, field, tested, knowledge))}


def test_an_attribute_is_asked_exactly_when_it_can_change_the_dose(knowledge):
    rules = (
        RiceRule({"texture": "sandy", "manure": "yes"} | WET, 120, 50, 60, 2),
        RiceRule(LOW | DRY, 110, 40, 40, 2),
        RiceRule(D90 | DRY, 13, 5, 0, 2),  # the guard refuses it
    )
    local = installed(Model(rules), knowledge)
    assert asked(FIELD, knowledge) == asked(FIELD, local, tested=False) == {}
    assert asked(FIELD, local) == {"texture": ("clay", "sandy"), "manure": (True, False)}
    assert asked(replace(FIELD, soil_type="clay"), local) == {}
    assert asked(replace(FIELD, soil_type="sandy"), local) == {"manure": (True, False)}
    assert asked(replace(FIELD, sowing_month=1, low_lying=False), local) == {"low_lying": (True, False)}
    [advice] = advise([replace(FIELD, soil_type="sandy", manure=True)], local)
    assert advice.dose.base == (120, 50, 60)


def test_an_attribute_is_asked_when_any_answer_beats_none(knowledge):
    rules = tuple(RiceRule({"manure": answer}, 120, 50, 50, 2) for answer in VALUES["manure"])
    assert asked(FIELD, installed(Model(rules), knowledge)) == {"manure": (True, False)}


def test_our_classes_of_duration_are_asked_where_only_a_rule_needs_them(knowledge):
    field = replace(FIELD, district="raigad", sowing_month=6)
    local = installed(Model((RiceRule({"duration": "short"}, 80, 50, 50, 2),)), knowledge)
    assert options("duration", field, True, knowledge) == ()
    assert options("duration", field, True, local) == VALUES["duration"]
