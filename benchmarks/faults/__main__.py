"""Runs a calm day and, beside it, the same day with faults on each database. Then compares them."""

import asyncio

import typer
from msgspec import structs

from benchmarks.faults.cluster import Cluster
from benchmarks.faults.run import Load, Outcome, run
from benchmarks.faults.verdict import judge


def main(farmers: int = 500, pushes: int = 2000, kills: int = 20, seed: int = 0) -> None:
    with Cluster() as cluster:
        passed = asyncio.run(_compare(Load(farmers, pushes, kills, trouble_factor=1), cluster, seed))
    raise typer.Exit(not passed)


async def _compare(load: Load, cluster: Cluster, seed: int) -> bool:
    calm = asyncio.create_task(run(Load(load.farmers, load.pushes, haste="pushes")))

    async def judged(name: str, servers: int, cluster: Cluster | None) -> bool:
        rough = await run(load, servers, cluster, seed)
        return _report(name, await calm, rough)

    return all(await asyncio.gather(judged("SQLite", 1, None), judged("PostgreSQL", 3, cluster)))


def _report(name: str, calm: Outcome, rough: Outcome) -> bool:
    verdict = judge(calm, rough)
    print(f"{name}, {rough.seconds:.0f} s:", "passed" if verdict.passed else "FAILED")
    faults = {"doubled": rough.doubled, "our_answers": rough.answers, "fakes_troubles": rough.troubles}
    for figure, value in (faults | structs.asdict(verdict)).items():
        print(f"  {figure.replace('_', ' '):28}{value}", flush=True)
    return verdict.passed


if __name__ == "__main__":
    typer.run(main)
