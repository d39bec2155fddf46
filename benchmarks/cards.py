"""How many values are read exactly from rendered, spoilt cards: `python -m benchmarks.cards`."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice, product
from statistics import median

from benchmarks.card_photos import LANGUAGES, photographed, printed
from bot.cards.worker import read

TUNED_ON = ("ruled", "report", "wide", "halves")
HELD_OUT = ("advice",)


def measure(
    title: str,
    count: int,
    layouts: Sequence[str],
    languages: Sequence[str] = LANGUAGES,
    digits: str = "ascii",
) -> None:
    tally: Counter[str] = Counter()
    seconds, cpu_seconds = [], []
    for seed, (layout, language) in enumerate(islice(cycle(product(layouts, languages)), count)):
        card = printed(seed, layout, language, digits)
        photo = photographed(card.page, seed)
        started, cpu_started = time.perf_counter(), time.process_time()
        found = read(photo)
        seconds.append(time.perf_counter() - started)
        cpu_seconds.append(time.process_time() - cpu_started)
        values = {reading.parameter: reading.value for reading in found.readings}
        exact = len(values.items() & card.values.items())
        missing = len(card.values.keys() - values.keys())
        tally.update(values=len(card.values), exact=exact, wrong=len(values) - exact, missing=missing)
        tally[found.failure or "read"] += 1
    print(
        f"{title}: {count} cards, {tally['exact']} of {tally['values']} values exact "
        f"({tally['exact'] / tally['values']:.1%}), {tally['wrong']} wrong, {tally['missing']} missing; "
        f"declined {tally['poor_photo']} as poor and {tally['native_digits']} for their digits; "
        f"a card takes {median(seconds):.1f} s (at most {max(seconds):.1f}), "
        f"or {median(cpu_seconds):.1f} CPU s (at most {max(cpu_seconds):.1f})",
        flush=True,
    )


if __name__ == "__main__":
    measure("Four layouts", 60, TUNED_ON)
    measure("Held-out layout", 18, HELD_OUT)
    measure("Devanagari digits", 18, TUNED_ON, ["mr"], "devanagari")
    measure("Tamil digits", 6, TUNED_ON, ["ta"], "tamil")
