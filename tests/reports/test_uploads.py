import asyncio

import pytest

from bot.reports.views import NotFound, Refused
from bot.sheets.problems import SheetError
from bot.store.tables.reports import layouts
from tests.reports.lab import phone, sample, sheet
from tests.service.harness import until


async def test_the_preview_is_what_goes_and_nothing_goes_before_confirming(bot, lab, gateway):
    upload = await lab.upload(sample(1), sample(2, crop=""), sample(3, ph=72), sample(4, phone=""))
    await bot.pushed()
    rows, totals = await lab.rows(upload), await lab.preview.totals(lab.id, upload.id)
    assert [row.verdict for row in rows] == ["new", "new", "refused", "new"]
    assert (totals.routes["sms"], totals.routes["no_phone"]) == (2, 1)
    assert totals.sms_parts == rows[0].push.sms_parts + rows[1].push.sms_parts >= 2
    assert not gateway.sent and not await bot.service.reports.farmers.villages(lab.id)

    await lab.confirm(upload)
    assert gateway.sent == {phone(1): [rows[0].push.text], phone(2): [rows[1].push.text]}
    assert "KVK Thanjavur" in rows[0].push.text
    assert "Murugan" not in rows[0].push.text and "Orathur" not in rows[0].push.text

    (refused,) = lab.preview.refused(lab.id, upload.id)
    await lab.mending.mend(lab.id, upload.id, refused.id, {refused.cells.index(("ph", "72")): "7.2"})
    await bot.pushed()
    assert phone(3) not in gateway.sent
    await lab.confirm(upload)
    assert [len(texts) for texts in gateway.sent.values()] == [1, 1, 1]


@pytest.mark.parametrize("ids", [{}, {"sample_id": ""}], ids=["with ids", "without ids"])
async def test_a_mended_sheet_sends_only_what_is_new_and_offers_what_changed(lab, gateway, ids):
    await lab.send(sample(1, **ids), sample(1, **ids), sample(2, **ids), sample(3, ph=72, **ids))
    other_field = sample(1, sample_id="S-9", n=480, area_acre=1) | ids
    again = await lab.upload(other_field, sample(3, **ids), sample(2, k=90, **ids), sample(1, **ids))
    assert await lab.verdicts(again) == ["new", "new", "changed", "duplicate"]
    await lab.confirm(again)
    assert [len(gateway.sent[phone(number)]) for number in (1, 2, 3)] == [2, 1, 1]

    await lab.mending.choose(lab.id, again.id, "correction")
    offered = (await lab.rows(again))[2]
    await lab.confirm(again)
    assert offered.earlier.field.card.k_kg_ha == 300
    assert gateway.sent[phone(2)][1:] == [offered.push.text]
    assert [each.correction for each in await lab.reports()] == [False, True, False, False]


async def test_a_repeat_is_sent_once_the_row_that_it_repeated_is_changed(lab):
    upload = await lab.upload(sample(1), sample(1), sample(1))
    first = (await lab.rows(upload))[0]
    await lab.mending.mend(lab.id, upload.id, first.id, {0: "S-9"})
    assert await lab.verdicts(upload) == ["new", "new", "duplicate"]


async def test_a_reused_sample_id_is_another_sample(lab):
    await lab.send(sample(1))
    assert await lab.verdicts(await lab.upload(sample(2, sample_id="S-1", p=30))) == ["new"]


async def test_two_previews_of_one_sheet_send_once(lab, gateway):
    first, second = await lab.upload(sample(1), sample(2)), await lab.upload(sample(1), sample(2, k=90))
    await lab.confirm(first)
    await lab.confirm(second)
    assert await lab.verdicts(second) == ["duplicate", "changed"]
    assert len(gateway.ids) == 2


async def test_a_layout_answer_is_remembered_for_that_kvk_alone(lab, other_lab):
    per_acre = [sample(number, n=60 + number) for number in range(8)]
    upload = await lab.upload(*per_acre)
    assert upload.status == "asking"
    with pytest.raises(Refused):
        await lab.uploads.confirm(lab.id, upload.id)
    await lab.mending.correct_layout(lab.id, upload.id, 0, {}, [(name, "kg/acre") for name in "npk"])
    assert (await lab.settled(upload.id)).status == "ready"
    assert (await lab.rows(upload))[0].sample.field.card.n_kg_ha == pytest.approx(148.3, abs=0.1)
    assert (await lab.upload(*per_acre)).status == "ready"
    assert (await other_lab.upload(*per_acre)).status == "asking"


async def test_a_remembered_unit_is_asked_again_when_the_values_are_another_labs(lab):
    def sheet_of(n, p, k):
        return [sample(number, n=n + number, p=p, k=k) for number in range(8)]

    async def first_card(*rows):
        upload = await lab.upload(*rows)
        assert upload.status == "ready"
        return (await lab.rows(upload))[0].sample.field.card

    upload = await lab.upload(*sheet_of(80, 16, 100))
    per_acre = [*((name, "kg/acre") for name in "npk"), ("p", "P2O5")]
    await lab.mending.correct_layout(lab.id, upload.id, 0, {}, per_acre)
    await lab.settled(upload.id)
    assert (await lab.upload(*sheet_of(200, 16, 100))).status == "asking"
    upload = await lab.upload(*sheet_of(200, 18, 250))
    asked = {(each.cause, each.name) for each in upload.tables[0].layout.queries}
    assert asked == {*(("unit_changed", name) for name in "npk"), ("oxide_changed", "p")}
    await lab.mending.correct_layout(lab.id, upload.id, 0, {}, [(name, "kg/ha") for name in "npk"])
    assert (await lab.settled(upload.id)).status == "asking"
    await lab.mending.correct_layout(lab.id, upload.id, 0, {}, [("p", "P")])
    assert (await lab.settled(upload.id)).status == "ready"

    one, other = await first_card(*sheet_of(90, 22, 90)), await first_card(*sheet_of(220, 14, 280))
    assert (one.n_kg_ha, one.p_kg_ha) == pytest.approx((90 * 2.471, 22 * 2.471 / 2.291), abs=0.1)
    assert (other.n_kg_ha, other.p_kg_ha) == (220, 14)


