"""When each crop is sown, and how long it stands."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import get_args

from msgspec import Struct

from advisory.field import State, Water
from advisory.tables import read_table


class Window(Struct, frozen=True, kw_only=True):
    """A sowing window. With no crop, it only says what month a season's name stands for."""

    state: State
    crop: str | None = None
    season: str | None = None
    water: Water | None = None
    months: tuple[int, ...]
    usual_month: int
    days: int = 0
    source: str

    def __post_init__(self) -> None:
        if self.crop and self.days <= 0:
            raise ValueError(f"a window of {self.crop} in {self.state} needs its days")


class Calendar:
    def __init__(self, windows: Iterable[Window]) -> None:
        self._windows: dict[tuple[State, str | None], list[Window]] = {}
        for window in windows:
            self._windows.setdefault((window.state, window.crop), []).append(window)
        self.crops = tuple(dict.fromkeys(crop for _, crop in self._windows if crop))
        for state, crop in product(get_args(State), self.crops):
            if (state, crop) not in self._windows:
                raise ValueError(f"{crop} has no sowing window in {state}")
        self._nearest = cache(self._all_nearest)

    def windows(self, state: State, crop: str, water: Water | None = None) -> list[Window]:
        """The crop's windows that suit the water, or else all of them. The commonest comes first."""
        every = self._windows[state, crop]
        return [window for window in every if water is None or window.water in (None, water)] or every

    def month_of(self, season: str, state: State, crop: str | None) -> int | None:
        """Rabi means October for sorghum but December for onion, so the crop's own windows come first."""
        windows = [*self._windows[state, crop], *self._windows[state, None]]
        return next((window.usual_month for window in windows if window.season == season), None)

    def nearest(self, state: State, crop: str, month: int) -> Window:
        return self._nearest(state, crop, month)[0]

    def only_water(self, state: State, crop: str, month: int) -> Water | None:
        """None if the crop is sown both ways at that time of year."""
        first, *others = {window.water for window in self._nearest(state, crop, month)}
        return None if others else first

    def _all_nearest(self, state: State, crop: str, month: int) -> list[Window]:
        windows = self._windows[state, crop]
        away = [min(min((month - at) % 12, (at - month) % 12) for at in each.months) for each in windows]
        return [window for window, months in zip(windows, away, strict=True) if months == min(away)]


def load_calendar() -> Calendar:
    return Calendar(read_table("calendar", Window))
