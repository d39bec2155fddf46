"""The dialog in a terminal. Nothing is stored."""

import sys
from datetime import UTC, datetime

from advisory.knowledge import load_knowledge
from bot.dialog.engine import step
from bot.dialog.messages import Contact, Context, Medium, Text
from bot.dialog.state import State
from bot.wording.language import Language


def chat(language: Language | None, medium: Medium) -> None:
    knowledge, state = load_knowledge(), State()
    line = "/start"
    while line:
        outcome = step(state, Text(line), Context(datetime.now(UTC), medium, Contact(language), knowledge))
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
