"""The `bhumitra` command. Each command imports what it needs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from locales import Language

app = typer.Typer(
    help="Soil-card advice for small farmers in Tamil Nadu and Maharashtra.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, tokens among them
)

Kind = Literal["suitability", "rice", "nutrients", "spectra"]
Sheet = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, XLSX, XLS or ODS sheet.")]
Fill = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="COLUMN=VALUE", help="Fill what the sheet lacks: crop=rice."),
]
Units = Annotated[list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="State a unit: p=mg_kg, k=k2o.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADER=COLUMN", help="Say what a column is: Reaction=ph, Notes=ignore."),
]
Models = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Use a model that `bhumitra train` wrote.")
]
Lang = Annotated[Language, typer.Option(help="The language of messages.")]


@app.command()
def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the whole service."""
    from bot import server

    server.serve(host, port)


@app.command()
def chat(
    lang: Annotated[Language | None, typer.Option(help="Skip the language question.")] = None,
    sms: Annotated[bool, typer.Option("--sms", help="Answer as by SMS.")] = False,
) -> None:
    """Talk to the bot in the terminal. Piped lines work too."""
    from bot import terminal

    terminal.chat(lang, "sms" if sms else "chat")


def _pairs(options: list[str] | None) -> list[tuple[str, str]]:
    pairs = [option.rpartition("=") for option in options or ()]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise typer.BadParameter("write --set, --unit and --column as NAME=VALUE")
    return [(name.strip().lower(), value.strip()) for name, _, value in pairs]


def _answers(
    fill: list[str] | None, column: list[str] | None, unit: list[str] | None
) -> tuple[dict[str, str], dict[str, str], list[tuple[str, str]]]:
    return dict(_pairs(fill)), {header: name.lower() for header, name in _pairs(column)}, _pairs(unit)


def _apart(*paths: Path | None) -> None:
    given = [path.resolve() for path in paths if path]
    if len(set(given)) < len(given):
        raise typer.BadParameter("one file would overwrite another")


@app.command()
def advise(
    file: Sheet,
    fill: Fill = None,
    unit: Units = None,
    column: Columns = None,
    model: Models = None,
    form: Annotated[
        Literal["table", "csv", "xlsx", "jsonl"] | None,
        typer.Option("--format", help="By default the ending of --output, or else table."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    lang: Lang = "en",
) -> None:
    """Advise on each row of a lab's sheet."""
    from advisory.knowledge import load_knowledge
    from bot.sheets.command import advise_file

    ending = output.suffix[1:].lower() if output else ""
    if output and output.exists() and file.exists() and output.samefile(file):
        raise typer.BadParameter("--output would overwrite the sheet")
    if form == "xlsx" and not output and sys.stdout.isatty():
        raise typer.BadParameter("--format xlsx needs --output")
    filled, names, units = _answers(fill, column, unit)
    knowledge = load_knowledge()
    if model:
        from bot.training.command import explained, with_files

        with explained(lang):
            knowledge = with_files(knowledge, model)
    code = advise_file(
        file,
        knowledge,
        fill=filled,
        names=names,
        units=units,
        form=form or (ending if ending in ("csv", "xlsx", "jsonl") else "table"),
        output=output,
        language=lang,
    )
    raise typer.Exit(code)


@app.command()
def train(
    kind: Annotated[Kind, typer.Argument(metavar="suitability|rice|nutrients|spectra")],
    file: Sheet,
    fill: Fill = None,
    unit: Units = None,
    column: Columns = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default KIND.model.json.")] = None,
    report: Annotated[Path | None, typer.Option(help="By default the model's name, ending in .html.")] = None,
    lang: Lang = "en",
) -> None:
    """Train a model on your own records, and test it on some that it has not seen."""
    from bot.training import command
    from bot.training.rows import Answers

    output = output or Path(f"{kind}.model.json")
    report = report or output.parent / f"{output.stem}.html"
    _apart(file, output, report)
    command.train(kind, file, Answers(*_answers(fill, column, unit)), output, report, lang)


@app.command()
def evaluate(
    kind: Annotated[Kind | None, typer.Argument(metavar="[suitability|rice|nutrients|spectra]")] = None,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Records to test on.")] = None,
    fill: Fill = None,
    unit: Units = None,
    column: Columns = None,
    model: Models = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report, with plots.")] = None,
    lang: Lang = "en",
) -> None:
    """Test a model on your records. With no arguments, test the shipped models."""
    from bot.training import command
    from bot.training.rows import Answers

    if (kind or model) and not file:
        raise typer.BadParameter("name the kind of model and a FILE of records")
    if kind == "spectra" and len(model or ()) != 1:
        raise typer.BadParameter("no spectral model ships, so give one --model")
    _apart(file, report, *model or ())
    command.evaluate(kind, file, Answers(*_answers(fill, column, unit)), model or (), report, lang)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From `bhumitra train spectra`.")],
    file: Sheet,
    lang: Lang = "en",
) -> None:
    """Estimate soil values from new spectra, with ranges, as CSV."""
    from bot.training import command

    command.predict(model, file, lang)


@app.command()
def reset_password(username: Annotated[str, typer.Argument(help="By default the first admin.")] = "") -> None:
    """Print a one-time link that sets a new desk password."""
    from bot.desk import recover

    recover.reset_password(username)


@app.command()
def doctor() -> None:
    """Check the settings, Telegram, the SMS gateway and the database."""
    from bot.operations import command

    command.doctor()


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)]) -> None:
    """Write the whole database to one file. Servers may keep running."""
    from bot.operations import command

    command.backup(file)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False)]) -> None:
    """Replace the database with a backup, keeping later STOPs and deletions. Stop the servers first."""
    from bot.operations import command

    command.restore(file)
