"""The desk's Excel files. What people typed is written as text, never as a formula."""

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import BinaryIO

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from advisory.card import PARAMETERS
from bot.desk.officer import RowId, SignedIn, audit
from bot.desk.pages import labels
from bot.desk.pages.common import OptionalId
from bot.reports.views import Upload, UploadRow
from bot.sheets import exports, wording
from bot.sheets.exports import Cells
from bot.sheets.headers import restated
from bot.sheets.records import advised, record
from bot.wording.card import SYMBOLS
from bot.wording.language import N_, Voice, voice

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


_SAMPLE_HEADERS = (
    "sample_id", "name", "phone", "village", "district", "crop", "area_acre", "sowing_month", "water",
    "pH", "EC (dS/m)", "OC (%)", "N (kg/ha)", "P (kg/ha)", "K (kg/ha)",
    "S (ppm)", "Zn (ppm)", "B (ppm)", "Fe (ppm)", "Mn (ppm)", "Cu (ppm)",
)  # fmt: skip
# With no phones, so that trying it out reaches nobody.
_SAMPLE_ROWS: tuple[Cells, ...] = (
    ("S-01", "Farmer 1", "", "Village 1", "Thanjavur", "rice", 2, 9, "irrigated",
     7.2, 0.3, 0.45, 210, 18, 300),
    ("S-02", "Farmer 2", "", "Village 2", "Yavatmal", "cotton", 3, 6, "rainfed",
     8.1, 0.25, 0.38, 165, 9, 420),
)  # fmt: skip

router = APIRouter()


@router.get("/desk/sample.xlsx")
async def sample_sheet() -> Response:
    return await _file("sample", lambda out: exports.write_rows([_SAMPLE_HEADERS, *_SAMPLE_ROWS], out))


@router.get("/desk/uploads/{upload_id}/refused.xlsx")
async def refused_rows(officer: SignedIn, upload_id: RowId) -> Response:
    reports = officer.service.reports
    upload = await reports.uploads.get(officer.kvk_id, upload_id)
    rows = _to_mend(officer.say, upload, reports.preview.refused(officer.kvk_id, upload_id))
    response = await _file(f"refused-{upload_id}", lambda out: exports.write_rows(rows, out))
    await audit(officer, N_("Exported refused rows"), f"#{upload_id}")
    return response


@router.get("/desk/advice.xlsx")
async def advice(officer: SignedIn, upload: OptionalId = None, village: str | None = None) -> Response:
    knowledge, say = officer.knowledge, voice(officer.language, "sheets")
    samples = (
        each.sample for each in officer.service.reports.deliveries.export(officer.kvk_id, upload, village)
    )
    records = (record(sample, given, knowledge, say) for sample, given in advised(samples, knowledge))
    response = await _file("advice", lambda out: exports.write_xlsx(records, out))
    await audit(officer, N_("Exported advice"), (village or "")[:200] or (f"#{upload}" if upload else ""))
    return response


@router.get("/desk/villages.xlsx")
async def village_summary(officer: SignedIn, upload: OptionalId = None) -> Response:
    say = officer.say
    villages = await officer.service.reports.farmers.villages(officer.kvk_id, upload)
    kinds = (say("tested"), say("lacking"))
    headers = [f"{SYMBOLS[name]}: {kind}" for name in PARAMETERS for kind in kinds]
    rows: list[Cells] = [[labels.column(say, "village"), say("Samples"), *headers]]
    for each in villages:
        counts = (count[name] for name in PARAMETERS for count in (each.tested, each.lacking))
        rows.append([each.name, each.samples, *counts])
    await audit(officer, N_("Exported the village summary"), f"#{upload}" if upload else "")
    return await _file("villages", lambda out: exports.write_rows(rows, out))


def _to_mend(say: Voice, upload: Upload, rows: Iterable[UploadRow]) -> Iterator[Cells]:
    """Under headers that carry the units, so that the mended file is read just as the lab's was."""
    sheets = voice(say.language, "sheets")
    for table_index, group in groupby(rows, attrgetter("table_index")):
        if upload.tables:
            headers = [restated(column) for column in upload.tables[table_index].layout.columns]
            lines = ((row, [text for _, text in row.cells]) for row in group)
        else:  # each record has its own names, in its own order
            records = list(group)
            headers = list(dict.fromkeys(name for row in records for name, _ in row.cells))
            lines = ((row, [dict(row.cells).get(name, "") for name in headers]) for row in records)
        yield [say("What to mend"), *headers]
        for row, texts in lines:
            causes = " ".join(wording.located(sheets, each) for each in row.sample.errors)
            shifted = len(texts) > len(headers) and any(texts[len(headers) :])
            # A workbook has no stray commas to refuse, so shifted values must not stand under the headers.
            yield [f"{causes} {', '.join(texts)}"] if shifted else [causes, *texts]


async def _file(name: str, write: Callable[[BinaryIO], None]) -> Response:
    out = io.BytesIO()
    await run_in_threadpool(write, out)
    return Response(out.getvalue(), 200, {"Content-Disposition": f'attachment; filename="{name}.xlsx"'}, XLSX)
