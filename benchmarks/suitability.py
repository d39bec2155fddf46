"""The shipped tree against the raster on unseen fields, and its speed: `python -m benchmarks.suitability`."""

from collections import Counter
from random import Random
from time import process_time
from typing import Any, get_args

from advisory.calendar import load_calendar
from advisory.card import Card, load_ratings
from advisory.field import Field, Slope, SoilDepth, SoilType, Water
from advisory.places import load_districts
from advisory.suitability import GRADES, Land, load_land

FIELDS_A_CELL = 1250  # 16 crops by 5 classes: 100,000 fields


def shipped_land() -> Land:
    return load_land(load_districts(), load_calendar(), load_ratings())


def random_field(crop: str, district: str, with_unknowns: bool, random: Random) -> Field:
    """Drawn with no look at the limits or at how the tree's training fields are drawn."""

    def number(ordinary: tuple[float, float], wide: tuple[float, float]) -> float:
        return round(random.uniform(*(ordinary if random.random() < 0.7 else wide)), 2)

    def override(low: float, high: float) -> float | None:
        return round(random.uniform(low, high), 1) if random.random() < 0.2 else None

    soil: list[Any] = [
        random.choice(get_args(SoilType)),
        random.choices(get_args(Slope), (6, 1, 1))[0],
        number((6, 8.5), (3.5, 10.5)),
        number((0.05, 0.6), (0, 5)),
        number((250, 600), (30, 800)),
        number((9, 40), (1, 90)),
        number((110, 500), (30, 1000)),
    ]
    for index in random.sample(range(len(soil)), random.randint(1, len(soil))) if with_unknowns else ():
        soil[index] = None
    soil_type, slope, ph, ec, n, p, k = soil
    return Field(
        district=district,
        crop=crop,
        sowing_month=random.randint(1, 12),
        water=random.choice(get_args(Water)),
        soil_type=soil_type,
        slope=slope,
        soil_depth=random.choice(get_args(SoilDepth)),
        card=Card(ph=ph, ec_ds_m=ec, n_kg_ha=n, p_kg_ha=p, k_kg_ha=k),
        rain_mm=override(0, 2500),
        temperature_c=override(5, 44),
        stored_moisture_mm=override(0, 250),
    )


def unseen_fields(land: Land, fields_a_cell: int, seed: int = 2) -> list[Field]:
    """As many for each crop and raster class. A third of each have unknown factors."""
    random = Random(seed)
    districts = list(load_districts())
    fields = []
    for crop, raster in land.rasters.items():
        for with_unknowns, count in ((True, fields_a_cell // 3), (False, fields_a_cell - fields_a_cell // 3)):
            wanted = Counter(dict.fromkeys(GRADES, count))
            while wanted.total():
                field = random_field(crop, random.choice(districts), with_unknowns, random)
                grade = raster.grade(land.factors(field), field.water == "irrigated")
                if wanted[grade]:
                    wanted[grade] -= 1
                    fields.append(field)
    return fields


def main() -> None:
    fields = unseen_fields(shipped_land(), FIELDS_A_CELL)
    start = process_time()
    land = shipped_land()
    land.assess(fields[:1])
    print(f"load: {(process_time() - start) * 1e3:.0f} ms, {len(land.tree.nodes):,} nodes")
    for label, batches in (
        ("one batch, cold", [fields]),
        ("one batch, warm", [fields]),
        ("one by one, warm", [[field] for field in fields]),
    ):
        start = process_time()
        verdicts = [verdict for batch in batches for verdict in land.assess(batch)]
        print(f"{label}: {(process_time() - start) / len(fields) * 1e6:.1f} µs a field")
    same = sum(verdict.tree == verdict.raster for verdict in verdicts)
    print(f"tree = raster: {same:,} of {len(fields):,} ({same / len(fields):.3%})")


if __name__ == "__main__":
    main()