async def test_an_answer_stored_without_its_sheets_medians_still_holds(bot, lab):
    per_acre = [sample(number, n=60 + number) for number in range(8)]
    fingerprint = (await lab.upload(*per_acre)).tables[0].layout.fingerprint
    released = '[[{},[["n","kg/acre"],["p","kg/acre"],["k","kg/acre"]]]]'
    insert = layouts.insert().values(kvk_id=lab.id, fingerprint=fingerprint, answers=released)
    await bot.service.writer.run(lambda connection: connection.execute(insert))
    [row, *_] = await lab.rows(await lab.upload(*per_acre))
    assert row.sample.field.card.n_kg_ha == pytest.approx(148.3, abs=0.1)


async def test_fill_shared_phones_and_discard(bot, lab):
    upload = await lab.upload(sample(1, crop=""), sample(2, phone=phone(1), village="Budalur"))
    with pytest.raises(SheetError):
        await lab.mending.set_fill(lab.id, upload.id, {"crop": "moonweed"})
    await lab.mending.set_fill(lab.id, upload.id, {"crop": "groundnut"})
    await lab.settled(upload.id)
    assert [row.sample.field.crop for row in await lab.rows(upload)] == ["groundnut", "rice"]
    (shared,) = (await lab.preview.totals(lab.id, upload.id)).shared_phones
    assert (shared.phone, sorted(shared.villages)) == (phone(1), ["Budalur", "Orathur"])
    await lab.uploads.discard(lab.id, upload.id)
    await until(lambda: not bot.count("upload_rows"))
    assert not (await lab.uploads.recent(lab.id)).items


async def test_mending_a_row_can_start_and_end_the_sharing_of_a_phone(lab):
    upload = await lab.upload(sample(1), sample(2, village="Budalur"), sample(3, phone=phone(1)))
    row = (await lab.rows(upload))[1]

    async def shared_with(number):
        await lab.mending.mend(lab.id, upload.id, row.id, {row.cells.index(("phone", phone(2))): number})
        found = (await lab.preview.totals(lab.id, upload.id)).shared_phones
        return [(each.phone, each.samples) for each in found]

    assert await shared_with(phone(1)) == [(phone(1), 3)]
    assert await shared_with(phone(2)) == await shared_with("") == []


async def test_an_unreadable_file_fails_with_its_cause(lab):
    upload = await lab.uploads.create(lab.id, "scan.pdf", b"%PDF-1.7")
    upload = await lab.settled(upload.id)
    assert (upload.status, upload.problem.cause) == ("failed", "unreadable")


async def test_records_with_a_key_are_taken_once(bot, lab, gateway):
    def create(records):
        return lab.uploads.create(lab.id, "API", records, key="k", send=True)

    first, second = await asyncio.gather(create([sample(1)]), create([sample(1)]))
    assert first.id == second.id and (await lab.settled(first.id)).status == "confirmed"
    with pytest.raises(Refused, match="key_reused"):
        await create([sample(2)])
    await bot.pushed()
    assert list(gateway.sent) == [phone(1)]


async def test_jobs_go_on_after_a_restart_and_are_purged(bot, lab):
    upload = await lab.uploads.create(lab.id, "big.csv", sheet(*map(sample, range(1500))), send=True)
    await until(lambda: bot.count("upload_rows"))
    await bot.start(sms_gateway_url=None)
    await until(lambda: bot.count("reports"))
    await bot.start()
    assert (await lab.settled(upload.id)).status == "confirmed"
    assert (
        bot.count("reports") == bot.count("upload_rows") == len(list(lab.deliveries.export(lab.id))) == 1500
    )
    await until(lambda: bot.count("workflow_status") == 1)


async def test_no_operation_reaches_another_kvk(lab, other_lab):
    upload = await lab.send(sample(1), sample(2, ph=72))
    (report,), row, stranger = await lab.reports(), (await lab.rows(upload))[1], other_lab.id
    for attempt in (
        lab.uploads.get(stranger, upload.id),
        lab.uploads.confirm(stranger, upload.id),
        lab.uploads.discard(stranger, upload.id),
        lab.mending.set_fill(stranger, upload.id, {}),
        lab.mending.correct_layout(stranger, upload.id, 0, {}, []),
        lab.mending.mend(stranger, upload.id, row.id, {}),
        lab.mending.choose(stranger, upload.id, "new"),
        lab.preview.totals(stranger, upload.id),
        lab.preview.rows(stranger, upload.id),
        lab.preview.row(stranger, upload.id, row.id),
        lab.deliveries.counts(stranger, upload.id),
        lab.deliveries.page(stranger, upload.id),
        lab.deliveries.get(stranger, report.id),
        lab.deliveries.retry(stranger, report_id=report.id),
        lab.deliveries.cancel(stranger, upload_id=upload.id),
        lab.revisions.correct(stranger, report.id, {"ph": "7"}, "why", "who"),
        lab.revisions.override(stranger, report.id, (1, 1, 1), "why", "who"),
        lab.deliveries.link_code(stranger, report.id),
        lab.farmers.of_report(stranger, report.id),
        lab.farmers.villages(stranger, upload.id),
    ):
        with pytest.raises(NotFound):
            await attempt
    assert not (await lab.farmers.search(stranger, "murugan")).reports
    assert not await other_lab.reports()
