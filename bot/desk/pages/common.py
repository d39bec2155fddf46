"""What the working pages share: their words, their paging and their answer to a refusal."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import HTTPException, Query, Request, Response

from bot.desk.pages import labels
from bot.desk.rendering import render, voice_of
from bot.reports.views import Refused
from bot.sheets import wording
from bot.sheets.problems import SheetError
from bot.wording import card, field, suitability
from bot.wording.language import Voice, voice

PAGE_ROWS = 25
SETTLE_S = 2  # most sheets are read by then, and need no page of progress

OptionalId = Annotated[int | None, Query(ge=0, lt=2**62)]


async def explaining(request: Request) -> AsyncIterator[None]:
    """Around every working page, for a refusal that it has no form to show beside."""
    try:
        yield
    except (Refused, SheetError) as error:
        raise HTTPException(422, refusal(voice_of(request), error)) from None


def refusal(say: Voice, error: Refused | SheetError) -> str:
    sheets = voice(say.language, "sheets")
    if isinstance(error, SheetError):
        return wording.located(sheets, error.problem)
    return " ".join(wording.cause(sheets, each) for each in error.problems) or say(
        labels.REFUSALS[error.cause]
    )


def show(request: Request, template: str, /, status_code: int = 200, **values: object) -> Response:
    """`words` is the farmer's voice, for the words that the desk shares with the chat."""
    language = request.state.language
    sheets = voice(language, "sheets")

    def page_at(after: int | None) -> str:
        url = request.url.remove_query_params("after")
        return f"{url.path}?{(url if after is None else url.include_query_params(after=after)).query}"

    return render(
        request,
        f"pages/{template}.html",
        status_code,
        words=voice(language),
        labels=labels,
        card=card,
        fact=field.fact,
        verdict=suitability.verdict,
        cause=lambda problem: wording.cause(sheets, problem),
        located=lambda problem: wording.located(sheets, problem),
        place=lambda sample: wording.place(sheets, sample.row, sample.tab),
        page_at=page_at,
        is_paged="after" in request.query_params,
        **values,
    )


async def typed(request: Request) -> dict[str, str]:
    form = await request.form()
    return {name: value.strip() for name, value in form.items() if isinstance(value, str) and name != "csrf"}
