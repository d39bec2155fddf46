"""Reads the CSV tables in `advisory/data` into typed rows."""

import csv
from pathlib import Path
from typing import TypeVar

import msgspec

DATA = Path(__file__).parent / "data"

Row = TypeVar("Row", bound=msgspec.Struct)


def read_table(name: str, row_type: type[Row]) -> tuple[Row, ...]:
    """Validate each row. A blank cell takes its field's default; `;` separates the items of a tuple."""
    tuples = {
        field.name
        for field in msgspec.structs.fields(row_type)
        if getattr(field.type, "__origin__", None) is tuple
    }
    with (DATA / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            msgspec.convert(
                {
                    column: cell.split(";") if column in tuples else cell
                    for column, cell in row.items()
                    if cell
                },
                row_type,
                strict=False,
            )
            for row in csv.DictReader(file)
        )
