"""The plan on the calendar: the planting day, what to apply now, and reminders."""

from collections.abc import Callable
from datetime import timedelta

from advisory.advice import Advice
from advisory.plan import by_stage, first_day
from advisory.timing import Season, season_of
from bot.dialog.hearing.dates import Dated, SaidDay
from bot.dialog.messages import Plot, SetStopped
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import season as wording
from bot.wording.season import Reminder

REMIND_BEFORE = timedelta(days=2)  # time to get to the shop
EARLIEST_PLANTING, LATEST_PLANTING = timedelta(days=550), timedelta(days=270)


def planted(draft: Draft, said: SaidDay, scene: Scene) -> Draft | None:
    """Transplanting comes a month after the season's sowing, so a near date leaves the season as it was."""
    day = said.on(scene.today, past=draft.goal == "what_now" and not draft.advised)
    if day is None or not scene.today - EARLIEST_PLANTING <= day <= scene.today + LATEST_PLANTING:
        return None
    field, month = draft.field, draft.field.sowing_month
    if month is None and field.season and field.district:
        month = scene.knowledge.calendar.month_of(
            field.season, scene.knowledge.districts[field.district].state, field.crop
        )
    if (month is None and not field.season) or (month and (day.month - month) % 12 not in (0, 1, 11)):
        draft = draft.knowing(sowing_month=day.month, season=None)
    settled = tuple(name for name in draft.settled if not name.startswith("stage:"))
    return draft.knowing(planted_on=day, stage_dates=()).but(settled=settled, whole_plan=False)


def planting_day(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    transplanted = draft.field.establishment == "transplanted" or draft.field.crop == "onion"
    return _day_question(
        "planted_on",
        say("On what date is the transplanting? Like 25/6, or 10 days ago")
        if transplanted
        else say("On what date is the sowing or planting? Like 25/6, or 10 days ago"),
        scene,
        lambda said: planted(draft, said, scene),
        skip=draft.but(goal="plan"),
    )


def card_day(scene: Scene) -> Screen:
    def sampled(said: SaidDay) -> Draft | None:
        day = said.on(scene.today, past=True)
        return scene.draft.knowing(sampled_on=day) if day and day <= scene.today else None

    text = scene.say("What date is on the card? Like 25/6/2025")
    return _day_question("sampled_on", text, scene, sampled, skip=scene.draft.resumed())


def undated_stage(scene: Scene, advice: Advice) -> Screen | None:
    """Asks when the farmer plans a stage that has no sourced day."""
    draft, field = scene.draft, advice.field
    season = season_of(advice, scene.knowledge)
    if not advice.plan or not season or scene.today > season.harvest:
        return None
    for when in by_stage(advice.plan.applications):
        if (
            first_day(when) is None
            and when not in dict(field.stage_dates)
            and f"stage:{when}" not in draft.settled
        ):
            return _stage_day(when, scene, season)
    return None


def _stage_day(when: str, scene: Scene, season: Season) -> Screen:
    draft = scene.draft
    after = max(step.start for step in season.steps if step.start)

    def planned(said: SaidDay) -> Draft | None:
        day = (
            said.on(after + timedelta(days=150), past=False)
            if isinstance(said, Dated)
            else said.on(scene.today, False)
        )
        fits = day is not None and after < day <= season.harvest
        return draft.knowing(stage_dates=(*draft.field.stage_dates, (when, day))) if fits else None

    text = scene.say(
        "{stage}: on what date do you expect it? Like 25/6", stage=wording.stage_name(scene.say, when)
    )
    refusal = wording.between(scene.say, after + timedelta(days=1), season.harvest)
    return _day_question("stage", text, scene, planned, skip=draft.settling(f"stage:{when}"), refusal=refusal)


def _day_question(
    name: str,
    text: str,
    scene: Scene,
    accept: Callable[[SaidDay], Draft | None],
    skip: Draft,
    refusal: str = "",
) -> Screen:
    refused = Move(notes=[refusal or wording.bad_date(scene.say)])
    return Screen(name=name, text=text, on_day=lambda said: accept(said) or refused, skip=skip)


def reminders(plot: Plot, advice: Advice, scene: Scene) -> tuple[Reminder, ...]:
    season = season_of(advice, scene.knowledge)
    if not plot.remind or not season or not advice.field.crop:
        return ()
    return tuple(
        Reminder(
            due_on=max(step.start - REMIND_BEFORE, scene.today + timedelta(days=1)),
            step=step,
            crop=advice.field.crop,
            field_name=plot.name,
            rainfed=advice.field.water == "rainfed",
        )
        for step in season.steps
        if step.start and step.start > scene.today
    )


def reminder_choices(season: Season, scene: Scene) -> list[Choice]:
    say, draft = scene.say, scene.draft
    if not any(step.start and step.start > scene.today for step in season.steps):
        return []
    if draft.remind:
        return [Choice("no_reminders", say("No reminders"), draft.but(remind=False))]
    if not scene.context.contact.reachable:
        return []
    # They have just asked for messages.
    resume = (SetStopped(False),) if scene.context.contact.stopped else ()
    return [Choice("yes", say("Remind me"), Move(draft.but(remind=True), effects=resume))]
