"""Takes from a message whatever it holds. What is in doubt is reported, never guessed into a field."""

from collections.abc import Mapping

from bot.dialog.hearing.amounts import take_amounts, with_number_words
from bot.dialog.hearing.dates import find_day
from bot.dialog.hearing.heard import Heard
from bot.dialog.hearing.spelling import recognise
from bot.dialog.hearing.values import is_a_pasted_card, take_pasted_card, take_values
from bot.dialog.hearing.words import take_stock, take_words
from bot.wording.language import Term
from bot.wording.tokens import tokenise

__all__ = ["MAX_LENGTH", "Heard", "hear"]

MAX_LENGTH = 4096  # Telegram's own limit
DATE_QUESTIONS = ("planted_on", "sampled_on", "stage")


def hear(text: str, asked: str = "", local_words: Mapping[str, Term] | None = None) -> Heard:
    """`asked` names the question on the screen. Each pass hands on the tokens that it did not use."""
    if text.startswith("/"):  # a Telegram command, perhaps with the bot's name or a payload
        text = text.split()[0].partition("@")[0]
    tokens = tokenise(text[:MAX_LENGTH], local_words)
    heard = Heard()
    tokens = recognise(tokens, heard)
    if len(tokens) == 1:
        heard.sole = tokens[0].answers
    if is_a_pasted_card(tokens):
        take_pasted_card(tokens, heard)
        return heard
    tokens = with_number_words(tokens, asked)
    if found := find_day(tokens, asked in DATE_QUESTIONS):
        heard.day, span = found
        del tokens[span.start : span.stop]
    tokens = take_values(tokens, heard)
    take_stock(tokens, heard)
    take_words(take_amounts(tokens, heard, asked), heard, asked)
    return heard
