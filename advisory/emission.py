"""Finds the emission lines of the twelve nutrients, and of carbon, in a lab's spectra."""

import numpy as np
from msgspec import Struct

from advisory.tables import read_table
from models.knn import Floats
from models.spectra import match_lines


class Line(Struct, frozen=True):
    element: str
    ionised: bool
    wavelength_nm: float  # in air, but under 200 nm in vacuum
    strength: float  # against other lines of the same element and stage
    source: str


class FoundLine(Struct, frozen=True):
    line: Line
    peak_nm: float


def find_lines(axis_nm: Floats, spectra: Floats) -> tuple[FoundLine, ...]:
    """In order of wavelength. A peak that several lines could explain is named after the strongest."""
    lines = sorted(read_table("emission_lines", Line), key=lambda line: -line.strength)
    matches = match_lines(axis_nm, spectra, np.array([line.wavelength_nm for line in lines]))
    return tuple(
        FoundLine(lines[line], peak)
        for line, peak in zip(matches.lines, matches.peaks_nm.tolist(), strict=True)
    )
