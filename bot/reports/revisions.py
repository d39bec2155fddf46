"""An officer's changes to a confirmed report. Each is recorded, and sends the report again."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Row

from advisory.card import PARAMETERS, Card
from advisory.dose import within_ceiling
from advisory.field import Field, Target
from advisory.knowledge import Knowledge
from bot.reports import filing
from bot.reports.context import Context
from bot.reports.deliveries import advice_for, find_report
from bot.reports.views import (
    ChangeKind,
    Refused,
)
from bot.sheets.headers import OXIDES, PERSON
from bot.sheets.problems import Problem, SheetError
from bot.sheets.samples import Sample, sample_of
from bot.sheets.targets import read_asked, target_of
from bot.store import reports as stored

MAX_REASON_CHARS = 500


class Revisions:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def correct(
        self, kvk_id: int, report_id: int, values: Mapping[str, object], reason: str, author: str
    ) -> None:
        """Changes values, by clean name. An empty value is removed."""

        def corrected(row: Row[Any], before: Sample, knowledge: Knowledge) -> tuple[Sample, str]:
            typed = sample_of(values, knowledge)
            unread = (each for each in typed.flags if each.cause in ("word_unused", "bad_date"))
            if problems := (*typed.errors, *(gap for gap in typed.gaps if gap.cause != "missing"), *unread):
                raise Refused("bad_values", problems)
            sample = _merged(before, typed, [OXIDES.get(name, name) for name in values])
            if sample.phone and row.refused_by == stored.phone_hash(row.id, sample.phone):
                raise Refused("disowned")
            return sample, reason

        await self._revise(kvk_id, report_id, "correction", author, corrected)

    async def override(
        self,
        kvk_id: int,
        report_id: int,
        dose_kg_ha: tuple[float, float, float] | None,
        reason: str,
        author: str,
    ) -> None:
        """Puts the officer's N, P2O5 and K2O in place of ours; with None, ours again."""
        if not reason.strip():
            raise Refused("no_reason")

        def overridden(_: Row[Any], before: Sample, knowledge: Knowledge) -> tuple[Sample, str]:
            if not ((advice := advice_for(before.field, knowledge)) and advice.dose):
                raise Refused("no_dose")
            if dose_kg_ha and not within_ceiling(dose_kg_ha, advice.dose.general):
                raise Refused("above_ceiling")
            return replace(before, field=replace(before.field, officer_dose=dose_kg_ha)), reason

        await self._revise(kvk_id, report_id, "override", author, overridden)

    async def aim(
        self, kvk_id: int, report_id: int, values: Mapping[str, str] | None, author: str
    ) -> Target | None:
        """Sets the target that these columns ask for; with None, goes back to our usual dose."""

        def aimed(_: Row[Any], before: Sample, knowledge: Knowledge) -> tuple[Sample, str]:
            try:
                target = None if values is None else target_of(before.field, read_asked(values), knowledge)
            except SheetError as error:
                target = error.problem
            if isinstance(target, Problem):
                raise Refused("bad_values", (target,))
            reason = f"{target.equation}, {target.t_ha:g} t/ha" if target else ""
            return replace(before, field=replace(before.field, target=target, officer_dose=None)), reason

        return (await self._revise(kvk_id, report_id, "target", author, aimed)).field.target

    async def _revise(
        self,
        kvk_id: int,
        report_id: int,
        kind: ChangeKind,
        author: str,
        change: Callable[[Row[Any], Sample, Knowledge], tuple[Sample, str]],
    ) -> Sample:
        """`change` gives the new sample and the reason for it."""

        def revise(connection: Connection) -> Sample:
            row = find_report(connection, kvk_id, report_id)
            before = stored.sample_of(row)
            sample, reason = change(row, before, self._context.kvk_knowledge.get(connection, kvk_id))
            if all(getattr(sample, name) == getattr(before, name) for name in (*PERSON, "field")):
                raise Refused("unchanged")
            filing.revise(connection, self._context, row, sample, kind, reason[:MAX_REASON_CHARS], author)
            return sample

        return await self._context.writer.run(revise)


def _merged(before: Sample, typed: Sample, names: list[str]) -> Sample:
    """`before`, with the named values as in `typed`."""
    kept = {name: value for name, value in before.field.card.measured().items() if name not in names}
    facts = {name: getattr(typed.field, name) for name in names if name in Field.__struct_fields__}
    if "crop" in facts and facts["crop"] != before.field.crop:  # these described the other crop
        facts = {name: getattr(typed.field, name) for name in ("variety", "duration", "ratoon")} | facts
    field = replace(before.field, card=Card.of(kept | typed.field.card.measured()), **facts)
    return replace(
        before,
        field=field,
        readings=(*(each for each in before.readings if each.parameter in kept), *typed.readings),
        gaps=tuple(
            {gap.name: gap for gap in (*typed.gaps, *before.gaps) if not getattr(field, gap.name)}.values()
        ),
        flags=(
            *(flag for flag in before.flags if flag.name not in names),
            *(flag for flag in typed.flags if flag.name in PARAMETERS),
        ),
        **{name: getattr(typed, name) for name in names if name in PERSON},
    )
