"""A KVK's models in the running service: trained as a job, then activated or rolled back."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import msgspec
from sqlalchemy import Connection

from advisory.training.results import Kind
from bot.reports.context import Context, as_json
from bot.reports.jobs import TRAINING, Jobs
from bot.reports.views import NotFound
from bot.store import models
from bot.store.kvk_knowledge import overrides_of
from bot.store.models import Active
from bot.training.tasks import Outcome, Result, Task

log = logging.getLogger(__name__)

JOB = "train_model"
MAX_MODELS, MAX_MINUTES, MAX_NAME_CHARS = 50, 30, 120
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

Audit = Callable[[Connection], None]
Standing = Literal["in_use", "ready", "not_better", "outdated", "lab_only"]


class Denied(Exception):
    def __init__(self, cause: Standing | Literal["too_many", "not_in_use", "held"]) -> None:
        self.cause = cause


class Stored(msgspec.Struct, frozen=True):
    id: int
    kind: Kind
    name: str
    percent: int
    outcome: Outcome | None  # None while it trains
    standings: dict[str, Standing]  # by part


class Workshop:
    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context, self._jobs = context, jobs
        jobs.register(JOB, self._train, self._give_up)

    async def start(self, kvk_id: int, kind: Kind, name: str, file: bytes, audit: Audit) -> int:
        def add(connection: Connection) -> int:
            if len(models.of_kvk(connection, kvk_id)) >= MAX_MODELS:
                raise Denied("too_many")
            model_id = models.add(connection, kvk_id, kind, name, file, self._context.clock())
            self._jobs.enqueue_on(connection, TRAINING, JOB, model_id)
            audit(connection)
            return model_id

        model_id = await self._context.writer.run(add)
        self._jobs.wake()
        return model_id

    async def activate(self, kvk_id: int, model_id: int, part: str, audit: Audit) -> None:
        def add(connection: Connection) -> None:
            models.lock(connection, kvk_id)
            model = stored(connection, kvk_id, model_id)
            if (standing := model.standings.get(part, "not_better")) != "ready":
                raise Denied(standing)
            models.activate(connection, kvk_id, Active(model.kind, part, model_id))
            audit(connection)

        await self._change(kvk_id, add)

    async def roll_back(self, kvk_id: int, model_id: int, part: str, audit: Audit) -> None:
        """It names the model to take out, so that a second click does not take out the one before it."""

        def take_out(connection: Connection) -> None:
            models.lock(connection, kvk_id)
            model = stored(connection, kvk_id, model_id)
            if model.standings.get(part) != "in_use":
                raise Denied("not_in_use")
            models.roll_back(connection, kvk_id, Active(model.kind, part, model_id))
            audit(connection)

        await self._change(kvk_id, take_out)

    async def delete(self, kvk_id: int, model_id: int, audit: Audit) -> None:
        def remove(connection: Connection) -> None:
            models.lock(connection, kvk_id)
            if stored(connection, kvk_id, model_id).outcome is None or not models.delete(
                connection, model_id
            ):
                raise Denied("held")
            audit(connection)

        await self._context.writer.run(remove)

    async def _change(self, kvk_id: int, change: Callable[[Connection], None]) -> None:
        await self._context.writer.run(change)
        self._context.kvk_knowledge.forget(kvk_id)
        # Built now, so that no turn has to.
        await self._context.reader.run(self._context.kvk_knowledge.get, kvk_id)

    async def _train(self, model_id: int) -> None:
        if found := await self._context.reader.run(_task, model_id):
            task, rivals = found
            await self._finish(model_id, await self._in_process(model_id, task), rivals)

    async def _give_up(self, model_id: int) -> None:
        await self._finish(model_id, Result(Outcome()), {})

    async def _finish(self, model_id: int, result: Result, rivals: dict[str, int]) -> None:
        await self._context.writer.run(
            models.update,
            model_id,
            outcome=msgspec.json.encode(result.outcome),
            rivals=as_json(rivals),
            is_trained=result.model is not None,
            model=result.model,
            file=result.file,
        )

    async def _in_process(self, model_id: int, task: Task) -> Result:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-Pm", "bot.training.worker", stdin=pipe, stdout=pipe, env=os.environ | ONE_THREAD
        )
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(MAX_MINUTES * 60):
                process.stdin.write(msgspec.msgpack.encode(task))
                process.stdin.close()
                shown = 0
                while line := (await process.stdout.readline()).strip():
                    if int(line) > shown:
                        shown = int(line)
                        await self._context.writer.run(models.update, model_id, percent=shown)
                return msgspec.msgpack.decode(await process.stdout.read(), type=Result)
        except (TimeoutError, msgspec.DecodeError):  # the same records would only fail again
            log.exception("The training of model %d broke down", model_id)
            return Result(Outcome())
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def stored(connection: Connection, kvk_id: int, model_id: int) -> Stored:
    """A verdict holds only while the model that it was won against is still the one in use."""
    row = models.one(connection, model_id, "outcome", "rivals")
    if row is None or row.kvk_id != kvk_id:
        raise NotFound
    outcome = msgspec.json.decode(row.outcome, type=Outcome) if row.outcome else None
    rivals = msgspec.json.decode(row.rivals or "{}", type=dict[str, int])
    used, standings = _in_use(connection, kvk_id, row.kind), dict[str, Standing]()
    for verdict in outcome.evaluation.verdicts if outcome and outcome.evaluation else ():
        part = verdict.part
        if row.kind == "spectra":
            standings[part] = "lab_only"
        elif used.get(part) == model_id:
            standings[part] = "in_use"
        elif used.get(part) != rivals.get(part):
            standings[part] = "outdated"
        else:
            standings[part] = "ready" if verdict.better else "not_better"
    return Stored(model_id, row.kind, row.name, row.percent, outcome, standings)


def _in_use(connection: Connection, kvk_id: int, kind: Kind) -> dict[str, int]:
    return {each.part: each.model_id for each in models.in_use(connection, kvk_id) if each.kind == kind}


def _task(connection: Connection, model_id: int) -> tuple[Task, dict[str, int]] | None:
    row = models.one(connection, model_id, "file")
    if row is None or not row.is_training:
        return None
    rivals = [each for each in models.in_use(connection, row.kvk_id) if each.kind == row.kind]
    in_use = models.loaded(connection, rivals)
    task = Task(row.kind, row.name, row.file, overrides_of(connection, row.kvk_id)[1], in_use)
    return task, {each.part: each.model_id for each in rivals}
