"""Words for a question that cannot be passed on."""

from bot.wording.language import Voice
from bot.wording.notices import KISAN_CALL_CENTRE


def too_many(say: Voice, count: int) -> str:
    return say(
        "Not passed on: {count} of your questions still wait for an answer. If it is urgent, call {phone}.",
        count=count,
        phone=KISAN_CALL_CENTRE,
    )
