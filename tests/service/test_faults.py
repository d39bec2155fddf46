"""The short form of benchmarks/faults."""

import asyncio

from benchmarks.faults.run import Load, run
from benchmarks.faults.verdict import judge


async def test_kills_a_restart_and_bad_answers_change_no_plan(cluster):
    rough = Load(
        farmers=20, pushes=40, kills=2, trouble_factor=2, haste="pushes and time limits", limit_s=240
    )
    calm, *runs = await asyncio.gather(run(Load(20, 40, limit_s=240)), run(rough), run(rough, 3, cluster))
    assert (len(calm.plans), calm.reports, calm.given_up) == (20, 40, {})
    for each in runs:
        verdict = judge(calm, each)
        assert verdict.passed, verdict
        assert each.doubled and len(each.troubles) > 1
