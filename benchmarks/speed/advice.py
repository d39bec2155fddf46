"""One advice with all four models, beside one prediction each from scikit-learn's tree and KNN."""

from collections.abc import Iterator
from time import process_time

import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from advisory.advice import advise
from advisory.knowledge import load_knowledge
from benchmarks.lab_sheet import MAJOR, MINOR, lab_rows
from benchmarks.timing import SEED, Row
from bot.sheets.samples import sample_of

TRAINING_ROWS = 74_737
FIELDS, FIELDS_A_TURN = 2000, 100


def compare() -> Iterator[Row]:
    """The caches start empty, no field comes twice, and each card lacks the nutrients that the KNN gives."""
    records = list(lab_rows(TRAINING_ROWS, minor_share=1, seed=SEED + 1))
    cards = np.array([[record[name] for name in MAJOR] for record in records])
    tree = DecisionTreeClassifier(random_state=SEED).fit(cards, [record["soil_type"] for record in records])
    knn = KNeighborsRegressor().fit(cards, [[record[name] for name in MINOR] for record in records])
    del records

    knowledge, rows = load_knowledge(), list(lab_rows(FIELDS, minor_share=0))
    fields = [sample_of(row, knowledge).field for row in rows]
    queries = np.array([[[row[name] for name in MAJOR]] for row in rows])
    ours_s = theirs_s = 0.0
    for first in range(0, FIELDS, FIELDS_A_TURN):
        start = process_time()
        for field in fields[first : first + FIELDS_A_TURN]:
            advise([field], knowledge)
        middle = process_time()
        for query in queries[first : first + FIELDS_A_TURN]:
            tree.predict(query)
            knn.predict(query)
        ours_s, theirs_s = ours_s + middle - start, theirs_s + process_time() - middle
    peer = f"scikit-learn's tree and KNN on {TRAINING_ROWS:,} rows"
    yield Row("One advice, CPU time", ours_s / FIELDS * 1e3, "ms", peer, theirs_s / FIELDS * 1e3, at_most=1)
