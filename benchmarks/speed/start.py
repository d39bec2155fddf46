"""How soon the command line answers, beside only importing the usual libraries."""

import sys
from collections.abc import Iterator

from benchmarks.timing import BHUMITRA, Row, run, seconds

IMPORTS = "import sklearn.neighbors, pandas"
FIRST_MESSAGE = "rice in thanjavur, 2 acres, irrigated, clay, June, pH 7.2 EC 0.4 N 210 P 14 K 260\n"


def first_plan() -> None:
    said = run(BHUMITRA, "chat", "--lang", "en", typed=FIRST_MESSAGE)
    if "urea" not in said.lower():
        raise RuntimeError(f"the chat gave no plan:\n{said}")


def compare() -> Iterator[Row]:
    chat, usage, imports = seconds(
        first_plan, lambda: run(BHUMITRA, "--help"), lambda: run(sys.executable, "-c", IMPORTS), rounds=5
    )
    yield Row("`chat`, start to first plan", chat, "s", f"`{IMPORTS}`", imports, at_most=2)
    yield Row("`--help`", usage, "s", "The same", imports, at_most=0.3)
