"""The fields that a farmer has told us of, so that next season takes few answers."""

from collections.abc import Sequence

from msgspec.structs import replace

from advisory.advice import advise
from advisory.card import Card
from advisory.timing import season_of
from bot.dialog.messages import Plot
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording.field import acres

PLOTS_SHOWN = 8
MAX_NAME = 24
# What belongs to one season's crop, and not to the land.
_OF_A_SEASON = {
    "season": None, "sowing_month": None, "planted_on": None, "stage_dates": (),
    "ratoon": None, "duration": None, "have": (), "lacking": (), "other_way": False,
}  # fmt: skip


def plot_of(scene: Scene) -> Plot:
    """The draft as a saved field. The same land and card, described anew, is the same field."""
    draft, field, plots = scene.draft, scene.field, scene.context.plots()
    if field.sampled_on is None and draft.readings:  # the card is at least this old
        field = replace(field, sampled_on=scene.today)

    def is_same(plot: Plot) -> bool:
        old = plot.field
        # Looking ahead to another crop must not silence the reminders of the one that stands.
        if _has_reminders(plot, scene) and (old.crop != field.crop or draft.returning or not draft.plot):
            return plot.number == draft.plot and old.planted_on == field.planted_on
        same_land = (old.district, old.area_acre, old.card) == (field.district, field.area_acre, field.card)
        return plot.number == draft.plot if draft.plot else same_land

    known = next(filter(is_same, plots), None)
    if known and known.field.card == field.card and not draft.field.sampled_on:
        field = replace(field, sampled_on=known.field.sampled_on)
    return Plot(
        number=known.number if known else max((plot.number for plot in plots), default=0) + 1,
        name=draft.name or (known.name if known else None),
        field=field,
        readings=draft.readings,
        remind=draft.remind,
        report_id=draft.report_id,
    )


def remembering(plots: Sequence[Plot], saved: Plot) -> tuple[Plot, ...]:
    return saved, *(plot for plot in plots if plot.number != saved.number)


def _has_reminders(plot: Plot, scene: Scene) -> bool:
    season = plot.remind and season_of(advise([plot.field], scene.knowledge)[0], scene.knowledge)
    return bool(season and season.remaining(scene.today))


def reopened(plot: Plot, draft: Draft) -> Draft:
    return Draft(
        language=draft.language,
        goal=draft.goal,
        field=replace(plot.field, card=Card()),
        plot=plot.number,
        name=plot.name,
        remind=plot.remind,
        report_id=plot.report_id,
        in_one_line=True,
    ).with_settled_card(plot.readings)


def home(scene: Scene) -> Screen:
    say, draft, plots = scene.say, scene.draft, scene.context.plots()[:PLOTS_SHOWN]

    def opened(plot: Plot) -> Draft:
        old = reopened(plot, draft)
        return (
            old.but(screen="plot")
            if draft.goal == "plan" and not draft.whole_plan
            else old.but(whole_plan=draft.whole_plan)
        )

    return Screen(
        name="home",
        text=say("Which field?"),
        choices=[
            Choice("new", say("A new field"), draft.settling("home")),
            *(Choice(f"plot {plot.number}", label(plot, scene), opened(plot)) for plot in plots),
        ],
    )


def label(plot: Plot, scene: Scene) -> str:
    say, field = scene.say, plot.field
    size = acres(say, field.area_acre) if field.area_acre else say.name("district", field.district)
    return f"{plot.name or size}, {say.name('crop', field.crop)}"


def next_season(draft: Draft) -> Draft:
    """Keeps the land and card. The crop stays so that choosing it again keeps its seed and method."""
    return draft.knowing(**_OF_A_SEASON).but(
        goal="plan", in_one_line=False, returning=True, remind=False, advised=False
    )


def rename(scene: Scene) -> Screen:
    draft = scene.draft

    def on_text(text: str) -> Draft | Move:
        name = " ".join(text.split())
        if not 0 < len(name) <= MAX_NAME:
            return Move(notes=[scene.say("Please keep it to {count} letters.", count=MAX_NAME)])
        return draft.but(name=name)

    text = scene.say("What do you call this field?")
    return Screen(name="name", text=text, on_text=on_text, takes_any_text=True, skip=draft.resumed())
