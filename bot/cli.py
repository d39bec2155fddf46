"""The `bhumitra` command. Each command imports what it needs, so that `--help` is quick."""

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
