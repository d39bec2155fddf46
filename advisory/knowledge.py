"""Every table and trained model that the advice needs, as one immutable bundle."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from advisory.calendar import Calendar, load_calendar
from advisory.card import Parameter, Ratings, load_ratings
from advisory.dose_table import DoseRow, DoseSeason, DoseTable
from advisory.equations import Equation
from advisory.leaf_colour import LeafColourRow
from advisory.places import District, load_districts
from advisory.plan import DeficiencyRate
from advisory.products import Product
from advisory.rice import RiceRules, load_rice_rules
from advisory.risks import AreaProfiles, load_area_profiles
from advisory.suitability import Land, load_land
from advisory.tables import DATA, read_table
from advisory.units import Plausible, Reading, Resolved, resolve


@dataclass(frozen=True, eq=False, repr=False)  # compared by identity, which makes it a cheap cache key
class Knowledge:
    version: str
    districts: Mapping[str, District]
    calendar: Calendar
    ratings: Ratings
    plausible: Mapping[Parameter, Plausible]
    land: Land
    doses: DoseTable
    equations: Mapping[str, Equation]
    rice_rules: RiceRules
    deficiency_rates: tuple[DeficiencyRate, ...]
    products: Mapping[str, Product]
    leaf_colour: tuple[LeafColourRow, ...]
    area_profiles: AreaProfiles

    def resolve(self, readings: Iterable[Reading]) -> Resolved:
        return resolve(readings, self.ratings, self.plausible)


def load_knowledge() -> Knowledge:
    districts = load_districts()
    calendar = load_calendar()
    ratings = load_ratings()
    return Knowledge(
        version=_version(),
        districts=districts,
        calendar=calendar,
        ratings=ratings,
        plausible={row.parameter: row for row in read_table("plausible", Plausible)},
        land=load_land(districts, calendar, ratings),
        doses=DoseTable(read_table("doses", DoseRow), read_table("dose_seasons", DoseSeason)),
        equations={equation.id: equation for equation in read_table("equations", Equation)},
        rice_rules=load_rice_rules(),
        deficiency_rates=read_table("deficiency_rates", DeficiencyRate),
        products={product.name: product for product in read_table("products", Product)},
        leaf_colour=read_table("leaf_colour", LeafColourRow),
        area_profiles=load_area_profiles(districts, ratings),
    )


def _version() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(DATA.glob("*.*")))).hexdigest()[:12]
