import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from odf import opendocument, table

from bot.sheets import files
from bot.sheets.problems import SheetError
from bot.sheets.samples import SampleReader
from bot.sheets.tables import open_sheet

ROWS = [["Soil tests"], [], ["Name", "Mobile", "pH", "N"], ["शेतकरी 1", 9876543210, 7.2, 210]]


def xlsx(workbook):
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def as_xlsx(*tabs):
    workbook = openpyxl.Workbook()
    for rows in tabs:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    return xlsx(workbook)


def as_xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("tests")
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            sheet.write(number, at, cell)
    return xlsx(workbook)


def as_ods(rows):
    workbook, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="tests")
    for row in rows:
        sheet.addElement(line := table.TableRow())
        for cell in row or [""]:
            kind = {"stringvalue": cell} if isinstance(cell, str) else {"value": cell}
            line.addElement(table.TableCell(valuetype="float" if "value" in kind else "string", **kind))
    workbook.spreadsheet.addElement(sheet)
    return xlsx(workbook)


def as_text(delimiter, encoding):
    return lambda rows: "\r\n".join(delimiter.join(map(str, row)) for row in rows).encode(encoding)


@pytest.mark.parametrize(
    "save",
    [as_xlsx, as_xls, as_ods, as_text(",", "utf-8-sig"), as_text("\t", "utf-16"), as_text(";", "utf-8")],
)
def test_every_format_gives_the_same_sample(read, save):
    [sample] = read(save(ROWS))
    assert (sample.row, sample.name, sample.phone) == (4, "शेतकरी 1", "+919876543210")
    assert sample.field.card.measured() == {"ph": 7.2, "n": 210}


def test_windows_text_keeps_its_micro_sign(read):
    [sample] = read("pH,EC (µS/cm)\n7,320".encode("cp1252"))
    assert sample.field.card.ec_ds_m == 0.32


def test_each_tab_has_its_own_layout(read, opened):
    data = as_xlsx([["Read me"]], [["pH", "N"], [7, 200]], [["N (kg/acre)", "pH"], [100, 6]])
    assert [sample.field.card.n_kg_ha for sample in read(data)] == [200, 247.1]
    assert [problem.cause for problem in opened(data).skipped] == ["tab_skipped"] * 2


def test_merged_cells_dates_errors_and_a_table_away_from_the_corner(read):
    workbook = openpyxl.Workbook()
    rows = [["Village", "Date", "pH", "K"], ["V1", date(2025, 3, 4), 7, 200], [None, None, 8, "#DIV/0!"]]
    for number, row in enumerate(rows, 5):
        for at, cell in enumerate(row, 3):
            workbook.active.cell(number, at, cell)
    workbook.active.merge_cells("C6:C7")
    first, second = read(xlsx(workbook))
    assert (first.row, first.sample_date, second.village) == (6, date(2025, 3, 4), "V1")
    assert [(e.row, e.column, e.cause) for e in second.errors] == [(7, "K", "not_a_number")]


def refusal(opened, content):
    with pytest.raises(SheetError) as caught:
        opened(content)
    return caught.value.problem.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no_rows"),
        ("pH,N\n", "no_rows"),
        ("7.2,210\n7.1,200", "no_header"),
        ('name,ph,n,p,k\n"A,7,200,9,300\nB,7,200,9,300\n', "open_quote"),
        ("pH,EC,???? (????)\n7,0.2,80", "lost_letters"),
        (b"\x89PNG\r\n\x1a\n\0\0\x81", "unreadable"),
        (b"PK\x03\x04 cut short", "unreadable"),
        (b"\xd0\xcf\x11\xe0 cut short", "unreadable"),
    ],
)
def test_a_file_is_refused_with_its_cause(opened, content, cause):
    assert refusal(opened, content) == cause


def test_limits(opened):
    assert refusal(opened, b" " * (files.MAX_MB * files.MB + 1)) == "too_large"
    assert refusal(opened, "pH,N\n" + "7,200\n" * (files.MAX_ROWS + 1)) == "too_many_rows"
    with (
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        member.writelines([bytes(files.MB)] * (files.MAX_UNPACKED_MB + 1))
    assert refusal(opened, out.getvalue()) == "too_large_unpacked"
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "x"
    assert refusal(opened, xlsx(workbook)) == "too_many_cells"


CELLS = st.text('0123456789२௨²½.,-<>/e% "NPK', max_size=6) | st.sampled_from(["pH", "low", "kg/acre", "NA"])


@given(st.lists(st.lists(CELLS, min_size=9, max_size=10), min_size=1, max_size=4))
def test_any_cells_give_possible_values_or_a_cause(knowledge, rows):
    lines = ["ph;n;p;rating;area;date;phone;sowing_month;yield", *map(";".join, rows)]
    try:
        tables = open_sheet("\n".join(lines).encode(), "sheet", knowledge).tables
    except SheetError as error:
        assert error.problem.cause in ("no_rows", "open_quote")
        return
    for own in tables:
        for sample in map(SampleReader(own.layout, knowledge).read, own.rows):
            for name, value in sample.field.card.measured().items():
                assert 0 <= value <= knowledge.plausible[name].possible_high
