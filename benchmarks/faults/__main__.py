"""Runs a calm day, then the same day with faults on each database, and compares them."""

import asyncio
from contextlib import nullcontext

import typer
from msgspec import structs

from benchmarks.faults.cluster import Cluster
from benchmarks.faults.run import Load, run
from benchmarks.faults.verdict import judge


def main(
    farmers: int = 500,
    pushes: int = 2000,
    kills: int = 20,
    sqlite: bool = True,
    postgresql: bool = True,
    seed: int = 0,
) -> None:
    calm = asyncio.run(run(Load(farmers, pushes)))
    print(f"Calm: {len(calm.plans)} plans and {calm.reports} reports", flush=True)
    load, passed = Load(farmers, pushes, kills, trouble_factor=1, hurry=False), True
    for name, servers in [("SQLite", 1)] * sqlite + [("PostgreSQL", 3)] * postgresql:
        with Cluster() if servers > 1 else nullcontext() as cluster:
            rough = asyncio.run(run(load, servers, cluster, seed))
        verdict = judge(calm, rough)
        passed &= verdict.passed
        print(f"\n{name} x {servers}, {rough.seconds:.0f} s:", "passed" if verdict.passed else "FAILED")
        faults = {"doubled": rough.doubled, "our_answers": rough.answers, "fakes_troubles": rough.troubles}
        for figure, value in (faults | structs.asdict(verdict)).items():
            print(f"  {figure.replace('_', ' '):28}{value}", flush=True)
    raise typer.Exit(not passed)


if __name__ == "__main__":
    typer.run(main)
