"""Turns spectra into features: the slopes of a broad spectrum, or the heights of known emission lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_opening
from scipy.signal import find_peaks, savgol_filter

from models.knn import Floats

SLOPE_WINDOW = 15  # points
BACKGROUND_NM = 4.0  # anything broader is background
PEAK_TO_NOISE = 10

# A spectrometer's error grows with the wavelength, and with the step between its points.
TOLERANCE_SHARE, TOLERANCE_STEPS, MAX_TOLERANCE_NM = 1 / 2500, 1.5, 2.0


class Matches(NamedTuple):
    lines: NDArray[np.intp]  # positions among the known lines
    peaks_nm: Floats


def slopes(spectra: Floats) -> Floats:
    """Savitzky-Golay first derivatives of spectra scaled to one variance, so offset and gain drop out."""
    spread = spectra.std(axis=1, keepdims=True)
    scaled = spectra / np.where(spread > 0, spread, 1)
    return np.asarray(savgol_filter(scaled, min(SLOPE_WINDOW, spectra.shape[1]), polyorder=2, deriv=1))


def tolerances_nm(axis_nm: Floats, wavelengths_nm: Floats) -> Floats:
    """How far from each wavelength its peak may lie."""
    least = TOLERANCE_STEPS * np.median(np.diff(axis_nm))
    return np.asarray(np.clip(wavelengths_nm * TOLERANCE_SHARE, least, MAX_TOLERANCE_NM))


def match_lines(axis_nm: Floats, spectra: Floats, lines_nm: Floats) -> Matches:
    """Pairs peaks of the mean spectrum with lines. What has no partner within the tolerance is dropped.

    A peak has one line and a line one peak. Where lines blend, the first in `lines_nm` takes the peak.
    """
    mean = _above_background(axis_nm, spectra).mean(axis=0)
    noise = np.median(np.abs(np.diff(mean)))
    peaks = axis_nm[find_peaks(mean, prominence=PEAK_TO_NOISE * noise)[0]]
    tolerances = tolerances_nm(axis_nm, lines_nm)
    found: dict[int, int] = {}
    for line, wavelength in enumerate(lines_nm if len(peaks) else ()):
        peak = int(np.abs(peaks - wavelength).argmin())
        if abs(peaks[peak] - wavelength) <= tolerances[line]:
            found.setdefault(peak, line)
    order = sorted(found)
    return Matches(np.array([found[peak] for peak in order], dtype=np.intp), peaks[order])


def line_heights(axis_nm: Floats, spectra: Floats, peaks_nm: Floats) -> Floats:
    """The greatest height above the background near each peak, which needs a point within the tolerance."""
    net = _above_background(axis_nm, spectra)
    windows = np.abs(axis_nm - peaks_nm[:, None]) <= tolerances_nm(axis_nm, peaks_nm)[:, None]
    return np.column_stack([net[:, window].max(axis=1) for window in windows])


def _above_background(axis_nm: Floats, spectra: Floats) -> Floats:
    step_nm = max(np.median(np.diff(axis_nm)), BACKGROUND_NM / len(axis_nm))
    return np.asarray(spectra - grey_opening(spectra, size=(1, max(3, round(BACKGROUND_NM / step_nm)))))
