"""The best few crops for a field and month."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.suitability import UNSUITABLE, Suitability
from bot.dialog.changes import growing
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import suitability
from bot.wording.language import sentence

CROPS_SHOWN = 4
COMMON_CROPS = 3  # the district's most grown


def best_crops(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    field = draft.field
    assert field.district is not None
    state = scene.knowledge.districts[field.district].state
    month = field.sowing_month or (
        field.season and scene.knowledge.calendar.month_of(field.season, state, field.crop)
    )
    land = draft.knowing(season=None, sowing_month=month or scene.today.month, water=field.water or "rainfed")
    ranked = suitable(scene, land)
    common = scene.knowledge.land.common_crops(field.district)[:COMMON_CROPS]
    when = {
        "month": say.name("sowing_month", land.field.sowing_month),
        "water": say.name("water", land.field.water),
    }
    return Screen(
        name="which_crop",
        text=say("Best crops to plant in {month} ({water}):", **when)
        if ranked
        else say("No crop that I know suits this field in {month} ({water}).", **when),
        more=[suitability.ranked(say, crop, fit, crop in common) for crop, fit in ranked],
        choices=[
            *choices(scene, land, ranked),
            scene.go("sowing_month", say("Another month")),
            scene.go("water", say("Water")),
        ],
    )


def suitable(scene: Scene, land: Draft) -> list[tuple[str, Suitability]]:
    ranked = scene.knowledge.land.rank(replace(land.field, card=scene.field.card))
    return [(crop, fit) for crop, fit in ranked if fit.current not in UNSUITABLE][:CROPS_SHOWN]


def choices(scene: Scene, land: Draft, crops: Sequence[tuple[str, Suitability]]) -> list[Choice]:
    choosing = land.but(goal="which_crop")
    return [
        Choice(crop, sentence(scene.say.name("crop", crop)), growing(choosing, crop)) for crop, _ in crops
    ]
