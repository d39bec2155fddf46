"""Trains for the desk in a process of its own, at low priority, so that chat never waits for it.

It reads a `Task` from standard input. It writes a line for each percent done, an empty line, then a `Result`.
"""

import os
import sys
from contextlib import redirect_stdout

import msgspec
from msgspec import Raw

from advisory.knowledge import Knowledge, load_knowledge
from advisory.overrides import applied
from advisory.training.results import Kind, Progress, UnfitRecords
from advisory.training.trainers import trainer, with_model
from bot.sheets.problems import Problem, SheetError
from bot.training.files import ModelFile, Records, count, read_records
from bot.training.rows import Answers, Unanswered
from bot.training.tasks import MAX_REFUSED_KEPT, Outcome, Result, Task


def trained(kind: Kind, records: Records, knowledge: Knowledge, progress: Progress) -> ModelFile:
    result = trainer(kind).train(records, knowledge, progress)
    model, rows = (Raw(msgspec.json.encode(each)) for each in (result.model, records))
    return ModelFile("bhumitra-model-1", kind, result.evaluation, model, rows)


def run(task: Task, progress: Progress) -> Result:
    knowledge, refused = applied(load_knowledge(), task.overrides), list[Problem]()
    for kind, model, parts in task.in_use:
        knowledge = with_model(knowledge, kind, model, parts)
    try:
        records = read_records(task.kind, task.file, task.name, Answers(), knowledge, refused)
        file = trained(task.kind, records, knowledge, progress)
    except SheetError as error:
        return Result(Outcome(problems=(error.problem,)))
    except Unanswered as error:
        return Result(Outcome(problems=error.queries))
    except UnfitRecords as error:
        kept = tuple(refused[:MAX_REFUSED_KEPT])
        return Result(Outcome(unfit=(error.cause, error.needed), refused=kept, refused_count=len(refused)))
    outcome = Outcome(
        evaluation=file.evaluation,
        read_count=count(records),
        refused=tuple(refused[:MAX_REFUSED_KEPT]),
        refused_count=len(refused),
    )
    return Result(outcome, bytes(file.model), msgspec.json.encode(file))


def main() -> None:
    out = sys.stdout.buffer

    def progress(done: int, total: int) -> None:
        out.write(b"%d\n" % (100 * done // max(total, 1)))
        out.flush()

    with redirect_stdout(sys.stderr):
        result = run(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Task), progress)
    out.write(b"\n" + msgspec.msgpack.encode(result))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    main()
