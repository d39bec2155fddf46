"""The messages that the bot did not understand, and the local words that staff teach it."""

from collections.abc import Mapping

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from bot.desk.officer import Officer, RowId, SignedIn
from bot.desk.pages import labels
from bot.desk.pages.common import show, typed
from bot.desk.rendering import redirect
from bot.dialog.hearing import Heard
from bot.dialog.hearing.spelling import recognise
from bot.reports.views import NotFound
from bot.store import accounts, local_words, unheard
from bot.wording.language import N_, Term, Voice
from bot.wording.tokens import LOCAL_PHRASE, spelling_of, tokenise

PAGE = "/desk/questions/words"
MAX_LISTED = 100
MIN_LETTERS = 3
MAX_LETTERS = 60

router = APIRouter(prefix="/desk/questions/words")


@router.get("")
async def listed(request: Request, officer: SignedIn, word: str = "") -> Response:
    return await _page(request, officer, {"word": word[:MAX_LETTERS]})


@router.post("")
async def add(request: Request, officer: SignedIn) -> Response:
    service, say, form = officer.service, officer.say, await typed(request)
    word, meaning = form.get("word", ""), form.get("meaning", "")
    known = await service.read(service.turns.local_words.get)
    if meaning not in dict(await _meanings(officer)):
        return await _page(request, officer, form, say("Choose a crop, or one of your own districts."))
    if error := _refusal(say, word, known):
        return await _page(request, officer, form, error)
    spelling, term = spelling_of(word), Term(*meaning.split(":"))

    def save(connection: Connection) -> None:
        local_words.add(connection, officer.kvk_id, spelling, term)
        officer.record(connection, N_("Added a local word"), f"{spelling} = {term.key}")

    try:
        await service.writer.run(save)
    except IntegrityError:
        return await _page(request, officer, form, say("The bot already knows that word, or a part of it."))
    service.turns.local_words.forget()
    return redirect(PAGE, say("The bot now knows this word."))


@router.post("/{word_id}/remove")
async def remove(officer: SignedIn, word_id: RowId) -> Response:
    def delete(connection: Connection) -> None:
        spelling = local_words.remove(connection, _whose(officer), word_id)
        if spelling is None:
            raise NotFound
        officer.record(connection, N_("Removed a local word"), spelling)

    await officer.service.writer.run(delete)
    officer.service.turns.local_words.forget()
    return redirect(PAGE)


async def _page(request: Request, officer: Officer, values: Mapping[str, str], error: str = "") -> Response:
    read = officer.service.read
    return show(
        request,
        "words",
        422 if error else 200,
        unheard=await read(unheard.commonest, officer.kvk_id, officer.is_operator, MAX_LISTED),
        added=await read(local_words.listed, _whose(officer)),
        meanings=await _meanings(officer),
        values=values,
        error=error,
        most_words=LOCAL_PHRASE,
        most_letters=MAX_LETTERS,
    )


def _whose(officer: Officer) -> int | None:
    """A word holds for every KVK, so the operator can remove any."""
    return None if officer.is_operator else officer.kvk_id


async def _meanings(officer: Officer) -> list[tuple[str, str]]:
    owners = await officer.service.read(accounts.district_owners)
    return [
        (f"{kind}:{key}", f"{labels.column(officer.say, kind)}: {name}")
        for kind in ("district", "crop")
        for key, name in labels.choices(officer.say, kind, officer.knowledge)
        if kind == "crop" or owners.get(key) == officer.kvk_id
    ]


def _refusal(say: Voice, word: str, known: Mapping[str, Term]) -> str | None:
    """A phrase hides the words inside it, so "sweet corn" or "stop it" must not become one."""
    if any(map(str.isnumeric, word)):
        return say("A word cannot hold digits.")
    pieces = spelling_of(word[: MAX_LETTERS + 1]).split()
    if len(word) > MAX_LETTERS or len(pieces) > LOCAL_PHRASE:
        return say("That is too long. Give only the name.")
    if len("".join(pieces)) < MIN_LETTERS:
        return say("That is too short. It needs at least {count} letters.", count=MIN_LETTERS)
    tokens = recognise(tokenise(" ".join(pieces), known), Heard())
    if any(token.terms for token in tokens) or all(token.answers for token in tokens):
        return say("The bot already knows that word, or a part of it.")
    return None
