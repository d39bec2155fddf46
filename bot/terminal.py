"""The dialog in a terminal. Nothing is stored."""

import gc
import sys
from datetime import UTC, datetime

from advisory.knowledge import load_knowledge
from bot.dialog.engine import step
from bot.dialog.messages import Contact, Context, Medium, Plot, SaveAdvice, Text
from bot.dialog.plots import remembering
from bot.dialog.state import State
from bot.wording.language import Language


def chat(language: Language | None, medium: Medium) -> None:
    knowledge, state = load_knowledge(), State()
    gc.freeze()  # so that no collection walks the libraries and models
    saved: list[Plot] = []
    line = "/start"
    while line:
        context = Context(datetime.now(UTC), medium, Contact(language), knowledge, plots=lambda: saved)
        outcome = step(state, Text(line), context)
        for effect in outcome.effects:
            if isinstance(effect, SaveAdvice):
                saved[:] = remembering(saved, effect.plot)
        state = outcome.state
        for reply in outcome.replies:
            print(reply.text)
            for number, button in enumerate(reply.buttons, 1):
                # Where a number is the answer, numbering the buttons would mislead.
                print(f"  [{number}] {button.label}" if state.choices else f"  [{button.label}]")
            print()
        if sys.stdin.isatty():
            print("> ", end="", flush=True)
        line = sys.stdin.readline()
