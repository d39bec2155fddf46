"""Turns a template into a page in the reader's language, and carries a notice across a redirect."""

from datetime import datetime
from functools import cache
from typing import Literal
from urllib.parse import quote, unquote

from babel import Locale
from babel.dates import format_datetime
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment

from bot.clock import IST
from bot.desk.gate import HOME, SESSION_COOKIE, csrf_token, here, set_cookie
from bot.templating import templates_in
from bot.wording.language import LOCALES, Language, Voice, voice

FLASH_COOKIE = "desk_flash"
MAX_FLASH_CHARACTERS = 400  # quoted Tamil takes 9 bytes a character, and a cookie holds 4,096

Tone = Literal["good", "warn", "bad"]


def voice_of(request: Request) -> Voice:
    return voice(request.state.language, "desk")


def render(request: Request, template: str, /, status_code: int = 200, **values: object) -> HTMLResponse:
    """Every template has `say`, `plural`, `language`, `officer`, `csrf_token` and the filter `moment`."""
    tone, _, notice = unquote(request.cookies.get(FLASH_COOKIE, "")).partition(":")
    page = _templates(request.state.language).get_template(template)
    shell = {
        "officer": request.state.officer,
        "csrf_token": csrf_token(request),
        "path": request.url.path,
        "here": here(request),
        "flash": (tone, notice) if notice else None,
    }
    response = HTMLResponse(page.render(shell | values), status_code)
    if notice:
        response.delete_cookie(FLASH_COOKIE, path=HOME)
    if not request.cookies.get(SESSION_COOKIE):
        set_cookie(request, response, SESSION_COOKIE, request.state.token)
    return response


def redirect(path: str, flash: str = "", tone: Tone = "good") -> RedirectResponse:
    """The answer to a form. The next page shows `flash` once."""
    response = RedirectResponse(path, 303)
    if flash:
        notice = quote(f"{tone}:{flash[:MAX_FLASH_CHARACTERS]}", safe="")
        response.set_cookie(FLASH_COOKIE, notice, max_age=60, path=HOME, httponly=True)
    return response


@cache
def _templates(language: Language) -> Environment:
    def moment(time: datetime) -> str:
        return format_datetime(time.astimezone(IST), "d MMM y, HH:mm", locale=LOCALES[language])

    say = voice(language, "desk")
    templates = templates_in("bot.desk", say)
    templates.filters["moment"] = moment
    languages = {each: Locale(each).get_language_name() for each in LOCALES}
    templates.globals.update(plural=say.plural, language=language, languages=languages)
    return templates
