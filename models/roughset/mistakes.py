"""Sets aside the stray rows of real records, since one of them spoils every short rule that it meets."""

from collections import Counter, defaultdict

from models.roughset.table import Attributes, DecisionTable, without


def without_mistakes(table: DecisionTable, min_certainty: float) -> DecisionTable:
    """Ziarko's variable precision, within the attributes that predict best.

    Where `min_certainty` of the rows that are alike in them agree, the rest go. So do rows blank in them.
    """
    attributes = _most_predictive(table)
    kept: list[int] = []
    for rows in table.elementary_sets(attributes):
        if len(table.conditions(min(rows), attributes)) == len(attributes):
            [(usual, count)] = Counter(table.decisions[row] for row in rows).most_common(1)
            agreed = count / len(rows) >= min_certainty
            kept += (row for row in rows if not agreed or table.decisions[row] == usual)
    if not kept:
        return table
    return DecisionTable((table.cases[row] for row in kept), (table.decisions[row] for row in kept))


def _most_predictive(table: DecisionTable) -> Attributes:
    """Drops the least missed attribute, one at a time, and takes the best set met on the way."""
    attributes = table.attributes
    tried = [(_hits(table, attributes), attributes)]
    while attributes:
        fewer = [without(attributes, at) for at in attributes]
        hits, attributes = max((_hits(table, each), each) for each in fewer)
        tried.append((hits, attributes))
    return max(tried, key=lambda pair: pair[0])[1]


def _hits(table: DecisionTable, attributes: Attributes) -> int:
    """The rows whose decision is the commonest among the other rows like them."""
    votes: defaultdict[object, Counter[int]] = defaultdict(Counter)
    for case, decision in zip(table.cases, table.decisions, strict=True):
        votes[tuple(map(case.__getitem__, attributes))][decision] += 1
    ranked = (sorted([0, *count.values()]) for count in votes.values())
    return sum(first for *_, second, first in ranked if first - 1 > second)
