"""Which plans get a picture, and the reply that carries it."""

from collections.abc import Iterable
from datetime import date

import msgspec

from advisory.advice import advise
from advisory.knowledge import Knowledge
from advisory.suitability import UNSUITABLE
from advisory.units import as_readings
from bot.clock import IST
from bot.dialog.card_checks import in_order
from bot.dialog.messages import Context, Effect, Reply, SaveAdvice
from bot.dialog.push import wants_plan
from bot.pictures.words import plan_card
from bot.wording.advice import headline
from bot.wording.language import Language, voice
from bot.wording.report import Report
from bot.wording.telling import Telling


def after_turn(effects: Iterable[Effect], context: Context, language: Language | None) -> Reply | None:
    saved = next((each for each in effects if isinstance(each, SaveAdvice) and each.with_picture), None)
    if saved is None:
        return None
    plot, today = saved.plot, context.now.astimezone(IST).date()
    assert saved.advice.field.district
    kvk = context.kvk_for(saved.advice.field.district, plot.report_id)
    knowledge = kvk.knowledge if kvk else context.knowledge
    say, oxides = voice(language or "en"), knowledge.resolve(plot.readings).oxides
    return _reply(Telling(say, saved.advice, knowledge, in_order(plot.readings), oxides, today))


def after_push(report: Report, language: Language, knowledge: Knowledge) -> Reply | None:
    told = told_of(report, language, knowledge)
    return _reply(told) if told and told.advice.suitability.current not in UNSUITABLE else None


def told_of(
    report: Report, language: Language, knowledge: Knowledge, today: date | None = None
) -> Telling | None:
    if not wants_plan(report):
        return None
    [advice] = advise([report.field], knowledge)
    return Telling(voice(language), advice, knowledge, as_readings(report.field.card), today=today)


def _reply(told: Telling) -> Reply | None:
    if not (told.plan and told.plan.applications):
        return None
    return Reply(headline(told.say, told.advice), picture=msgspec.json.encode(plan_card(told)).decode())
