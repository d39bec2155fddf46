"""The screens that give advice, and the menus that follow them."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.advice import Advice, advise
from advisory.suitability import UNSUITABLE, Suitability
from bot.dialog import field_questions
from bot.dialog.card_questions import in_order
from bot.dialog.messages import SaveAdvice
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import advice as wording
from bot.wording import suitability
from bot.wording.language import N_, sentence

CROPS_SHOWN = 4
_CHANGEABLE = {
    "area_acre": N_("Area"),
    "crop": N_("Crop"),
    "sowing_month": N_("Season"),
    "water": N_("Water"),
    "soil_type": N_("Soil"),
    "card": N_("Soil card"),
    "yield_t_ha": N_("Yield"),
    "variety": N_("Seed"),
    "establishment": N_("Planting method"),
    "duration": N_("Duration"),
    "ratoon": N_("Ratoon"),
    "soil_depth": N_("Soil depth"),
    "straw": N_("Straw"),
    "slope": N_("Slope"),
    "district": N_("District"),
    "taluka": N_("Taluka"),
}


def answer(scene: Scene) -> Screen:
    [advice] = advise([scene.field], scene.knowledge)
    if advice.suitability.current in UNSUITABLE and "plan_anyway" not in scene.draft.settled:
        return _unsuitable(scene, advice)
    say, readings = scene.say, in_order(scene.draft.readings)
    if scene.by_sms:
        lead, rest = wording.in_brief(say, advice, scene.knowledge, readings)
    else:
        lead, rest = wording.in_full(say, advice, scene.knowledge, readings, scene.resolved.oxides)
    advised = scene.draft.but(advised=True)
    return Screen(
        name="plan",
        text=lead,
        more=rest,
        choices=_after_a_plan(scene, advised),
        afterwards=advised.but(screen="menu"),
        effects=(SaveAdvice(scene.field, advice, scene.draft.report_id),),
    )


def menu(scene: Scene) -> Screen:
    return Screen(
        name="menu", text=scene.say("What would you like to do?"), choices=_after_a_plan(scene, scene.draft)
    )


def _after_a_plan(scene: Scene, draft: Draft) -> list[Choice]:
    say = scene.say
    choices = [Choice("change", say("Change something"), draft.but(screen="change"))]
    if draft.readings:
        choices.append(Choice("differs", say("My card says otherwise"), draft.but(screen="differs")))
    if scene.context.contact.reports:
        choices.append(Choice("report", say("My KVK report"), draft.but(screen="report")))
    return [
        *choices,
        Choice("which_crop", say("Which crop suits?"), draft.but(goal="which_crop")),
        Choice("restart", say("Start again"), Draft(language=draft.language)),
    ]


def change(scene: Scene) -> Screen:
    names = [
        name
        for name in _CHANGEABLE
        if name not in field_questions.CHOICE_QUESTIONS or field_questions.answers_to(name, scene)
    ]
    # An answer in pages, not a question, so that an SMS drops none of the choices.
    return Screen(
        name="change",
        text=scene.say("What should I change?"),
        choices=[scene.go(name, scene.say(_CHANGEABLE[name])) for name in names],
        more=(),
    )


def _unsuitable(scene: Scene, advice: Advice) -> Screen:
    say, draft = scene.say, scene.draft
    # The other crops are judged for the same month and water, also where we assumed those.
    land = draft.knowing(season=None, sowing_month=advice.field.sowing_month, water=advice.field.water)
    better = _suitable(scene, land)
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
            *_crop_choices(scene, land, better),
            Choice("plan_anyway", say("Show the plan anyway"), draft.settling("plan_anyway")),
            scene.go("change", say("Change something")),
        ],
        afterwards=draft.but(advised=True),
    )


def which_crop(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    field = draft.field
    assert field.district is not None
    state = scene.knowledge.districts[field.district].state
    month = field.sowing_month or (
        field.season and scene.knowledge.calendar.month_of(field.season, state, field.crop)
    )
    land = draft.knowing(
        season=None, sowing_month=month or scene.context.now.month, water=field.water or "rainfed"
    )
    ranked = _suitable(scene, land)
    when = {
        "month": say.name("sowing_month", land.field.sowing_month),
        "water": say.name("water", land.field.water),
    }
    return Screen(
        name="which_crop",
        text=say("Best crops to plant in {month} ({water}):", **when)
        if ranked
        else say("No crop that I know suits this field in {month} ({water}).", **when),
        more=[
            f"• {sentence(say.name('crop', crop))}: {suitability.verdict(say, fit.current)}"
            for crop, fit in ranked
        ],
        choices=[*_crop_choices(scene, land, ranked), scene.go("sowing_month", say("Another month"))],
    )


def _suitable(scene: Scene, land: Draft) -> list[tuple[str, Suitability]]:
    ranked = scene.knowledge.land.rank(replace(land.field, card=scene.field.card))
    return [(crop, fit) for crop, fit in ranked if fit.current not in UNSUITABLE][:CROPS_SHOWN]


def _crop_choices(scene: Scene, land: Draft, crops: Sequence[tuple[str, Suitability]]) -> list[Choice]:
    choosing = land.but(goal="which_crop")
    return [
        Choice(crop, sentence(scene.say.name("crop", crop)), field_questions.growing(choosing, crop))
        for crop, _ in crops
    ]
