"""How many values are read exactly from rendered, spoilt cards: `python -m benchmarks.cards`."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice, product
from statistics import median

from advisory.units import UNITS, Reading
from benchmarks.card_photos import LANGUAGES, Printed, photographed, printed
from bot.cards.worker import read

FOUR_LAYOUTS = ("ruled", "report", "wide", "halves")


def measure(
    title: str,
    count: int,
    layouts: Sequence[str],
    languages: Sequence[str] = LANGUAGES,
    digits: str = "ascii",
    harshness: float = 1,
) -> None:
    tally: Counter[str] = Counter()
    seconds, cpu_seconds = [], []
    for seed, (layout, language) in enumerate(islice(cycle(product(layouts, languages)), count)):
        card = printed(seed, layout, language, digits)
        photo = photographed(card.page, seed, harshness)
        started, cpu_started = time.perf_counter(), time.process_time()
        found = read(photo)
        seconds.append(time.perf_counter() - started)
        cpu_seconds.append(time.process_time() - cpu_started)
        exact = sum(_is_exact(reading, card) for reading in found.readings)
        missing = len(card.values.keys() - {reading.parameter for reading in found.readings})
        tally.update(values=len(card.values), exact=exact, wrong=len(found.readings) - exact, missing=missing)
        tally[found.failure or "read"] += 1
    print(
        f"{title}: {count} cards, {tally['exact']} of {tally['values']} values exact "
        f"({tally['exact'] / tally['values']:.1%}), {tally['wrong']} wrong, {tally['missing']} missing; "
        f"declined {tally['poor_photo']} as poor and {tally['native_digits']} for their digits; "
        f"a card takes {median(seconds):.1f} s (at most {max(seconds):.1f}), "
        f"or {median(cpu_seconds):.1f} CPU s (at most {max(cpu_seconds):.1f})",
        flush=True,
    )


def _is_exact(reading: Reading, card: Printed) -> bool:
    """The cards are printed in our inside units, so any other makes the value wrong."""
    inside = next(iter(UNITS[reading.parameter]), None)
    return reading.value == card.values.get(reading.parameter) and reading.unit in (None, inside)


if __name__ == "__main__":
    measure("Held-out layout", 18, ["tiles"])  # the reader is tuned on all the others
    measure("Four layouts", 60, FOUR_LAYOUTS)
    measure("Rows in groups", 18, ["slip"])
    measure("Small print", 18, ["advice"])
    measure("Small print, half the blur and noise", 18, ["advice"], harshness=0.5)
    measure("Devanagari digits", 18, FOUR_LAYOUTS, ["mr"], "devanagari")
    measure("Tamil digits", 6, FOUR_LAYOUTS, ["ta"], "tamil")
