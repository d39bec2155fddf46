import json
import random
import re

import msgspec
import pytest

from bot.api.intake import MAX_JSON_ROWS
from bot.api.schemas import Record
from bot.sheets.headers import NAMES

RICE = {"district": "thanjavur", "crop": "rice", "sowing_month": 8, "water": "irrigated", "area_acre": 2}
RICE |= {"ph": 7.2, "ec": 0.3, "n": 210, "p": 18, "k": 300}
ODD = [None, "", True, False, 0, -1, 1e308, 5e-324, 10**40, "nan", "inf", "\0", "<0", "=1+1", "௭", "x" * 5000]


def csv(*rows):
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    return {"file": ("lab.csv", "\n".join(",".join(map(str, line)) for line in lines))}


async def test_one_object_a_list_and_a_file_get_the_same_advice(api):
    one = (await api.post("/advice", json=RICE)).json()
    assert one["dose_kg_ha"] == {"n": 125, "p2o5": 35, "k2o": 37.5}
    assert (one["errors"], one["soil"]["n"], one["soil"]["zn"]) == ([], 210, None)
    assert (await api.post("/advice", json=[RICE])).json() == [one]
    assert (await api.post("/advice", files=csv(RICE))).json() == [one | {"row": 2}]
    assert (await api.post("/advice", json=[])).json() == []


@pytest.mark.parametrize("path", ["/advice", "/reports"])
@pytest.mark.parametrize(
    ("own", "fill"),
    [
        ({"crop": "rice", "season": "kuruvai"}, "sowing_month=9"),
        ({"crop": "sugarcane (ratoon)"}, "ratoon=no"),
        ({"crop": "NA"}, "crop=groundnut"),
        ({"crop": "rice", "p2o5": 40}, "p=5"),
    ],
)
async def test_a_fill_gives_way_to_the_row_in_json_as_in_a_file(api, path, own, fill):
    row = {"district": "thanjavur", "water": "irrigated", "ph": 7.2, "n": 210} | own

    async def dose(**body):
        answer = (await api.post(path, params={"set": fill}, **body)).json()
        return (answer["rows"] if path == "/reports" else answer)[0]["dose_kg_ha"]

    assert await dose(json=[row]) == await dose(files=csv(row)) is not None


async def test_a_bad_row_is_refused_and_the_others_go_on(api):
    rows = [RICE] * 500 + [RICE | {"ph": 78}, RICE | {"nitrogen": 100}, RICE | {"ratoon": False}]
    records = (await api.post("/advice?lang=ta", json=rows)).json()[-4:]
    assert [each["status"] for each in records] == ["advised", "refused", "refused", "advised"]
    assert (records[1]["row"], records[1]["dose_kg_ha"]) == (501, None)
    assert re.search("[அ-ஹ]", records[1]["errors"][0]["message"])


async def test_a_doubtful_unit_is_asked_and_can_be_answered(api):
    rows = [{"ph": 7, "n": 70 + at, "p": 18, "k": 300} for at in range(30)]
    fill = "set=crop=rice&set=district=thanjavur"
    asked = await api.post(f"/advice?{fill}", files=csv(*rows))
    assert (asked.status_code, "unit=n=kg_acre" in asked.json()["detail"]) == (422, True)
    first = (
        await api.post(f"/advice?{fill}&unit=n=kg/acre&unit=p=kg_ha&unit=k=kg_ha", files=csv(*rows))
    ).json()[0]
    assert (first["status"], first["soil"]["n"]) == ("advised", pytest.approx(173, abs=0.1))


@pytest.mark.parametrize("path", ["/advice", "/reports"])
async def test_a_bad_request_gets_its_reason(api, path):
    bodies = [
        b"",
        b"7",
        b"[" * 100_000,
        b'{"ph": [7]}',
        b'{"a": "\xff"}',
        b'{"a": "\\ud800"}',
        b'{"n": 1e999}',
    ]
    requests = [{"content": body} for body in bodies] + [
        {"json": [{}] * (MAX_JSON_ROWS + 1)},
        {"content": b" " * 11_000_000},
        {"json": RICE, "params": {"lang": "fr"}},
        {"json": RICE, "params": {"set": "crop"}},
        {"json": [RICE], "params": {"set": "water=moonlight"}},
        {"json": RICE, "params": {"unit": "n=kg/acre"}},
        {"files": {"sheet": b"ph\n7"}},
        {"files": {"file": ("lab.xlsx", b"PK\x03\x04 broken")}},
        {"files": csv(RICE), "params": {"unit": "n=furlongs"}},
        {"content": b"--", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
        {"content": b"junk", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
    ]
    for at, request in enumerate(requests):
        answer = await api.post(path, **request)
        assert answer.status_code in (400, 413, 422), at
        assert isinstance(answer.json()["detail"], str)


async def test_odd_values_always_give_a_record_of_the_documented_shape(api):
    rng = random.Random(1)
    rows = [RICE | {name: value} for name in NAMES for value in ODD]
    rows += [{name: rng.choice(ODD) for name in rng.sample(NAMES, 4)} for _ in range(100)]
    answer = await api.post("/advice", json=rows)
    assert len(msgspec.json.decode(answer.content, type=list[Record])) == len(rows)


async def test_a_revoked_key_is_refused(api, admin):
    await admin.submit("/desk/admin/keys/1/revoke")
    assert (await api.post("/advice", json=RICE)).status_code == 401


async def test_the_openapi_document_holds_the_api_alone_and_is_whole(admin):
    document = (await admin.get("/openapi.json")).json()
    assert all(path.startswith("/api/v1/") for path in document["paths"])
    assert all(each["security"] for path in document["paths"].values() for each in path.values())
    named = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(document)))
    assert {"Record", "Sample"} <= named <= document["components"]["schemas"].keys()
