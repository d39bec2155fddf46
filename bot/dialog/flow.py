"""Which screen comes next: the first thing that is unknown and can still change the advice."""

from collections.abc import Callable
from functools import partial

from advisory.card import PARAMETERS
from advisory.units import OXIDE_PER_ELEMENT
from bot.dialog import (
    answers,
    card_checks,
    card_questions,
    doubts,
    explanations,
    field_questions,
    kvk,
    menus,
    plots,
    privacy,
    reports,
    season,
    shop,
    which_crop,
)
from bot.dialog.screen import Scene, Screen

SCREENS: dict[str, Callable[[Scene], Screen]] = {
    "language": field_questions.language,
    "district": field_questions.district,
    "taluka": field_questions.taluka,
    "crop": field_questions.crop,
    "sowing_month": field_questions.sowing_month,
    "area_acre": field_questions.area,
    **{name: partial(field_questions.choose, name) for name in field_questions.CHOICE_QUESTIONS},
    "card": card_questions.card,
    "unit": card_checks.unit,
    "differs": card_checks.differs,
    **{f"value:{name}": partial(card_questions.value, name) for name in PARAMETERS},
    **{f"rating:{name}": partial(card_checks.rating, name) for name in OXIDE_PER_ELEMENT},
    "planted_on": season.planting_day,
    "sampled_on": season.card_day,
    "name": plots.rename,
    "plot": menus.saved_field,
    "shop": shop.shop,
    "menu": menus.menu,
    "change": menus.change,
    "report": reports.which_report,
    "not_me": reports.which_is_not_mine,
    "link": reports.link,
    "my_data": privacy.my_data,
    "delete": privacy.delete,
    "code": privacy.code_for_my_data,
}
# The yield comes after the card, because it only counts where there is one.
_FOR_A_PLAN = (
    "ratoon", "sowing_month", "water", "establishment", "variety", "duration",
    "soil_type", "soil_depth", "area_acre", "card", "yield_t_ha",
    "duration_days", "texture", "manure", "low_lying",
)  # fmt: skip
_FOR_A_CROP = ("sowing_month", "water", "soil_type", "card")


def screen_for(scene: Scene) -> Screen:
    draft = scene.draft
    planning = draft.goal != "which_crop"
    if draft.language is None:
        return field_questions.language(scene)
    if draft.screen:
        return SCREENS[draft.screen](scene)
    if draft.doubt:
        return doubts.which_meant(scene)
    if draft.unsure:
        return doubts.understood(scene)
    if draft.check_card and (question := card_checks.confirmation(scene)):
        return question
    if draft.goal == "explain_card":
        return card_questions.next_question(scene) or explanations.card(scene)
    if draft.is_blank and "home" not in draft.settled and scene.context.plots():
        return plots.home(scene)
    if draft.field.district is None:
        return field_questions.district(scene)
    if draft.goal == "ask_kvk":
        return kvk.question(scene)
    if planning and draft.field.crop is None:
        return field_questions.crop(scene)
    if draft.goal == "what_now" and draft.field.planted_on is None:
        return season.planting_day(scene)
    for name in _FOR_A_PLAN if planning else _FOR_A_CROP:
        if name == "card":
            if question := card_questions.next_question(scene):
                return question
        elif _is_open(name, scene):
            return SCREENS[name](scene)
    return answers.answer(scene) if planning else which_crop.best_crops(scene)


def _is_open(name: str, scene: Scene) -> bool:
    draft = scene.draft
    if draft.in_one_line or name in draft.settled or getattr(draft.field, name) is not None:
        return False
    if name == "sowing_month":
        return draft.field.season is None
    if draft.returning and name != _deciding_question(scene):
        return False
    return name == "area_acre" or bool(field_questions.answers_to(name, scene))


def _deciding_question(scene: Scene) -> str | None:
    """Besides crop and season, a returning farmer is asked only the one thing that changes the dose most."""
    names = ("ratoon", "establishment", "variety", "soil_depth")
    return next((name for name in names if field_questions.answers_to(name, scene)), None)
