"""What else must be forgotten when the crop or the district changes."""

from bot.dialog.state import Draft

_OF_A_CROP = (
    "variety", "duration", "duration_days", "establishment", "ratoon", "yield_t_ha", "straw", "manure",
    "planted_on",
)  # fmt: skip


def growing(draft: Draft, crop: str) -> Draft:
    """A change of crop keeps the land and its card, and forgets how the other crop was grown."""
    if draft.field.crop not in (None, crop):
        forgotten = [*_OF_A_CROP]
        if draft.goal != "which_crop":
            forgotten += ["season", "sowing_month"]
        settled = tuple(name for name in draft.settled if name not in (*forgotten, "plan_anyway"))
        draft = draft.knowing(stage_dates=(), **dict.fromkeys(forgotten))
        draft = draft.but(
            settled=settled, in_one_line=False, remind=False, goal="plan" if draft.advised else draft.goal
        )
    return draft.knowing(crop=crop).but(goal="what_now" if draft.goal == "what_now" else "plan")


def moved_to(draft: Draft, district: str) -> Draft:
    """A field in another district must not inherit the card of the last one."""
    if draft.field.district not in (None, district) and (draft.advised or draft.report_id):
        draft = Draft(language=draft.language)
    return draft.knowing(district=district)
