"""A farmer sees and deletes what we keep. An SMS sender can be forged, so it first repeats a code."""

from collections.abc import Callable

from advisory.field import Field
from advisory.units import as_readings
from bot.dialog.messages import DeleteData
from bot.dialog.screen import Choice, Move, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import card
from bot.wording.field import fact
from bot.wording.tokens import normalise

FIELDS_SHOWN = 10


def ask_for(command: str, scene: Scene) -> Move:
    if not scene.by_sms:
        return Move(scene.draft.but(screen=command))
    return Move(
        scene.draft.but(screen="code" if command == "my_data" else command, code=scene.context.new_code())
    )


def code_for_my_data(scene: Scene) -> Screen:
    text = scene.say("To see your data, reply with this code: {code}", code=scene.draft.code)
    return Screen(
        name="code", text=text, on_text=_on_code(scene, Move(scene.draft.but(screen="my_data", code=None)))
    )


def my_data(scene: Scene) -> Screen:
    say, holdings = scene.say, scene.context.holdings()
    counts = say(
        "I keep your number and language. Fields: {fields}. Plans: {plans}. Messages: {messages}.",
        fields=len(holdings.fields),
        plans=holdings.advices,
        messages=holdings.messages,
    )
    return Screen(
        name="my_data",
        text=counts,
        more=[f"• {_described(field, scene)}" for field in holdings.fields[:FIELDS_SHOWN]],
        choices=[
            Choice("continue", say("Continue"), scene.draft.resumed()),
            Choice("delete", say("Delete my data"), ask_for("delete", scene)),
        ],
    )


def delete(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft
    note = say("Your data is deleted. The KVK keeps its lab record, without your number.")
    deleted = Move(Draft(language=draft.language), [note], (DeleteData(),))
    if scene.by_sms:
        text = say(
            "To delete all your fields, cards and plans, reply with this code: {code}", code=draft.code
        )
        return Screen(name="delete", text=text, on_text=_on_code(scene, deleted))
    return Screen(
        name="delete",
        text=say("Delete all your fields, cards, plans and messages? This cannot be undone."),
        choices=[Choice("no", say("No"), draft.resumed()), Choice("yes", say("Yes"), deleted)],
    )


def _on_code(scene: Scene, granted: Move) -> Callable[[str], Move]:
    """One wrong try ends it."""
    refused = Move(scene.draft.resumed(), [scene.say("That is not the code. Nothing was done.")])
    return lambda typed: granted if normalise(typed) == scene.draft.code else refused


def _described(field: Field, scene: Scene) -> str:
    say = scene.say
    known = [name for name in ("district", "crop", "area_acre", "water", "soil_type") if getattr(field, name)]
    values = card.value_list(say, as_readings(field.card), scene.knowledge.ratings.rate(field.card))
    return ", ".join(filter(None, [*(fact(say, name, getattr(field, name)) for name in known), values]))
