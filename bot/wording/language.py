"""The languages that we speak."""

from typing import Literal

Language = Literal["ta", "mr", "en"]
