"""Learns rice rules from a KVK's own records, by rough sets."""

import dataclasses
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from msgspec import Struct, structs

from advisory.dose import Npk, dose_for
from advisory.knowledge import Knowledge
from advisory.rice import ATTRIBUTES, VALUES, RiceRule, RiceRules
from advisory.training.results import (
    Evaluation,
    Plot,
    Progress,
    RiceCase,
    Series,
    Table,
    Trained,
    UnfitRecords,
    judged,
    unwatched,
)
from models.roughset import DecisionTable, RoughSetClassifier

MIN_SUPPORT, MIN_ACCURACY = 2, 0.6  # the paper's, from its sections VI and V
# Our own rules.
MIN_RECORDS = 20
MIN_CERTAINTY = 0.75
HELD_OUT_SHARE = 0.2  # once to validate the rules, and once more to score those that pass
MAX_ROWS_SHOWN, MAX_DOSES_SHOWN = 200, 20
SEED = 1


class Model(Struct, frozen=True):
    rules: tuple[RiceRule, ...]

    def __post_init__(self) -> None:
        for rule in self.rules:
            _check(rule.conditions)


def installed(model: Model, knowledge: Knowledge) -> Knowledge:
    return dataclasses.replace(knowledge, rice_rules=RiceRules(model.rules))


def train(
    records: Sequence[RiceCase], knowledge: Knowledge, progress: Progress = unwatched
) -> Trained[Model]:
    if len(records) < MIN_RECORDS:
        raise UnfitRecords("too_few_rows", MIN_RECORDS)
    for record in records:
        _check(record.attributes)
    seen = {name: {record.attributes.get(name) for record in records} - {None} for name in VALUES}
    names = [name for name, values in seen.items() if len(values) > 1]
    labels = {dose: label for label, dose in enumerate(sorted(set(map(_dose, records))))}
    if len(labels) < 2:
        raise UnfitRecords("one_class", 2)
    if not names:
        raise UnfitRecords("no_values")
    # Records of irrigated inbreds alone say nothing of other rice, so every rule names what they all share.
    scope = {name: str(*seen[name]) for name in ATTRIBUTES if len(seen[name]) == 1}

    def table(part: Sequence[RiceCase]) -> tuple[Any, list[int]]:
        return [[*map(each.attributes.get, names)] for each in part], [labels[_dose(each)] for each in part]

    progress(0, 2)
    shuffled, size = Random(SEED).sample(records, len(records)), round(len(records) * HELD_OUT_SHARE)
    held_out, validating, learning = shuffled[:size], shuffled[size : 2 * size], shuffled[2 * size :]
    learner = RoughSetClassifier(MIN_SUPPORT, MIN_CERTAINTY).fit(*table(learning))
    progress(1, 2)
    doses, kept, rows = list(labels), [], []
    for found, validation in zip(learner.rules_, learner.validate(*table(validating)), strict=True):
        conditions = scope | {names[at]: str(value) for at, value in found.conditions.items()}
        dose, passes = doses[int(learner.classes_[found.decision])], validation.passes(MIN_ACCURACY)
        if passes:
            kept.append(RiceRule(conditions, *dose, found.support))
        premise = " and ".join(f"{name} = {value}" for name, value in conditions.items())
        rows.append(
            (premise, _text(dose), found.support, *structs.astuple(validation), validation.accuracy, passes)
        )

    model = Model(tuple(kept))
    new, old = evaluate(held_out, installed(model, knowledge)), evaluate(held_out, knowledge)
    reducts = [", ".join(names[at] for at in reduct) for reduct in learner.reducts_]
    columns = ("conditions", "dose", "support", "supporting", "opposing", "accuracy", "kept")
    evaluation = Evaluation(
        figures=new.figures
        | {
            "rows": len(records),
            "held_out_rows": size,
            "quality": learner.quality_,
            "core": ", ".join(names[at] for at in learner.core_),
            "exact_search": learner.exact_,
            "candidate_rules": len(rows),
            "min_support": MIN_SUPPORT,
            "min_accuracy": MIN_ACCURACY,
        },
        tables=(
            Table("reducts", ("attributes",), tuple((reduct,) for reduct in reducts[:MAX_ROWS_SHOWN])),
            _approximations(DecisionTable(*table(learning)), doses),
            Table("rules", columns, tuple(rows[:MAX_ROWS_SHOWN])),
        ),
        plots=new.plots,
        warnings=new.warnings,
        verdicts=(judged("accuracy", new, old),),
    )
    progress(2, 2)
    return Trained(model, evaluation)


def evaluate(records: Sequence[RiceCase], knowledge: Knowledge) -> Evaluation:
    """A record is right when a rule gives exactly its dose. `precision` counts the answered records alone."""
    if not records:
        raise UnfitRecords("too_few_rows", 1)
    rules = knowledge.rice_rules
    fired = rules.predict([record.attributes for record in records])
    pairs = [(_dose(record), _dose(rule)) for record, rule in zip(records, fired, strict=True) if rule]
    right = sum(recorded == advised for recorded, advised in pairs)
    refused = sum(not _passes_guard(rule, knowledge) for rule in rules.rules)
    counts = {"right": right, "wrong": len(pairs) - right, "unanswered": len(records) - len(pairs)}
    outcomes = Series("rows", tuple(counts), tuple(counts.values()))
    warnings = {
        "data_does_not_fit": not pairs or right / len(pairs) < MIN_ACCURACY,
        "rules_outside_guard": 2 * refused > len(rules.rules),
    }
    return Evaluation(
        figures={
            "rows": len(records),
            "accuracy": right / len(records),
            "coverage": len(pairs) / len(records),
            "precision": right / len(pairs) if pairs else None,
            "rules": len(rules.rules),
            "rules_outside_guard": refused,
        },
        plots=(Plot("outcomes", "bars", "outcome", "rows", (outcomes,)),),
        warnings=tuple(key for key, holds in warnings.items() if holds),
    )


def _approximations(table: DecisionTable, doses: Sequence[Npk]) -> Table:
    """Of the commonest doses."""
    rows = []
    for label in sorted(table.classes, key=lambda each: -table.classes[each].bit_count())[:MAX_DOSES_SHOWN]:
        target = {row for row, decision in enumerate(table.decisions) if decision == label}
        lower, upper = len(table.lower(target)), len(table.upper(target))
        rows.append((_text(doses[label]), len(target), lower, upper, lower / upper))
    return Table("approximations", ("dose", "rows", "lower", "upper", "accuracy"), tuple(rows))


def _passes_guard(rule: RiceRule, knowledge: Knowledge) -> bool:
    """Whether it is within the band of any general dose that it could meet."""
    state, water = rule.conditions.get("state"), rule.conditions.get("water")
    return any(
        dose_for(row, (None, None, None), by_rule=True, rule=rule).basis == "rice_rule"
        for row in knowledge.doses.rows.values()
        if row.crop == "rice"
        and state in (None, row.state)
        and (not row.water or water in (None, *row.water))
    )


def _check(attributes: Mapping[str, str]) -> None:
    for name, value in attributes.items():
        if value not in VALUES.get(name, ()):
            raise ValueError(f"rice has no {name} of {value!r}")


def _dose(source: RiceCase | RiceRule) -> Npk:
    return Npk(source.n_kg_ha, source.p2o5_kg_ha, source.k2o_kg_ha)


def _text(dose: Npk) -> str:
    return ":".join(f"{kg:g}" for kg in dose)
