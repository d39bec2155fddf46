"""The eight questions of both peers, in English. They keep the answers in memory and give no advice."""

from collections.abc import Iterable, Sequence

Keyboard = list[list[tuple[str, str]]]  # each button's label and data


def _keyboard(labels: Sequence[str]) -> Keyboard:
    buttons = [(label, f"0:{label}") for label in labels]
    return [buttons[start : start + 3] for start in range(0, len(buttons), 3)]


QUESTIONS = [
    (text, _keyboard(labels.split()))
    for text, labels in (
        ("Language?", "Tamil Marathi English"),
        ("Which district is your field in?", ""),
        ("Which crop?", "Rice Groundnut Sugarcane Cotton Maize Sorghum"),
        ("When do you plant?", "June August October"),
        ("Is the field irrigated?", "Irrigated Rainfed"),
        ("What kind of soil is it?", "Black Red Alluvial Clay Loam Sandy"),
        ("How many acres?", "0.5 1 2 3"),
        ("Send your soil card like this: pH 7.2 EC 0.3 N 210 P 18 K 300", "skip"),
    )
]


def after(answers: Iterable[str]) -> tuple[str, Keyboard]:
    """The next question, or the answers read back."""
    given = list(answers)
    return (
        QUESTIONS[len(given)] if len(given) < len(QUESTIONS) else (", ".join(given), _keyboard(["restart"]))
    )
