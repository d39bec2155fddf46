"""What the farmer has, and what the shop lacks."""

from collections.abc import Sequence

from advisory.advice import advise
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft


def with_stock(draft: Draft, have: Sequence[str], lacking: Sequence[str]) -> Draft:
    """The latest word on a product holds."""
    field = draft.field
    return draft.knowing(
        have=tuple(sorted({*field.have, *have} - {*lacking})),
        lacking=tuple(sorted({*field.lacking, *lacking} - {*have})),
        other_way=False,
    ).but(whole_plan=True)


def shop(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft.but(whole_plan=True)
    [advice] = advise([scene.field], scene.knowledge)
    choices = []
    if advice.alternative:
        choices.append(
            Choice("other_way", say("The other way"), draft.knowing(other_way=not draft.field.other_way))
        )
    if draft.field.have or draft.field.lacking:
        choices.append(
            Choice("any", say("Any product will do"), draft.knowing(have=(), lacking=(), other_way=False))
        )
    for name in advice.plan.totals() if advice.plan else ():
        if scene.knowledge.products[name].nutrients:
            label = say("No {product} in the shop", product=say.name("product", name))
            choices.append(Choice(f"no {name}", label, with_stock(draft, (), [name])))
    return Screen(
        name="shop",
        text=say("Choose, or write what you have, like: I have 20:20:0:13"),
        choices=choices,
        more=(),
        skip=scene.draft.resumed(),
    )
