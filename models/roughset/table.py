"""A decision table, and what rough-set theory says of it. Rows and columns count from 0."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

Value = str | float
Case = Sequence[Value | None]
Attributes = tuple[int, ...]


def members_by_value(values: Iterable[Value | None]) -> dict[Any, int]:
    """The positions that hold each value, as an integer with one bit for each."""
    members: dict[Any, int] = {}
    for position, value in enumerate(values):
        members[value] = members.get(value, 0) | 1 << position
    return members


class DecisionTable:
    """None is unknown, and discerns a row from no other (Kryszkiewicz's tolerance relation)."""

    def __init__(self, cases: Iterable[Case], decisions: Iterable[int]) -> None:
        self.cases = [tuple(case) for case in cases]
        self.decisions = list(decisions)
        self.columns = [members_by_value(column) for column in zip(*self.cases, strict=True)]
        self.classes = members_by_value(self.decisions)
        self.attributes = tuple(range(len(self.columns)))
        self.every_row = (1 << len(self.cases)) - 1
        self._allowing = [
            {value: rows | column.get(None, 0) for value, rows in column.items()} for column in self.columns
        ]

    def elementary_sets(self, attributes: Attributes | None = None) -> list[set[int]]:
        """The classes of the indiscernibility relation: rows with the same values and the same blanks."""
        groups = defaultdict(set)
        for row in range(len(self.cases)):
            groups[tuple(self.conditions(row, attributes).items())].add(row)
        return list(groups.values())

    def lower(self, target: Collection[int], attributes: Attributes | None = None) -> set[int]:
        """The rows that are surely in the target."""
        outside = self.every_row & ~sum(1 << row for row in set(target))
        return {row for row in target if not self.possibly(self.conditions(row, attributes)) & outside}

    def upper(self, target: Collection[int], attributes: Attributes | None = None) -> set[int]:
        """The rows that may be in the target."""
        rows = set(range(len(self.cases)))
        return rows - self.lower(rows.difference(target), attributes)

    def accuracy(self, target: Collection[int], attributes: Attributes | None = None) -> float:
        """1 for a crisp set, and less for a rough one."""
        return len(self.lower(target, attributes)) / len(self.upper(target, attributes)) if target else 1

    def positive_region(self, attributes: Attributes | None = None) -> set[int]:
        """The rows whose decision the attributes settle."""
        return {row for row in range(len(self.cases)) if self.settles(row, attributes)}

    def discernibility_matrix(self) -> dict[tuple[int, int], Attributes]:
        """What tells each pair of rows apart. It grows as the rows squared; no search uses it."""
        return {
            (first, second): tuple(
                at for at in self.attributes if one[at] != other[at] and None not in (one[at], other[at])
            )
            for (first, one), (second, other) in combinations(enumerate(self.cases), 2)
        }

    def core(self) -> Attributes:
        """The attributes that every reduct has."""
        settled = self.positive_region()
        return tuple(
            at
            for at in self.attributes
            if not all(self.settles(row, without(self.attributes, at)) for row in settled)
        )

    def conditions(self, row: int, attributes: Attributes | None = None) -> dict[int, Value]:
        case, chosen = self.cases[row], self.attributes if attributes is None else attributes
        return {at: value for at in chosen if (value := case[at]) is not None}

    def settles(self, row: int, attributes: Attributes | None = None) -> bool:
        alike = self.possibly(self.conditions(row, attributes))
        return alike & self.classes[self.decisions[row]] == alike

    def possibly(self, conditions: Mapping[int, Value]) -> int:
        """One bit for each row that meets the conditions, or might."""
        rows = self.every_row
        for at, value in conditions.items():
            rows &= self._allowing[at][value]
        return rows

    def surely(self, conditions: Mapping[int, Value]) -> int:
        rows = self.every_row
        for at, value in conditions.items():
            rows &= self.columns[at].get(value, 0)
        return rows


def without(attributes: Attributes, dropped: int) -> Attributes:
    return tuple(at for at in attributes if at != dropped)
