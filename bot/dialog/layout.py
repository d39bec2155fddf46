"""Lays a screen out as a message with buttons, or as SMS with numbered choices."""

from collections.abc import Callable, Sequence

from bot.dialog.messages import Button, Reply
from bot.dialog.screen import Choice, Screen
from bot.dialog.state import Page
from bot.wording.language import Voice
from bot.wording.sms import parts, plain

MORE = "more"
QUESTION_PARTS, ANSWER_PARTS = 2, 4  # English fits twice as much into a part, and gets half as many


def with_buttons(screen: Screen, notes: Sequence[str], serial: int) -> Reply:
    blocks = [*notes, screen.preface, "\n".join([screen.text, *(screen.more or ())]), screen.hint]
    buttons = tuple(Button(choice.label, f"{serial}:{choice.id}") for choice in screen.choices)
    return Reply("\n\n".join(filter(None, blocks)), buttons, screen.share_contact)


def as_sms(screen: Screen, notes: Sequence[str], say: Voice) -> tuple[list[str], list[Page]]:
    """Returns the notes that need an SMS of their own, then the screen's pages."""
    notes = [plain(note) for note in (*notes, screen.preface) if note]
    if screen.more is not None:
        return notes, _answer_pages(screen, say)
    fits = within(QUESTION_PARTS, say)
    choices = [] if screen.on_number else list(screen.choices)
    while choices and not fits(_page([screen.text], choices).text):
        choices.pop()
    page = _page([screen.text, screen.hint], choices)
    if not fits(page.text):
        page = _page([screen.text], choices)
    if fits(together := "\n".join([*notes, page.text])):
        return [], [Page(together, page.choices)]
    return notes, [page]


def _answer_pages(screen: Screen, say: Voice) -> list[Page]:
    """Whole lines move to the next page, so a dose is never cut."""
    fits, leaves_room = within(ANSWER_PARTS, say), fits_before_more(say)
    pages: list[Page] = []
    lines, waiting = [screen.text], []
    for block in filter(None, screen.more or ()):  # a list stays on one page if it can
        waiting += [block] if leaves_room(block) else block.split("\n")
    while not fits((last := _page([*lines, *waiting], screen.choices)).text) and (lines or waiting):
        while waiting and (not lines or leaves_room("\n".join([*lines, waiting[0]]))):
            lines.append(waiting.pop(0))
        pages.append(Page(_page([*lines, _onward(say)], ()).text, (MORE,)))
        lines = []
    return [*pages, last]


def fits_before_more(say: Voice) -> Callable[[str], bool]:
    fits, onward = within(ANSWER_PARTS, say), _onward(say)
    return lambda text: fits(plain(f"{text}\n{onward}"))


def _onward(say: Voice) -> str:
    return "1) " + say("More")


def _page(lines: Sequence[str], choices: Sequence[Choice]) -> Page:
    numbered = [f"{number}) {choice.label}" for number, choice in enumerate(choices, 1)]
    return Page(plain("\n".join(filter(None, [*lines, *numbered]))), tuple(choice.id for choice in choices))


def within(limit: int, say: Voice) -> Callable[[str], bool]:
    return lambda text: parts(text) <= (limit // 2 if say.language == "en" else limit)
