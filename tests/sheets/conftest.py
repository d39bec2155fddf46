import pytest

from bot.sheets.samples import SampleReader
from bot.sheets.tables import corrected, open_sheet


@pytest.fixture
def opened(knowledge):
    def opened(content, names=None, units=()):
        sheet = open_sheet(content.encode() if isinstance(content, str) else content, "sheet", knowledge)
        return corrected(sheet, names or {}, units, knowledge) if names or units else sheet

    return opened


@pytest.fixture
def queries(opened):
    def queries(content, **answers):
        tables = opened(content, **answers).tables
        return {query.name: query.cause for table in tables for query in table.layout.queries}

    return queries


@pytest.fixture
def read(opened, knowledge):
    """The samples of a sheet that leaves nothing to ask."""

    def read(content, fill=None, **answers):
        samples = []
        for table in opened(content, **answers).tables:
            assert not table.layout.queries
            samples += map(SampleReader(table.layout, knowledge, fill, table.tab).read, table.rows)
        return samples

    return read
