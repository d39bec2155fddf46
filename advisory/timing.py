"""A plan on the calendar, and what of it is still worth applying today."""

from collections.abc import Mapping
from datetime import date, timedelta

from msgspec import Struct

from advisory.advice import Advice
from advisory.field import Field
from advisory.knowledge import Knowledge
from advisory.plan import Plan, by_stage, first_day
from advisory.products import Application, Product

# Our own rules. A split may go on a little late, but never close to the next one.
GRACE = timedelta(days=10)
GAP = timedelta(days=7)
CARD_LIFE = timedelta(days=2 * 365)


class Step(Struct, frozen=True):
    """One split. A stage with no sourced day has no dates until the farmer gives one."""

    when: str
    applications: tuple[Application, ...]
    start: date | None = None
    end: date | None = None
    useful_until: date | None = None


class Season(Struct, frozen=True):
    planted_on: date
    harvest: date
    steps: tuple[Step, ...]

    def remaining(self, today: date) -> list[Step]:
        """What was missed is gone. At most the first of these is due today."""
        if today > self.harvest:
            return []
        return [step for step in self.steps if step.useful_until is None or today <= step.useful_until]

    def left_of(self, plan: Plan, today: date) -> Plan:
        stages = {step.when for step in self.remaining(today)}
        left = tuple(each for each in plan.applications if each.when in stages)
        return plan if left == plan.applications else Plan(left, plan.day_basis)


def season_of(advice: Advice, knowledge: Knowledge) -> Season | None:
    """None until the farmer has given the planting day."""
    field = advice.field
    if not (advice.plan and field.planted_on and field.district and field.crop and field.sowing_month):
        return None
    window = knowledge.calendar.nearest(
        knowledge.districts[field.district].state, field.crop, field.sowing_month
    )
    harvest = field.planted_on + timedelta(window.days)
    return Season(field.planted_on, harvest, tuple(_steps(advice.plan, field, knowledge.products)))


def _steps(plan: Plan, field: Field, products: Mapping[str, Product]) -> list[Step]:
    """The last split of N gets no grace: N after the last stage does more harm than good."""
    stages = by_stage(plan.applications)
    spans = [_span(when, field) for when in stages]
    has_n = [any(products[each.product].n_pct for each in group) for group in stages.values()]
    found = []
    for index, ((when, group), span) in enumerate(zip(stages.items(), spans, strict=True)):
        if span is None:
            found.append(Step(when, tuple(group)))
            continue
        start, end = span
        is_last_n = has_n[index] and not any(has_n[index + 1 :])
        later = [other[0] for other in spans[index + 1 :] if other]
        until = (
            end if is_last_n else min([end + GRACE, *(max(start, day - GAP) for day in later if day > start)])
        )
        found.append(Step(when, tuple(group), start, min(end, until), until))
    return found


def _span(when: str, field: Field) -> tuple[date, date] | None:
    if field.planted_on is None:
        return None
    first = first_day(when)
    if first is None:
        own = dict(field.stage_dates).get(when)
        return (own, own) if own else None
    last = int(when.partition("-")[2] or first)
    return field.planted_on + timedelta(first), field.planted_on + timedelta(last)


def is_due(step: Step, today: date) -> bool:
    return step.start is not None and step.start <= today


def card_is_old(field: Field, today: date) -> bool:
    return field.sampled_on is not None and today - field.sampled_on > CARD_LIFE
