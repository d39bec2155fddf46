"""What the account forms take, and what is said of a value that will not do."""

from collections.abc import Collection
from typing import Annotated
from unicodedata import normalize

import regex
from fastapi import Form
from pydantic import AfterValidator

from bot.wording.language import Voice

MAX_NAME_CHARACTERS = 80
MIN_PASSWORD_CHARACTERS = 10
MIN_DIFFERENT_CHARACTERS = 5


def one_line(text: str) -> str:
    return " ".join(regex.sub(r"\p{Cc}", " ", text).split())


Name = Annotated[str, Form(), AfterValidator(one_line)]
Username = Annotated[str, Form(), AfterValidator(lambda text: normalize("NFKC", one_line(text)).casefold())]
Password = Annotated[str, Form()]


def problems(**by_field: str) -> dict[str, str]:
    return {field: problem for field, problem in by_field.items() if problem}


def name_problem(say: Voice, name: str) -> str:
    if 0 < len(name) <= MAX_NAME_CHARACTERS:
        return ""
    return say("Give a name of at most {count} letters.", count=MAX_NAME_CHARACTERS)


def username_problem(say: Voice, username: str, *, taken: bool) -> str:
    if not regex.fullmatch(r"[\w.@+-]{3,80}", username):
        return say("Use 3 to 80 letters or digits, without spaces. An email address will do.")
    return say("That username is taken.") if taken else ""


def password_problem(say: Voice, password: str, again: str, username: str) -> str:
    if len(password) < MIN_PASSWORD_CHARACTERS:
        return say("Use at least {count} characters.", count=MIN_PASSWORD_CHARACTERS)
    if len(set(password)) < MIN_DIFFERENT_CHARACTERS or password.casefold() in f"{username} 01234567890":
        return say("That password is too easy to guess.")
    return "" if password == again else say("The two passwords differ.")


def districts_problem(say: Voice, chosen: Collection[str], free: Collection[str]) -> str:
    return "" if set(chosen) <= set(free) else say("Choose only districts that no other KVK has.")


def clash(say: Voice) -> str:
    """For a username or a district that someone else took between our check and our write."""
    return say("Someone else changed this just now. Go back and try again.")
