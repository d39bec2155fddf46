"""The desk's Excel files. What people typed is written as text, never as a formula."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

import xlsxwriter
from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from advisory.card import PARAMETERS
from bot.desk.officer import RowId, SignedIn, audit
from bot.desk.pages import labels
from bot.desk.pages.common import OptionalId, PageRoute
from bot.reports.views import UploadRow
from bot.sheets import exports, wording
from bot.sheets.records import advised, record
from bot.wording.card import SYMBOLS
from bot.wording.language import N_, Voice, voice

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Cells = Sequence[str | float]

_SAMPLE_HEADERS = (
    "sample_id", "name", "phone", "village", "district", "crop", "area_acre", "sowing_month", "water",
    "pH", "EC (dS/m)", "OC (%)", "N (kg/ha)", "P (kg/ha)", "K (kg/ha)",
    "S (ppm)", "Zn (ppm)", "B (ppm)", "Fe (ppm)", "Mn (ppm)", "Cu (ppm)",
)  # fmt: skip
# With no phones, so that trying it out reaches nobody.
_SAMPLE_ROWS: tuple[Cells, ...] = (
    (
        "S-01",
        "Farmer 1",
        "",
        "Village 1",
        "Thanjavur",
        "rice",
        2,
        9,
        "irrigated",
        7.2,
        0.3,
        0.45,
        210,
        18,
        300,
    ),
    (
        "S-02",
        "Farmer 2",
        "",
        "Village 2",
        "Yavatmal",
        "cotton",
        3,
        6,
        "rainfed",
        8.1,
        0.25,
        0.38,
        165,
        9,
        420,
    ),
)

router = APIRouter(route_class=PageRoute)


@router.get("/desk/sample.xlsx")
async def sample_sheet() -> Response:
    return await _file("sample", lambda out: _write([_SAMPLE_HEADERS, *_SAMPLE_ROWS], out))


@router.get("/desk/uploads/{upload_id}/refused.xlsx")
async def refused_rows(officer: SignedIn, upload_id: RowId) -> Response:
    rows = _with_causes(officer.say, officer.service.reports.preview.refused(officer.kvk_id, upload_id))
    response = await _file(f"refused-{upload_id}", lambda out: _write(rows, out))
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
    return await _file("villages", lambda out: _write(rows, out))


def _with_causes(say: Voice, rows: Iterable[UploadRow]) -> Iterator[Cells]:
    """Under the lab's own headers, so that the mended file can be uploaded as it is."""
    sheets, table_index = voice(say.language, "sheets"), None
    for row in rows:
        if row.table_index != table_index:
            table_index = row.table_index
            yield [say("What to mend"), *(header for header, _ in row.cells)]
        causes = " ".join(wording.located(sheets, each) for each in row.sample.errors)
        yield [causes, *(text for _, text in row.cells)]


def _write(rows: Iterable[Cells], out: BinaryIO) -> None:
    with xlsxwriter.Workbook(out, {"constant_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.set_column(0, 50, 14)
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                write(number, at, cell, None if number else bold)


async def _file(name: str, write: Callable[[BinaryIO], None]) -> Response:
    out = io.BytesIO()
    await run_in_threadpool(write, out)
    return Response(out.getvalue(), 200, {"Content-Disposition": f'attachment; filename="{name}.xlsx"'}, XLSX)
