"""Rules as plain data. A set of rules is an integer with one bit for each."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from models.roughset.table import DecisionTable, Value, members_by_value


class Validation(Struct, frozen=True):
    """Of the held-out rows that meet a rule's conditions, those with its decision and those with another."""

    supporting: int
    opposing: int

    @property
    def accuracy(self) -> float | None:
        met = self.supporting + self.opposing
        return self.supporting / met if met else None

    def passes(self, threshold: float) -> bool:
        """A rule that no held-out row meets is not refuted."""
        return self.accuracy is None or self.accuracy >= threshold


class Rule(Struct, frozen=True):
    """`conditions` maps a column to its value; `decision` is a position in the list of classes."""

    conditions: dict[int, Value]
    decision: int
    support: int

    def validate(self, held_out: DecisionTable) -> Validation:
        met = held_out.surely(self.conditions)
        supporting = (met & held_out.classes.get(self.decision, 0)).bit_count()
        return Validation(supporting, met.bit_count() - supporting)


class RuleSet:
    """Finds the rule that decides a case. Saved rules work without their table."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(sorted(rules, key=lambda rule: (-rule.support, len(rule.conditions))))
        self._every_rule = (1 << len(self.rules)) - 1
        self._deciding = members_by_value(rule.decision for rule in self.rules)
        self._tests: list[tuple[int, dict[Any, int], int]] = []
        for column in sorted({column for rule in self.rules for column in rule.conditions}):
            requiring = members_by_value(rule.conditions.get(column) for rule in self.rules)
            indifferent = requiring.pop(None, 0)
            allowing = {value: members | indifferent for value, members in requiring.items()}
            self._tests.append((column, allowing, indifferent))

    def match(self, case: Sequence[Value | None]) -> int | None:
        """The position of the best supported rule that fires; None if none fires or they disagree."""
        fired = self._every_rule
        for column, allowing, indifferent in self._tests:
            fired &= allowing.get(case[column], indifferent)
        if not fired:
            return None
        first = (fired & -fired).bit_length() - 1
        return None if fired & ~self._deciding[self.rules[first].decision] else first
