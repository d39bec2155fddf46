"""When each crop is sown, and how long it stands."""

from collections.abc import Iterable
from functools import cache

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


class Calendar:
    def __init__(self, windows: Iterable[Window]) -> None:
        self._windows: dict[tuple[State, str | None], list[Window]] = {}
        for window in windows:
            self._windows.setdefault((window.state, window.crop), []).append(window)
        self.crops = tuple(dict.fromkeys(crop for _, crop in self._windows if crop))
        self.nearest = cache(self._nearest)

    def windows(self, state: State, crop: str, water: Water | None = None) -> list[Window]:
        """The crop's windows that suit the water, or else all of them. The commonest comes first."""
        every = self._windows[state, crop]
        return [window for window in every if water is None or window.water in (None, water)] or every

    def month_of(self, season: str, state: State, crop: str | None) -> int | None:
        """Rabi means October for sorghum but December for onion, so the crop's own windows come first."""
        windows = [*self._windows[state, crop], *self._windows[state, None]]
        return next((window.usual_month for window in windows if window.season == season), None)

    def _nearest(self, state: State, crop: str, month: int) -> Window:
        def months_away(window: Window) -> int:
            return min(min((month - other) % 12, (other - month) % 12) for other in window.months)

        return min(self._windows[state, crop], key=months_away)


def load_calendar() -> Calendar:
    return Calendar(read_table("calendar", Window))
