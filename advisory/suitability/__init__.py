"""Will this crop do here? A C4.5 tree answers, and a raster of limits checks it."""

from advisory.suitability.grades import FACTORS, GRADES, UNSUITABLE, Factor, Grade, Limit, Suitability
from advisory.suitability.land import Explanation, Land, Reading, load_land

__all__ = [
    "FACTORS",
    "GRADES",
    "UNSUITABLE",
    "Explanation",
    "Factor",
    "Grade",
    "Land",
    "Limit",
    "Reading",
    "Suitability",
    "load_land",
]
