"""The screens that give advice on one crop."""

from advisory.advice import Advice, advise
from advisory.suitability import UNSUITABLE
from advisory.timing import Season, season_of
from bot.dialog import layout, menus, season, which_crop
from bot.dialog.card_checks import in_order
from bot.dialog.messages import Plot, SaveAdvice
from bot.dialog.plots import plot_of
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import advice as wording
from bot.wording import season as season_wording
from bot.wording import suitability
from bot.wording.field import acres
from bot.wording.language import sentence
from bot.wording.telling import Telling


def answer(scene: Scene) -> Screen:
    draft, plot = scene.draft, plot_of(scene)
    [advice] = advise([plot.field], scene.knowledge)
    dated = season_of(advice, scene.knowledge)
    standing = dated is not None and dated.planted_on <= scene.today  # too late to choose another crop
    if advice.suitability.current in UNSUITABLE and "plan_anyway" not in draft.settled and not standing:
        return _unsuitable(scene, advice)
    if question := season.undated_stage(scene, advice):
        return question
    if dated and not draft.whole_plan and (standing or draft.goal == "what_now"):
        return _what_now(scene, plot, advice, dated)
    return _plan(scene, plot, advice)


def _plan(scene: Scene, plot: Plot, advice: Advice) -> Screen:
    told = Telling(
        scene.say, advice, scene.knowledge, in_order(plot.readings), scene.resolved.oxides, scene.today
    )
    lead, rest = told.in_brief(layout.fits_before_more(scene.say)) if scene.by_sms else told.in_full()
    return Screen(
        name="plan",
        text=lead,
        more=rest,
        choices=menus.after_a_plan(scene),
        afterwards=_advised(scene.draft, plot).but(screen="menu"),
        effects=(
            SaveAdvice(plot, advice, season.reminders(plot, advice, scene), with_picture=bool(advice.plan)),
        ),
    )


def _what_now(scene: Scene, plot: Plot, advice: Advice, dated: Season) -> Screen:
    say, draft, field = scene.say, scene.draft, advice.field
    assert field.area_acre is not None
    heading = say(
        "{crop}, {area}, planting date {day}.",
        crop=sentence(say.name("crop", field.crop)),
        area=acres(say, field.area_acre),
        day=say.day(dated.planted_on, "d MMM y"),
    )
    reminders = season.reminders(plot, advice, scene)
    notes = [
        say("Only on moist soil.") if field.water == "rainfed" and dated.remaining(scene.today) else "",
        say("I will remind you before each dose.") if reminders else "",
        "" if draft.advised else wording.assumed(say, advice),
    ]
    return Screen(
        name="what_now",
        text="\n".join(
            [heading, *season_wording.what_now(say, dated, scene.today, scene.knowledge.products)]
        ),
        more=list(filter(None, notes)),
        choices=[
            *season.reminder_choices(dated, scene),
            Choice("last_plan", say("Whole plan"), draft.but(whole_plan=True)),
            scene.go("planted_on", say("Another planting date")),
            scene.go("change", say("Change something")),
        ],
        afterwards=_advised(draft, plot),
        effects=() if plot in scene.context.plots() else (SaveAdvice(plot, advice, reminders),),
    )


def _advised(draft: Draft, plot: Plot) -> Draft:
    return draft.settling("card", "check").but(advised=True, plot=plot.number, name=plot.name)


def _unsuitable(scene: Scene, advice: Advice) -> Screen:
    say, draft = scene.say, scene.draft
    # The other crops are judged for the same month and water, also where we assumed those.
    land = draft.knowing(season=None, sowing_month=advice.field.sowing_month, water=advice.field.water)
    better = which_crop.suitable(scene, land)
    return Screen(
        name="unsuitable",
        text=wording.headline(say, advice),
        more=[
            *suitability.reasons(say, advice.suitability),
            *wording.remedies(say, advice.soil_problems),
            wording.assumed(say, advice),
            say("These crops would do better:")
            if better
            else say("No crop that I know suits this field in that month."),
        ],
        choices=[
            *which_crop.choices(scene, land, better),
            Choice("plan_anyway", say("Show the plan anyway"), draft.settling("plan_anyway")),
            scene.go("change", say("Change something")),
        ],
        afterwards=draft.but(advised=True),
    )
