"""Shows a one-time link to the admin who will pass it on."""

from datetime import timedelta

from fastapi import Request, Response

from bot.desk.gate import JOIN, service_of
from bot.desk.rendering import render, voice_of
from bot.store.accounts_tokens import LINK_LIFE


def show_link(request: Request, title: str, token: str, back: str) -> Response:
    say = voice_of(request)
    site = service_of(request).settings.public_url or str(request.base_url).rstrip("/")
    note = say(
        "It works once, within {hours} hours. It is not shown again.", hours=LINK_LIFE // timedelta(hours=1)
    )
    return render(
        request, "accounts/secret.html", title=title, secret=site + JOIN + token, note=note, back=back
    )
