"""A question that the farmer leaves for their KVK's officer."""

from bot.dialog.messages import AskKvk
from bot.dialog.screen import Move, Scene, Screen
from bot.wording.notices import KISAN_CALL_CENTRE

MAX_QUESTION = 1000


def question(scene: Scene) -> Screen:
    say, kvk = scene.say, scene.kvk
    back = scene.draft.but(goal="plan").resumed()
    if kvk is None:
        text = say(
            "No KVK of your district is on this service. Please call {phone}.", phone=KISAN_CALL_CENTRE
        )
        return Screen(name="ask_kvk", text=text, afterwards=back)

    def on_text(text: str) -> Move:
        if not 0 < len(text) <= MAX_QUESTION:
            return Move(notes=[say("Please keep it to {count} letters.", count=MAX_QUESTION)])
        return Move(back, [say("I have passed it on. The answer will come here.")], (AskKvk(kvk.id, text),))

    text = say("Write your question for {kvk}.", kvk=kvk.name)
    return Screen(name="ask_kvk", text=text, on_text=on_text, takes_any_text=True, skip=back)
