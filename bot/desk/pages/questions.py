"""Farmers' questions and the officer's answers, and the messages that the bot could not answer."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection

from bot.desk.officer import RowId, SignedIn
from bot.desk.pages.common import PAGE_ROWS, OptionalId, show, typed
from bot.desk.rendering import redirect
from bot.store import questions
from bot.wording.language import N_

MAX_ANSWER_CHARS = 600  # with its heading, about ten SMS parts in Tamil or Marathi

router = APIRouter(prefix="/desk/questions")


@router.get("")
async def listed(
    request: Request,
    officer: SignedIn,
    tab: Literal["open", "answered", "set_aside"] = "open",
    after: OptionalId = None,
) -> Response:
    asked = officer.service.questions
    if tab == "set_aside":
        return show(
            request, "questions", tab=tab, aside=await asked.set_aside(officer.kvk_id, officer.is_operator)
        )
    page = await asked.page(officer.kvk_id, tab == "answered", after, PAGE_ROWS)
    return show(request, "questions", tab=tab, page=page, limit=MAX_ANSWER_CHARS)


@router.post("/{question_id}")
async def answer(request: Request, officer: SignedIn, question_id: RowId) -> Response:
    """Shows the message as it will go, and sends it once the officer has seen that."""
    service, say, form = officer.service, officer.say, await typed(request)
    question = await service.questions.get(officer.kvk_id, question_id)
    text = form.get("answer", "").replace("\r\n", "\n").replace("\0", "")

    def send(connection: Connection) -> bool:
        if sent := questions.answer(connection, question_id, text, officer.name, service.clock()):
            officer.record(connection, N_("Answered a question"), f"#{question_id}")
        return sent

    error = ""
    if not 0 < len(text) <= MAX_ANSWER_CHARS:
        error = say("Write an answer of at most {count} letters.", count=MAX_ANSWER_CHARS)
    elif "send" in form:
        if await service.writer.run(send):
            return redirect("/desk/questions", say("The answer is saved for the farmer."))
        question = await service.questions.get(officer.kvk_id, question_id)
    if question.answer:
        error = say("This question already has an answer. Yours was not sent.")
    values = {"question": question, "draft": text, "error": error, "limit": MAX_ANSWER_CHARS}
    return show(request, "questions", 422 if error else 200, tab="draft", **values)
