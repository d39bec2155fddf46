"""schemathesis calls the running API with what its OpenAPI document allows, and with what it does not."""

import asyncio
import os
import sys

import pytest

from tests.reports.lab import sample, sheet

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "10")
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance,ignored_auth"
)


@pytest.mark.databases("postgresql")  # which refuses more values than SQLite does
async def test_no_call_meets_a_server_error_or_an_answer_outside_the_schema(bot, api, tmp_path):
    rows = [sample(1), sample(2, phone=""), sample(3, ph=99), sample(4, crop="groundnut", n="")]
    upload = (await api.post("/reports", files={"file": ("lab.csv", sheet(*rows))})).json()
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.id" = {upload["id"]}'
    )  # or most get 404
    phases = "examples,fuzzing" if int(EXAMPLES) <= 10 else "examples,coverage,fuzzing,stateful"
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{bot.url}/openapi.json", "--no-color"),
        *("--header", f"Authorization: {api.headers['Authorization']}", "--checks", CHECKS),
        *("--seed", "1", "--max-examples", EXAMPLES, "--phases", phases, "--suppress-health-check", "all"),
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "127.0.0.1"},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        output = (await asyncio.wait_for(process.communicate(), 600))[0].decode()
    finally:
        if process.returncode is None:
            process.kill()
    print(output)
    assert process.returncode == 0 and "Tested: 8" in output


async def test_a_nul_in_any_text_is_no_server_error(api):
    for call in (
        {"json": sample(1, name="a\0b", village="\0", sample_id="S\0") | {"\0": "\0"}},
        {"json": sample(2), "params": {"set": "village=a\0b"}},
        {"files": {"file": ("a\0b.csv", sheet(sample(3)))}},
        {"files": {"file": ("lab.csv", sheet(sample(4, name="a\0b", village="c\0d")))}},
    ):
        for path in ("/advice", "/reports"):
            answer = await api.post(path, **call | {"params": call.get("params", {}) | {"confirm": True}})
            assert answer.status_code in (200, 422), call
            if path == "/reports" and answer.is_success:
                assert answer.json()["status"] == "confirmed", call
