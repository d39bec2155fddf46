"""What an SMS costs, and how to keep English inside the cheap alphabet."""

import math

GSM_7 = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
GSM_7_DOUBLE = frozenset("^{}\\[~]|€\f")
_CHEAP = GSM_7 | GSM_7_DOUBLE

_PLAIN = str.maketrans(
    {"₹": "Rs ", "₂": "2", "₅": "5", "’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "–": "-", "—": "-"}
    | {"•": "-", "×": "x", "°": "", "½": " 1/2", "\u202f": " ", "\u00a0": " "}
)


def plain(text: str) -> str:
    """One character outside GSM-7 would more than double the cost of an English message."""
    return text.translate(_PLAIN)


def parts(text: str) -> int:
    if _CHEAP.issuperset(text):
        length, single, joined = len(text) + sum(map(text.count, GSM_7_DOUBLE)), 160, 153
    else:
        length, single, joined = len(text.encode("utf-16-le")) // 2, 70, 67
    return 1 if length <= single else math.ceil(length / joined)
