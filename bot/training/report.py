"""An evaluation in words: as HTML for the desk or for a file of its own, and as tables for a terminal."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment
from markupsafe import Markup
from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from advisory.training.results import Evaluation, Table
from bot.sheets.exports import printable
from bot.templating import templates_in
from bot.training import plots
from bot.training.words import label, shown
from bot.wording.language import Language, Voice, voice

OPEN_ROWS, MAX_ROWS = 15, 300


def fragment(say: Voice, evaluation: Evaluation) -> Markup:
    """A drawing goes in as a picture, where it can run nothing."""
    drawings = {
        key: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        for key, svg in evaluation.drawings.items()
    }
    template = _templates(say.language).get_template("evaluation.html")
    return Markup(template.render(evaluation=evaluation, tables=_tables(evaluation), drawings=drawings))


def page(say: Voice, evaluations: Mapping[str, Evaluation]) -> str:
    """One file that needs no other, with a section under each title."""
    static = files("bot.desk") / "static"
    style = "".join((static / name).read_text(encoding="utf-8") for name in ("desk.css", "models.css"))
    sections = {title: fragment(say, evaluation) for title, evaluation in evaluations.items()}
    return _templates(say.language).get_template("report.html").render(sections=sections, style=Markup(style))


def summary(say: Voice, evaluation: Evaluation) -> Iterator[RichTable | Text]:
    """The figures, and the verdicts or else the first table."""
    figures = RichTable(box=None, show_header=False)
    for key, value in evaluation.figures.items():
        figures.add_row(Text(label(say, key)), Text(printable(shown(say, value))))
    yield figures
    for table in _tables(evaluation)[:1]:
        grid = RichTable(*(label(say, column) for column in table.columns), box=box.SIMPLE_HEAD)
        for row in table.rows[:MAX_ROWS]:
            grid.add_row(*(Text(printable(shown(say, value))) for value in row))
        yield grid
    yield from (Text(label(say, warning)) for warning in evaluation.warnings)


def _tables(evaluation: Evaluation) -> list[Table]:
    rows = tuple(
        (each.part or "model", each.measure, each.score, each.score_in_use, each.better)
        for each in evaluation.verdicts
    )
    verdicts = Table("verdicts", ("", "measure", "new", "in_use", "better"), rows)
    return [table for table in (verdicts, *evaluation.tables) if table.rows]


@cache
def _templates(language: Language) -> Environment:
    say = voice(language, "desk")
    templates = templates_in("bot.training", say)
    templates.globals.update(label=partial(label, say), shown=partial(shown, say), plots=plots)
    templates.globals.update(OPEN_ROWS=OPEN_ROWS, MAX_ROWS=MAX_ROWS)
    return templates
