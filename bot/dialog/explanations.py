"""Answers to "what does my card mean?", "what is in this product?" and "when is this sown?"."""

from collections.abc import Sequence
from typing import get_args

from advisory.field import State
from advisory.plan import soil_problems
from bot.dialog.card_checks import in_order
from bot.dialog.hearing import Heard
from bot.dialog.hearing.amounts import GRADE
from bot.dialog.screen import Choice, Scene, Screen
from bot.wording import advice, notices
from bot.wording import card as card_wording
from bot.wording.field import window
from bot.wording.language import N_, Voice, sentence

PRODUCTS_SHOWN = 3
_STATES = {"TN": N_("Tamil Nadu"), "MH": N_("Maharashtra")}


def card(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    ratings = scene.knowledge.ratings.rate(scene.resolved.card)
    choices = [
        Choice("dose", say("Get a fertiliser plan"), draft.but(goal="plan")),
        Choice("which_crop", say("Which crop suits?"), draft.but(goal="which_crop")),
    ]
    if not ratings:
        return Screen(name="explain_card", text=notices.how_to_sample(say), more=(), choices=choices)
    return Screen(
        name="explain_card",
        text=say("Your card:"),
        more=[
            *card_wording.value_lines(say, in_order(draft.readings), ratings, scene.resolved.oxides),
            *card_wording.meaning(say, ratings),
            *advice.remedies(say, soil_problems(ratings)),
        ],
        choices=[*choices, scene.go("differs", say("My card says otherwise"))],
    )


def products(names: Sequence[str], scene: Scene) -> list[str]:
    return [_contents(name, scene) for name in list(dict.fromkeys(names))[:PRODUCTS_SHOWN]]


def _contents(name: str, scene: Scene) -> str:
    say = scene.say
    pcts: Sequence[float]
    if product := scene.knowledge.products.get(name):
        label, pcts = sentence(say.name("product", name)), (*product.npk_pct, product.s_pct)
    else:
        grade = GRADE.fullmatch(name)
        assert grade is not None
        label, pcts = name, tuple(float(pct or 0) for pct in grade.groups())
    held = [
        f"{say.name('parameter', each)} {say.number(pct)}%"
        for each, pct in zip("npks", pcts, strict=True)
        if pct
    ]
    if held:
        return say("{product} holds {contents}.", product=label, contents=", ".join(held))
    if name == "FYM":
        return say("Manure feeds the soil. Your plan says how much to spread.")
    return say("{product} is only for a shortage that your soil card shows.", product=label)


def sowing_times(heard: Heard, scene: Scene) -> str:
    say, field = scene.say, scene.draft.field
    crop, district = heard.facts.get("crop", field.crop), heard.facts.get("district", field.district)
    if crop is None:
        return say("Name the crop, like: when to sow maize. Or send: which crop")
    states = [scene.knowledge.districts[district].state] if district else get_args(State)
    return "\n".join(_sown_in(say, crop, state, scene) for state in states)


def _sown_in(say: Voice, crop: str, state: State, scene: Scene) -> str:
    windows = scene.knowledge.calendar.windows(state, crop)[: 3 if scene.by_sms else None]
    times = ", ".join(window(say, each, brief=False) for each in windows)
    return f"{sentence(say.name('crop', crop))}, {say(_STATES[state])}: {times}."
