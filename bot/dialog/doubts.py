"""Asks before trusting what a message only seems to say."""

from bot.dialog.changes import growing, moved_to
from bot.dialog.screen import Choice, Scene, Screen
from bot.dialog.state import Draft
from bot.wording import field as wording
from bot.wording.language import sentence


def which_meant(scene: Scene) -> Screen:
    """A name that was spelt only nearly, or two names where one is wanted."""
    assert scene.draft.doubt is not None
    say, (name, keys), draft = scene.say, scene.draft.doubt, scene.draft.but(doubt=None)
    meant = [_taking(draft, name, key) for key in keys]
    if len(keys) == 1:
        text = say("Do you mean {name}?", name=say.name(name, keys[0]))
        choices = [Choice("yes", say("Yes"), meant[0])]
    else:
        text = say("Which one: {names}?", names=say.names(name, keys))
        choices = [
            Choice(key, sentence(say.name(name, key)), then) for key, then in zip(keys, meant, strict=True)
        ]
    neither = draft.but(in_one_line=False)
    if name == "crop":
        neither = neither.knowing(crop=None).but(advised=False)
    return Screen(name=name, text=text, choices=[*choices, Choice("no", say("No"), neither)], skip=neither)


def _taking(draft: Draft, name: str, key: str) -> Draft:
    if name == "crop":
        return growing(draft, key)
    return moved_to(draft, key) if name == "district" else draft.knowing(**{name: key})


def understood(scene: Scene) -> Screen:
    say, draft = scene.say, scene.draft.but(unsure=())
    heard = {name: value for name in scene.draft.unsure if (value := getattr(draft.field, name)) is not None}
    forgotten = draft.knowing(**dict.fromkeys(heard)).but(in_one_line=False)
    return Screen(
        name="understood",
        text=say("Is this right? {list}", list=", ".join(wording.fact(say, *each) for each in heard.items())),
        choices=[Choice("yes", say("Yes"), draft), Choice("no", say("No"), forgotten)],
        skip=forgotten,
    )
