"""Lays soil samples out as the rows of a nutrient model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np
from msgspec import structs

from advisory.card import PARAMETERS
from advisory.places import District
from advisory.sample_model import VALUES, Place, Row
from advisory.training.results import SoilSample
from models.knn import Floats

MAX_TALUKA_AXES = 16

Key = tuple[str | None, str | None]  # district, taluka


class Layout(NamedTuple):
    rows: Floats
    place_points: Floats  # each row's last columns as the advice knows them, by taluka or district
    places: tuple[Place, ...]


def lay_out(samples: Sequence[SoilSample], districts: Mapping[str, District]) -> Layout:
    """A place lies at the mean of its samples. Where most lack coordinates, each taluka gets an axis too."""
    keys = [
        (sample.field.district, (sample.field.taluka or "").strip().title() or None) for sample in samples
    ]
    located: dict[Key, list[tuple[float, float]]] = {}
    for key, sample in zip(keys, samples, strict=True):
        for place in (key, (key[0], None)) if key[1] else (key,):
            spots = located.setdefault(place, [])
            if sample.lat is not None and sample.lon is not None:
                spots.append((sample.lat, sample.lon))
    talukas = Counter(key for key in keys if key[1])
    mostly_located = sum(sample.lat is not None for sample in samples) > len(samples) / 2
    axes = [] if mostly_located else [key for key, _ in talukas.most_common(MAX_TALUKA_AXES)]

    def point(key: Key) -> Row:
        district = districts.get(key[0] or "")
        spots = located[key] or located[key[0], None] or (district and [(district.lat, district.lon)])
        centre = np.mean(spots, axis=0).tolist() if spots and any(key) else (None, None)
        return (*centre, *(float(key == axis) if key[1] else None for axis in axes))

    points = {key: point(key) for key in located}
    place_points = np.array([points[key] for key in keys], dtype=np.float64)
    own = np.array([_own_columns(sample) for sample in samples], dtype=np.float64)
    rows = np.hstack([own, place_points[:, 2:]])
    unlocated = np.isnan(own[:, -2:]).any(axis=1)
    rows[unlocated, len(VALUES) :] = place_points[unlocated]
    return Layout(rows, place_points, tuple(Place(*key, point) for key, point in points.items()))


def plain_rows(rows: Floats) -> tuple[Row, ...]:
    return tuple(tuple(None if isnan(value) else value for value in row) for row in rows.tolist())


def _own_columns(sample: SoilSample) -> Row:
    off_card = map(sample.extra.get, VALUES[len(PARAMETERS) :])
    return (*structs.astuple(sample.field.card), *off_card, sample.lat, sample.lon)
