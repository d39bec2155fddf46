"""Takes from a message whatever it holds. What is in doubt is reported, never guessed into a field."""

from collections.abc import Mapping

from bot.dialog.hearing.amounts import take_amounts, with_number_words
from bot.dialog.hearing.dates import find_day
from bot.dialog.hearing.heard import Heard
from bot.dialog.hearing.routes import take_route
from bot.dialog.hearing.spelling import recognise
from bot.dialog.hearing.values import is_a_pasted_card, take_pasted_card, take_values
from bot.dialog.hearing.words import take_stock, take_words
from bot.wording.language import Term
from bot.wording.tokens import Token, tokenise

__all__ = ["MAX_LENGTH", "Heard", "by_keywords", "hear"]

MAX_LENGTH = 4096  # Telegram's own limit
STORY_WORDS = 6  # that we do not know
DATE_QUESTIONS = ("planted_on", "sampled_on", "stage")


def hear(text: str, asked: str = "", local_words: Mapping[str, Term] | None = None) -> Heard:
    """`asked` names the question on the screen."""
    tokens, heard = by_keywords(text, asked, local_words)
    unknown = sum(not token.answers and not token.is_number for token in tokens)
    if unknown and len(tokens) > 2 and not (heard.check_card or heard.lacking):
        take_route(tokens, heard)
    # In a story, a crop may be last year's and a number a dose that was already given.
    heard.is_a_story = unknown >= STORY_WORDS or any(token.key("label") == "elsewhen" for token in tokens)
    return heard


def by_keywords(
    text: str, asked: str = "", local_words: Mapping[str, Term] | None = None
) -> tuple[list[Token], Heard]:
    """Each pass hands on the tokens that it did not use."""
    if text.startswith("/"):  # a Telegram command, perhaps with the bot's name or a payload
        text = text.split()[0].partition("@")[0]
    heard = Heard()
    tokens = recognise(tokenise(text[:MAX_LENGTH], local_words), heard, local_words)
    if len(tokens) == 1:
        heard.sole = tokens[0].answers
    if is_a_pasted_card(tokens):
        take_pasted_card(tokens, heard)
        return tokens, heard
    left = with_number_words(tokens, asked)
    if found := find_day(left, asked in DATE_QUESTIONS):
        heard.day, span = found
        del left[span.start : span.stop]
    left = take_values(left, heard)
    take_stock(left, heard)
    take_words(take_amounts(left, heard, asked), heard, asked)
    return tokens, heard
