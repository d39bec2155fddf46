"""Base doses for rice, from the rules that the rough-set learner finds in our decision table."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Literal, get_args

from msgspec import Struct

from advisory.field import Duration, DurationDays, Establishment, State, Straw, Texture, Water, YieldBand
from advisory.tables import read_table
from models.roughset import RoughSetClassifier, Rule, RuleSet

ATTRIBUTES = ("state", "water", "establishment", "variety", "season", "yield_t_ha", "straw")
# What a KVK's rules may test: our table's attributes, our classes of duration, and the paper's other four.
VALUES: Mapping[str, tuple[str, ...]] = {
    "state": get_args(State),
    "water": get_args(Water),
    "establishment": get_args(Establishment),
    "variety": ("inbred", "hybrid"),
    "season": ("wet", "dry"),
    "yield_t_ha": get_args(YieldBand),
    "straw": get_args(Straw),
    "duration": get_args(Duration),
    "duration_days": get_args(DurationDays),
    "texture": get_args(Texture),
    "manure": ("yes", "no"),
    "low_lying": ("yes", "no"),
}


class RiceDecision(Struct, frozen=True):
    """One dose, for every combination of the listed values."""

    state: tuple[State, ...]
    water: tuple[Water, ...]
    establishment: tuple[Establishment, ...]
    variety: tuple[Literal["inbred", "hybrid"], ...]
    season: tuple[Literal["wet", "dry"], ...]
    yield_t_ha: tuple[YieldBand, ...]
    straw: tuple[Straw, ...]
    n_kg_ha: float
    p2o5_kg_ha: float
    k2o_kg_ha: float
    source: str

    def cases(self) -> Iterable[tuple[str, ...]]:
        return product(*(getattr(self, attribute) for attribute in ATTRIBUTES))


class RiceRule(Struct, frozen=True):
    conditions: dict[str, str]
    n_kg_ha: float
    p2o5_kg_ha: float
    k2o_kg_ha: float
    support: int  # the kinds of field in the decision table that it covers


class RiceRules:
    """`rules` is plain data: `RiceRules(rules)` predicts the same after they are saved and loaded."""

    def __init__(self, rules: Iterable[RiceRule]) -> None:
        self.rules = tuple(sorted(rules, key=lambda rule: (-rule.support, len(rule.conditions))))
        self.attributes = tuple(dict.fromkeys(name for rule in self.rules for name in rule.conditions))
        doses = [(rule.n_kg_ha, rule.p2o5_kg_ha, rule.k2o_kg_ha) for rule in self.rules]
        self._rule_set = RuleSet(
            Rule(
                {self.attributes.index(name): value for name, value in rule.conditions.items()},
                doses.index(dose),
                rule.support,
            )
            for rule, dose in zip(self.rules, doses, strict=True)
        )

    def predict(self, cases: Sequence[Mapping[str, str | None]]) -> list[RiceRule | None]:
        """The best supported rule that fires for each case; None where none fires or they conflict."""
        positions = (self._rule_set.match([*map(case.get, self.attributes)]) for case in cases)
        return [None if position is None else self.rules[position] for position in positions]


def learn_rice_rules(decisions: Iterable[RiceDecision]) -> RiceRules:
    doses: dict[tuple[float, float, float], int] = {}
    cases, labels = [], []
    for decision in decisions:
        label = doses.setdefault((decision.n_kg_ha, decision.p2o5_kg_ha, decision.k2o_kg_ha), len(doses))
        for case in decision.cases():
            cases.append(case)
            labels.append(label)
    by_label = list(doses)
    return RiceRules(
        RiceRule(
            {ATTRIBUTES[column]: str(value) for column, value in rule.conditions.items()},
            *by_label[rule.decision],
            rule.support,
        )
        for rule in RoughSetClassifier().fit(cases, labels).rules_
    )


def load_rice_rules() -> RiceRules:
    return learn_rice_rules(read_table("rice_decisions", RiceDecision))
