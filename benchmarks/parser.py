"""A seeded fuzz of whole turns, which finds the slowest message: `python -m benchmarks.parser`."""

import gc
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime

from advisory.knowledge import load_knowledge
from bot.dialog.engine import step
from bot.dialog.hearing import MAX_LENGTH
from bot.dialog.messages import Contact, Context, Text
from bot.dialog.state import State
from bot.wording.language import LOCALES, word_list

MESSAGES = 20_000
SYMBOLS = [
    "n",
    "p",
    "k",
    "ph",
    "1",
    "2",
    "7.2",
    "5/6",
    "23-57",
    "½",
    "-",
    ",",
    ".",
    "\n",
    "<",
    "a",
    "half",
    "acre",
]


def messages(rng: random.Random) -> Iterator[str]:
    """Known words, the same with a slip, and noise; one message in twenty is as long as a message can be."""
    known = [word for language in LOCALES for words in word_list(language).values() for word in words]

    def piece() -> str:
        word = rng.choice(rng.choice([known, SYMBOLS]))
        at = rng.randrange(len(word))
        return rng.choice([word, word, word[:at] + word[at + 1 :], word + chr(rng.randrange(32, 0x0C00))])

    for _ in range(MESSAGES):
        if rng.random() < 0.05:
            pieces = [piece() for _ in range(rng.choice([1, 2, 3, 900]))] * MAX_LENGTH
            yield rng.choice(["", " "]).join(pieces[:MAX_LENGTH])[:MAX_LENGTH]
        else:
            yield " ".join(piece() for _ in range(rng.randrange(1, 12)))


def main() -> None:
    context = Context(datetime.now(UTC), "chat", Contact("en"), load_knowledge())
    state = step(State(), Text("ryce in salem, 2 acres, irrigated"), context).state  # builds the indexes
    gc.freeze()  # as the server does, so that no collection walks the tables
    slowest = (0.0, "")
    for text in messages(random.Random(6)):
        started = time.thread_time()
        state = step(state, Text(text), context).state
        slowest = max(slowest, (time.thread_time() - started, text))
    print(
        f"{MESSAGES:,} messages, no crash. The slowest took {slowest[0] * 1000:.0f} ms: {slowest[1][:60]!r}"
    )


if __name__ == "__main__":
    main()
