"""Finds reducts and minimal certain rules. A set of rows is an integer with one bit for each."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from sklearn.metrics import mutual_info_score

from models.roughset.rules import Rule
from models.roughset.table import Attributes, DecisionTable, Value, without


class _Block(NamedTuple):
    """The rows that have these values, and the rows that might because their own are unknown."""

    values: tuple[Value, ...]
    surely: int
    possibly: int


def search(table: DecisionTable) -> tuple[tuple[Attributes, ...], list[Rule]]:
    """Every reduct, smallest first, and every minimal certain rule within the first."""
    rules, decided = _walk(table)
    reducts = tuple(
        attributes
        for attributes, rows in decided.items()
        if rows == decided[table.attributes]
        and all(decided[fewer] != rows for fewer in _one_fewer(attributes))
    )
    return reducts, [rule for rule in rules if rule.conditions.keys() <= set(reducts[0])]


def eliminate(table: DecisionTable) -> tuple[tuple[Attributes, ...], list[Rule]]:
    """One reduct, and minimal certain rules enough to cover the positive region (Grzymala-Busse's LEM1).

    It drops whatever attribute or condition can go, trying the least informative first.
    """
    order = sorted(table.attributes, key=lambda at: _information(table, at))
    settled = list({table.cases[row]: row for row in sorted(table.positive_region())}.values())

    def fewest(attributes: Attributes, rows: Sequence[int]) -> Attributes:
        for at in order:
            fewer = without(attributes, at)
            if at in attributes and all(table.settles(row, fewer) for row in rows):
                attributes = fewer
        return attributes

    reduct, rules, covered = fewest(table.attributes, settled), [], 0
    for row in settled:
        if not covered >> row & 1:
            conditions = table.conditions(row, fewest(reduct, [row]))
            rows = table.surely(conditions)
            rules.append(Rule(conditions, table.decisions[row], rows.bit_count()))
            covered |= rows
    return (reduct,), rules


def _information(table: DecisionTable, attribute: int) -> float:
    codes = {value: code for code, value in enumerate(table.columns[attribute])}
    return float(mutual_info_score([codes[case[attribute]] for case in table.cases], table.decisions))


def _walk(table: DecisionTable) -> tuple[list[Rule], dict[Attributes, int]]:
    """Every minimal certain rule, and the rows that each set of attributes decides, smallest sets first."""
    cases, decisions, columns, classes = table.cases, table.decisions, table.columns, table.classes
    rules: list[Rule] = []
    decided: dict[Attributes, int] = {}
    undecided: dict[Attributes, list[_Block]] = {}
    for size in range(len(columns) + 1):
        parents, undecided = undecided, {}
        for attributes in combinations(range(len(columns)), size):
            with_fewer = 0
            for fewer in _one_fewer(attributes):
                with_fewer |= decided[fewer]
            decided[attributes], undecided[attributes] = with_fewer, []
            blocks = (
                _split(parents[attributes[:-1]], attributes[-1], columns[attributes[-1]], cases)
                if attributes
                else [_Block((), table.every_row, table.every_row)]
            )
            for block in blocks:
                if block.surely & with_fewer:
                    continue  # a shorter rule already says it
                decision = decisions[block.surely.bit_length() - 1]
                if block.possibly & ~classes[decision]:
                    undecided[attributes].append(block)
                else:
                    conditions = dict(zip(attributes, block.values, strict=True))
                    rules.append(Rule(conditions, decision, block.surely.bit_count()))
                    decided[attributes] |= block.surely
    return rules, decided


def _split(
    blocks: Iterable[_Block], column: int, having: dict[Any, int], cases: Sequence[Sequence[Value | None]]
) -> Iterable[_Block]:
    unknown = having.get(None, 0)
    for values, surely, possibly in blocks:
        left = surely & ~unknown
        while left:
            value = cases[left.bit_length() - 1][column]
            assert value is not None
            yield _Block((*values, value), surely & having[value], possibly & (having[value] | unknown))
            left &= ~having[value]


def _one_fewer(attributes: Attributes) -> Iterable[Attributes]:
    return combinations(attributes, len(attributes) - 1) if attributes else ()
