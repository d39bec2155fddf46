"""How well, and how fast, the area profiles predict deficiencies in villages that they have not seen.

python -m benchmarks.risks village_class_counts.csv
"""

import argparse
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from advisory.area_profiles import DEFICIENT, LEVEL_COLUMNS, SUFFICIENT, compute_cells, read_villages
from advisory.card import MINOR_NUTRIENTS, Card, Ratings, load_ratings
from advisory.field import Field
from advisory.places import District, load_districts
from advisory.risks import LEVELS, AreaProfiles, load_area_profiles
from bot.training.shipped import IN_CLASS
from models.knn import Floats

FOLDS = 5
SEED = 1

Split = tuple[pd.DataFrame, pd.DataFrame]


def load_tables() -> tuple[Mapping[str, District], Ratings]:
    return load_districts(), load_ratings()


def held_out_villages(villages: pd.DataFrame) -> Iterator[Split]:
    """Each village is tested once, with all its rows left out of training."""
    village = villages.groupby(["district", "taluka", villages["village"].str.lower()]).ngroup().to_numpy()
    fold = np.random.default_rng(SEED).permutation(village.max() + 1)[village] % FOLDS
    return ((villages[fold != held], villages[fold == held]) for held in range(FOLDS))


def usual_cards(villages: pd.DataFrame) -> list[Card]:
    return _cards([villages[parameter].map(LEVELS.index) for parameter in LEVEL_COLUMNS])


def drawn_cards(villages: pd.DataFrame) -> list[Card]:
    """One farmer's card, simulated by drawing each class from the village's counts."""
    random = np.random.default_rng(SEED)
    totals = (villages[columns].to_numpy().cumsum(axis=1) for columns in LEVEL_COLUMNS.values())
    return _cards([(random.random((len(total), 1)) * total[:, -1:] >= total).sum(axis=1) for total in totals])


def _cards(levels: list[Iterable[int]]) -> list[Card]:
    values = np.take_along_axis(np.array(IN_CLASS), np.array(levels), axis=1).T.tolist()
    return [Card(ph=ph, oc_pct=oc, n_kg_ha=n, p_kg_ha=p, k_kg_ha=k) for ph, oc, n, p, k in values]


def _fields(villages: pd.DataFrame, cards: list[Card], with_taluka: bool) -> list[Field]:
    return [
        Field(district=district, taluka=taluka if with_taluka else None, card=card)
        for district, taluka, card in zip(villages["district"], villages["taluka"], cards, strict=True)
    ]


def brier_scores(splits: Iterable[Split]) -> dict[str, float]:
    """The squared error of the risk over every soil sample, averaged over the six nutrients."""
    errors: dict[str, Floats] = {}
    tested = np.zeros(len(MINOR_NUTRIENTS))
    for train, test in splits:
        profiles = AreaProfiles(compute_cells(train), *load_tables())
        totals = train.groupby("district")[DEFICIENT + SUFFICIENT].sum()
        averages = totals[DEFICIENT] / (totals[DEFICIENT] + totals[SUFFICIENT].to_numpy())
        test = test[test["district"].isin(averages.index)]
        risks = {"district average": averages.loc[test["district"]].to_numpy()}
        cards = {
            "usual classes": usual_cards(test),
            "one card": drawn_cards(test),
            "no card": [Card()] * len(test),
        }
        for known in cards:
            for place in ("district", "taluka"):
                estimates = profiles.estimate(_fields(test, cards[known], with_taluka=place == "taluka"))
                risks[f"{place}, {known}"] = np.array(
                    [[found[nutrient].deficiency_risk for nutrient in MINOR_NUTRIENTS] for found in estimates]
                )
        deficient, sufficient = test[DEFICIENT].to_numpy(), test[SUFFICIENT].to_numpy()
        tested += (deficient + sufficient).sum(axis=0)
        for name, risk in risks.items():
            errors[name] = errors.get(name, 0) + (deficient * (1 - risk) ** 2 + sufficient * risk**2).sum(
                axis=0
            )
    return {name: float((error / tested).mean()) for name, error in errors.items()}


def print_timings(villages: pd.DataFrame) -> None:
    tables = load_tables()
    start = time.process_time()
    profiles = load_area_profiles(*tables)
    print(f"\nload: {(time.process_time() - start) * 1e3:.0f} ms")
    fields = list(dict.fromkeys(_fields(villages, usual_cards(villages), with_taluka=True)))
    seconds = []
    for field in fields:
        start = time.perf_counter()
        profiles.estimate([field])
        seconds.append(time.perf_counter() - start)
    print(f"one new field: {median(seconds) * 1e6:.0f} µs")
    start = time.process_time()
    profiles.estimate(fields)
    print(f"a cached field in a batch: {(time.process_time() - start) / len(fields) * 1e6:.1f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score and time the deficiency risks.")
    parser.add_argument("counts", type=Path)
    villages = read_villages(parser.parse_args().counts)
    earlier, later = (villages[villages["cycle"] == cycle] for cycle in ("2023-24", "2024-25"))
    trials: dict[str, Iterable[Split]] = {
        "Villages held out of 2024-25": held_out_villages(later),
        "Villages held out of both cycles": held_out_villages(villages),
        "2023-24 predicts 2024-25": [(earlier, later)],
    }
    for title, splits in trials.items():
        scores = brier_scores(splits)
        print(f"\n{title}: Brier score, and gain over the district average")
        for name, score in scores.items():
            print(f"  {name:<26}{score:.4f} {1 - score / scores['district average']:+7.1%}")
    print_timings(villages)


if __name__ == "__main__":
    main()
