"""How often a first message gets a fitting route, and whether it stores a wrong value.

python -m benchmarks.messages benchmarks/data/messages_unseen.csv [--misses]
"""

import csv
import math
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from advisory.knowledge import Knowledge, load_knowledge
from bot.dialog.engine import Outcome, step
from bot.dialog.hearing import hear
from bot.dialog.messages import Contact, Context, NotUnderstood, Text
from bot.dialog.state import Draft, State

# An aside leaves the draft alone, so its route is known by its first words.
_ASIDES = {
    "For weather": "call_centre",
    "I cannot judge": "call_centre",
    "I do not cover": "not_covered",
    "I cover only": "not_covered",
    "To test your soil": "sample",
    "Name the crop": "season",
}
# The Kisan Call Centre's notes are labelled by intent. These are the routes that we count as fitting each.
_FITTING = {
    "fertiliser_dose": {"dose", "not_covered"},
    "basal_dose": {"dose"},
    "top_dressing": {"what_now", "not_covered"},
    "soil_problem": {"explain_card"},
    "crop_choice": {"which_crop"},
    "soil_test": {"sample"},
    "vague": {"dose"},
    "product": {"product", "call_centre"},
    "season": {"season", "call_centre"},
}


def route(outcome: Outcome) -> str:
    text, draft = outcome.replies[0].text, outcome.state.draft
    if any(isinstance(effect, NotUnderstood) for effect in outcome.effects):
        return "not_understood"
    if draft.is_blank:
        first = text.splitlines()[0]
        if " holds " in first or "is only for a shortage" in first or first.startswith("Manure"):
            return "product"
        if ", Tamil Nadu:" in first or ", Maharashtra:" in first:
            return "season"
    if aside := next((name for start, name in _ASIDES.items() if text.startswith(start)), None):
        return aside
    return "dose" if draft.goal == "plan" else draft.goal


def wrong_values(draft: Draft, truth: Mapping[str, str]) -> Iterator[str]:
    """What is stored and is not so. A value that is left out, or put to the farmer, is asked about."""
    truth = {**truth, "district": hear(truth["district"]).facts.get("district", "")}  # in our spelling
    for name in ("crop", "district", "water", "soil_type"):
        if (stored := getattr(draft.field, name)) and stored != truth[name] and name not in draft.unsure:
            yield f"{name}={stored}"
    acres = None if "area_acre" in draft.unsure else draft.field.area_acre
    if acres and not math.isclose(acres, float(truth["area_acre"] or 0), rel_tol=0.02):
        yield f"area_acre={acres}"
    values = dict(pair.split("=") for pair in truth["values"].split(";") if pair)
    for reading in () if draft.check_card else draft.readings:
        if float(values.get(reading.parameter, "nan")) != reading.value:
            yield f"{reading.parameter}={reading.value}"


def score(path: Path, knowledge: Knowledge) -> tuple[int, list[str], list[str]]:
    """The count of messages, those with a wrong route, and those that stored a wrong value."""
    context = Context(datetime(2027, 7, 20, tzinfo=UTC), "chat", Contact("en"), knowledge)
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    misrouted, misread = [], []
    for row in rows:
        text = row.get("text") or row["query"]
        outcome = step(State(), Text(text), context)
        fitting = {row["route"]} if "route" in row else _FITTING.get(row["intent"], {"call_centre"})
        if (taken := route(outcome)) not in fitting:
            misrouted.append(f"{text} -> {taken}, not {' or '.join(sorted(fitting))}")
        if "values" in row and (wrong := list(wrong_values(outcome.state.draft, row))):
            misread.append(f"{text} -> {', '.join(wrong)}")
    return len(rows), misrouted, misread


if __name__ == "__main__":
    count, misrouted, misread = score(Path(sys.argv[1]), load_knowledge())
    print(f"{count - len(misrouted)} of {count} got a fitting route; {len(misread)} stored a wrong value")
    if "--misses" in sys.argv:
        print(*misrouted, "", *misread, sep="\n")
