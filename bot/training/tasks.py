"""What the service and its training process send each other."""

from msgspec import Struct

from advisory.overrides import Overrides
from advisory.training.results import Evaluation, Kind
from bot.sheets.problems import Problem

MAX_REFUSED_KEPT = 50


class Task(Struct, frozen=True):
    kind: Kind
    name: str
    file: bytes
    overrides: Overrides
    in_use: list[tuple[Kind, bytes, list[str]]]  # each model, and the parts of it that are in use


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """With no evaluation, no problems and no `unfit`, the training itself broke down."""

    evaluation: Evaluation | None = None
    problems: tuple[Problem, ...] = ()  # of the whole file
    unfit: tuple[str, int] | None = None
    read_count: int = 0
    refused_count: int = 0
    refused: tuple[Problem, ...] = ()


class Result(Struct, frozen=True):
    outcome: Outcome
    model: bytes | None = None
    file: bytes | None = None
