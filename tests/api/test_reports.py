import msgspec

from bot.api.schemas import Deliveries, Upload
from tests.api.test_advice import ODD, RICE, csv
from tests.service.harness import PHONE

SAMPLE = RICE | {"sample_id": "S-1", "name": "Valli", "phone": PHONE, "language": "en"}


def upload_of(answer):
    assert answer.status_code == 200, answer.text
    return msgspec.json.decode(answer.content, type=Upload)


async def test_nothing_is_sent_until_it_is_confirmed(bot, api, admin):
    upload = upload_of(await api.post("/reports", json=[SAMPLE, SAMPLE | {"ph": 78}]))
    assert (upload.status, [row.verdict for row in upload.rows]) == ("ready", ["new", "refused"])
    assert upload.rows[0].dose_kg_ha.n == 125
    assert "KVK Thanjavur" in upload.rows[0].message.text
    assert bot.count("reports") == 0

    for _ in range(2):
        assert upload_of(await api.post(f"/reports/{upload.id}/confirm")).status == "confirmed"
    answer = await api.get(f"/reports/{upload.id}/deliveries")
    (delivery,) = msgspec.json.decode(answer.content, type=Deliveries).deliveries
    assert (delivery.sample_id, delivery.status, delivery.reason) == ("S-1", "held", "no_route")
    assert "Confirmed sending by API" in (await admin.get("/desk/admin/audit")).text

    assert "KVK Thanjavur" in " ".join(await bot.sms("hello"))
    assert upload_of(await api.get(f"/reports/{upload.id}")).delivery["sent"] == 1


async def test_a_repeated_call_makes_one_upload_and_one_report(bot, api):
    key = {"Idempotency-Key": "batch-7"}
    ids = {upload_of(await api.post("/reports?confirm=true", json=SAMPLE, headers=key)).id for _ in range(2)}
    assert (await api.post("/reports?confirm=true", json=SAMPLE | {"n": 300}, headers=key)).status_code == 409
    without_key = upload_of(await api.post("/reports?confirm=true", files=csv(SAMPLE)))
    assert (len(ids), without_key.rows[0].verdict, bot.count("reports")) == (1, "duplicate", 1)
    assert upload_of(await api.post(f"/reports/{ids.pop()}/cancel")).delivery["cancelled"] == 1


async def test_a_query_about_units_stops_even_a_confirmed_upload(bot, api):
    rows = [SAMPLE | {"sample_id": at, "n": 70 + at} for at in range(30)]
    upload = upload_of(await api.post("/reports?confirm=true", files=csv(*rows)))
    assert (upload.status, "unit=n=kg_acre" in upload.queries[0]) == ("asking", True)
    assert (await api.post(f"/reports/{upload.id}/confirm")).status_code == 409
    assert (await api.post(f"/reports/{upload.id}/layout?unit=n=furlongs")).status_code == 422
    upload = upload_of(
        await api.post(f"/reports/{upload.id}/layout?unit=n=kg_acre&unit=p=kg_ha&unit=k=kg_ha")
    )
    assert (upload.status, round(upload.rows[0].soil["n"]), bot.count("reports")) == ("ready", 173, 0)


async def test_odd_values_are_rows_and_come_in_pages(api):
    rows = [SAMPLE | {name: value} for name in SAMPLE for value in ODD]
    upload = upload_of(await api.post("/reports?confirm=true", json=rows))
    rest = (await api.get(f"/reports/{upload.id}/rows", params={"after": upload.next})).json()
    assert [row.row for row in upload.rows] + [row["row"] for row in rest["rows"]] == [
        *range(1, len(rows) + 1)
    ]
    assert rest["next"] is None


async def test_another_kvks_key_gets_nothing(api, other_api, admin):
    key = {"Idempotency-Key": "same"}
    ours = upload_of(await api.post("/reports?confirm=true", json=SAMPLE, headers=key))
    paths = (await admin.get("/openapi.json")).json()["paths"]
    calls = [(method, path) for path in paths if "{id}" in path for method in paths[path]]
    assert len(calls) >= 6
    for method, path in calls:
        answer = await other_api.request(method, path.removeprefix("/api/v1").format(id=ours.id))
        assert answer.status_code == 404, path
    theirs = upload_of(await other_api.post("/reports", json=SAMPLE, headers=key))
    assert (theirs.id != ours.id, theirs.rows[0].verdict) == (True, "new")
    assert upload_of(await api.get(f"/reports/{ours.id}")).delivery["held"] == 1
