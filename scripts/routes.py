"""Learns the routes of sentences from `locales/*/examples.tsv`, which are model-written."""

from collections import Counter

import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from bot.dialog.hearing import by_keywords
from bot.dialog.hearing.routes import WEIGHTS_FILE, RouteModel, features
from bot.wording.language import FOLDER


def examples() -> list[list[str]]:
    paths = sorted(FOLDER.glob("*/examples.tsv"))
    return [line.split("\t") for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    routes, texts = zip(*examples(), strict=True)
    found = [features(*by_keywords(text)) for text in texts]
    seen = Counter(name for names in found for name in names)
    vectoriser = DictVectorizer()
    rows = vectoriser.fit_transform({name: 1 for name in names if seen[name] > 1} for names in found)
    learner = LogisticRegression(C=0.5, class_weight="balanced", max_iter=500).fit(rows, routes)
    weights = dict(zip(vectoriser.feature_names_, learner.coef_.T.round(2).tolist(), strict=True))
    model = RouteModel(learner.classes_.tolist(), learner.intercept_.round(2).tolist(), weights)
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(model))


if __name__ == "__main__":
    main()
