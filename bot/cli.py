"""The `bhumitra` command. Each command imports what it needs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer(
    help="Soil-card advice for small farmers in Tamil Nadu and Maharashtra.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, tokens among them
)


@app.command()
def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the whole service."""
    from bot import server

    server.serve(host, port)


@app.command()
def chat(
    lang: Annotated[
        Literal["ta", "mr", "en"] | None, typer.Option(help="Skip the language question.")
    ] = None,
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


@app.command()
def advise(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, XLSX, XLS or ODS sheet.")],
    fill: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="COLUMN=VALUE", help="Fill what the sheet lacks: crop=rice."),
    ] = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="State a unit: p=mg_kg, k=k2o.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADER=COLUMN", help="Say what a column is: Reaction=ph, Notes=ignore."),
    ] = None,
    form: Annotated[
        Literal["table", "csv", "xlsx", "jsonl"] | None,
        typer.Option("--format", help="By default the ending of --output, or else table."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    lang: Annotated[Literal["ta", "mr", "en"], typer.Option(help="The language of messages.")] = "en",
) -> None:
    """Advise on each row of a lab's sheet."""
    from bot.sheets.command import advise_file

    ending = output.suffix[1:].lower() if output else ""
    if output and output.exists() and file.exists() and output.samefile(file):
        raise typer.BadParameter("--output would overwrite the sheet")
    if form == "xlsx" and not output and sys.stdout.isatty():
        raise typer.BadParameter("--format xlsx needs --output")
    code = advise_file(
        file,
        fill=dict(_pairs(fill)),
        names={header: name.lower() for header, name in _pairs(column)},
        units=_pairs(unit),
        form=form or (ending if ending in ("csv", "xlsx", "jsonl") else "table"),
        output=output,
        language=lang,
    )
    raise typer.Exit(code)


@app.command()
def reset_password(username: Annotated[str, typer.Argument(help="By default the first admin.")] = "") -> None:
    """Print a one-time link that sets a new desk password."""
    from bot.desk import recover

    recover.reset_password(username)
