"""The questions about the field and its crop."""

from collections.abc import Iterable
from typing import Any, get_args

from advisory.cultivation import options
from advisory.dose import soil_test_pct
from advisory.field import (
    LARGEST_PLOT_ACRE,
    SMALLEST_PLOT_ACRE,
    Establishment,
    Slope,
    SoilType,
    State,
    Water,
)
from advisory.units import Reading
from bot.dialog.changes import growing
from bot.dialog.hearing.amounts import band_of_yield
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import field as wording
from bot.wording.language import LOCALES, N_, Language, sentence, voice
from bot.wording.notices import bad_area
from bot.wording.tokens import normalise, parse_number

_HOME_STATE: dict[Language | None, State] = {"ta": "TN", "mr": "MH"}
_ALWAYS_ASKED: dict[str, tuple[Any, ...]] = {
    "water": get_args(Water),
    "soil_type": get_args(SoilType),
    "slope": get_args(Slope),
}
_QUESTIONS = {
    "water": N_("Is the field irrigated, or does it depend on rain?"),
    "soil_type": N_("What kind of soil is it?"),
    "slope": N_("Does the field slope?"),
    "establishment": N_("How will you plant the rice?"),
    "variety": N_("Which kind of seed?"),
    "duration": N_("How long does your variety take?"),
    "ratoon": N_("Is it a new planting or a ratoon?"),
    "soil_depth": N_("How deep is the soil?"),
    "straw": N_("What happens to the straw?"),
    "yield_t_ha": N_("How much paddy do you get from an acre in a good year?"),
    # Only rice rules that a KVK has trained on these lead to them.
    "duration_days": N_("How many days from transplanting to harvest?"),
    "texture": N_("Is the wet soil sticky or gritty?"),
    "manure": N_("Will you add farmyard or green manure?"),
    "low_lying": N_("Is the field low-lying?"),
}
CHOICE_QUESTIONS = tuple(_QUESTIONS)


def language(scene: Scene) -> Screen:
    return Screen(
        name="language",
        text=" ".join(say("Language?") for say in map(voice, LOCALES)),
        choices=[
            Choice(code, voice(code).name("language", code), scene.draft.but(language=code))
            for code in LOCALES
        ],
    )


def district(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    home = None if scene.by_sms else _HOME_STATE.get(draft.language)
    nearby = [key for key, place in scene.knowledge.districts.items() if place.state == home]
    return Screen(
        name="district",
        text=say("Which district is your field in? Type its name."),
        hint=say("I cover Tamil Nadu and Maharashtra."),
        choices=sorted(_choices(scene, "district", nearby), key=lambda choice: choice.label),
    )


def crop(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    suggest = draft.but(goal="which_crop")
    choices = [Choice("which_crop", say("Suggest one"), suggest), *crop_choices(scene, draft)]
    return Screen(
        name="crop", text=say("Which crop? Choose, or type its name."), choices=choices, skip=suggest
    )


def crop_choices(scene: Scene, draft: Draft) -> list[Choice]:
    assert draft.field.district is not None
    crops = scene.knowledge.land.common_crops(draft.field.district)
    return [Choice(key, sentence(scene.say.name("crop", key)), growing(draft, key)) for key in crops]


def sowing_month(scene: Scene) -> Screen:
    say, draft, field = scene.say, scene.draft, scene.field
    assert field.district is not None
    if draft.goal == "which_crop" or field.crop is None:
        months = [(scene.today.month + ahead - 1) % 12 + 1 for ahead in range(6 if scene.by_sms else 12)]
        labels = {str(month): (say.name("sowing_month", month), month) for month in months}
        skip = draft.knowing(sowing_month=months[0])
    else:
        windows = scene.knowledge.calendar.windows(
            scene.knowledge.districts[field.district].state, field.crop
        )
        brief = scene.by_sms and len(windows) > 3  # more would not fit with their months
        labels = {
            window.season or str(window.usual_month): (
                wording.window(say, window, brief),
                window.usual_month,
            )
            for window in windows
        }
        skip = draft.settling("sowing_month")
    return Screen(
        name="sowing_month",
        text=say("When do you plant? Choose, or type the month."),
        choices=[
            Choice(key, label, draft.knowing(sowing_month=month, season=None, planted_on=None))
            for key, (label, month) in labels.items()
        ],
        skip=skip,
    )


def area(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft

    def on_number(number: Reading) -> Draft | Move:
        return draft.knowing(area_acre=number.value) if is_plot(number.value) else Move(notes=[bad_area(say)])

    return Screen(
        name="area_acre",
        text=say("How many acres? For example: 1.5"),
        hint=say("You can also write hectares, gunthas or cents."),
        choices=[
            Choice(str(acres), wording.acres(say, acres), draft.knowing(area_acre=acres))
            for acres in (0.5, 1, 2, 3)
        ],
        on_number=on_number,
        skip=draft.settling("area_acre"),
    )


def is_plot(area_acre: float) -> bool:
    return SMALLEST_PLOT_ACRE <= area_acre <= LARGEST_PLOT_ACRE


def taluka(scene: Scene) -> Screen:
    draft = scene.draft

    def on_text(text: str) -> Draft | None:
        assert draft.field.district is not None
        found = scene.knowledge.area_profiles.find_taluka(draft.field.district, text)
        return draft.knowing(taluka=found) if found else None

    question = scene.say("Which taluka is the field in? Type its name.")
    return Screen(name="taluka", text=question, on_text=on_text, skip=draft.but())


def answers_to(name: str, scene: Scene) -> tuple[Any, ...]:
    """None are offered where the answer would change nothing."""
    field = scene.field
    if name in _ALWAYS_ASKED:
        return _ALWAYS_ASKED[name]
    if name == "establishment":
        return get_args(Establishment) if field.crop == "rice" else ()
    return options(name, field, any(soil_test_pct(field.card, scene.knowledge.ratings)), scene.knowledge)


def choose(name: str, scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    skip = draft.knowing(**{name: None}).settling(name)
    choices = [*_choices(scene, name, answers_to(name, scene)), Choice("skip", say("Don't know"), skip)]

    def typed_yield(text: str) -> Draft | None:
        band = band_of_yield(kg) if (kg := parse_number(normalise(text))) else None
        return draft.knowing(yield_t_ha=band) if band else None

    on_text = typed_yield if name == "yield_t_ha" else None
    return Screen(name=name, text=say(_QUESTIONS[name]), choices=choices, skip=skip, on_text=on_text)


def _choices(scene: Scene, name: str, values: Iterable[Any]) -> list[Choice]:
    return [
        Choice(
            ("yes" if value else "no") if isinstance(value, bool) else value,
            sentence(wording.fact(scene.say, name, value)),
            scene.draft.knowing(**{name: value}),
        )
        for value in values
    ]
