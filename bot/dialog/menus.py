"""What a farmer can do once there is a plan."""

from bot.dialog import field_questions
from bot.dialog.plots import next_season
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording.language import N_

_CHANGEABLE = {
    "area_acre": N_("Area"),
    "crop": N_("Crop"),
    "sowing_month": N_("Season"),
    "planted_on": N_("Planting date"),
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
    "duration_days": N_("Days to harvest"),
    "texture": N_("Feel of the soil"),
    "manure": N_("Manure"),
    "low_lying": N_("Low-lying land"),
    "slope": N_("Slope"),
    "name": N_("The field's name"),
    "sampled_on": N_("The card's date"),
    "district": N_("District"),
    "taluka": N_("Taluka"),
}


def menu(scene: Scene) -> Screen:
    return Screen(
        name="menu", text=scene.say("What would you like to do?"), choices=after_a_plan(scene), more=()
    )


def after_a_plan(scene: Scene) -> list[Choice]:
    say, draft = scene.say, scene.draft
    choices = [
        _what_now(scene),
        scene.go("shop", say("Other fertilisers")),
        scene.go("change", say("Change something")),
    ]
    if draft.readings:
        choices.append(scene.go("differs", say("My card says otherwise")))
    choices.append(Choice("which_crop", say("Which crop suits?"), draft.but(goal="which_crop")))
    if scene.context.contact.reports:
        choices.append(scene.go("report", say("My KVK report")))
    if scene.kvk:
        choices.append(Choice("ask_kvk", say("Ask my KVK"), draft.but(goal="ask_kvk")))
    return [*choices, Choice("restart", say("Start again"), Draft(language=draft.language))]


def saved_field(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    return Screen(
        name="plot",
        text=say("For a new season, which crop?"),
        choices=[
            _what_now(scene),
            Choice("last_plan", say("Last plan"), draft.but(whole_plan=True)),
            *field_questions.crop_choices(scene, next_season(draft)),
        ],
        skip=next_season(draft).but(goal="which_crop"),
    )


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


def _what_now(scene: Scene) -> Choice:
    say, draft = scene.say, scene.draft
    label = say("What now?") if draft.field.planted_on else say("Dates and reminders")
    return Choice("what_now", label, draft.but(goal="what_now", whole_plan=False))
