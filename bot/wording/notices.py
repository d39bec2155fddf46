"""Short messages that belong to no one question."""

from advisory.field import LARGEST_PLOT_ACRE, SMALLEST_PLOT_ACRE
from bot.wording.language import LOCALES, Language, Term, Voice, voice

KISAN_CALL_CENTRE = "1800-180-1551"


def apology(language: Language | None) -> str:
    voices = map(voice, [language] if language else LOCALES)
    return "\n".join(say("Sorry, something went wrong. Please send it again.") for say in voices)


def commands_menu(language: Language) -> list[tuple[str, str]]:
    say = voice(language)
    return [
        ("start", say("Start again")),
        ("crops", say("Which crop suits?")),
        ("report", say("My KVK report")),
        ("back", say("Go back one question")),
        ("language", say("Change language")),
        ("mydata", say("See or delete my data")),
        ("help", say("Help")),
        ("stop", say("Stop messages")),
    ]


def help_text(say: Voice) -> str:
    return say(
        "I tell you which fertiliser to buy and when to apply it. At any time send: BACK, DON'T KNOW, "
        "START AGAIN, LANGUAGE or STOP."
    )


def call_centre(say: Voice) -> str:
    return say(
        "For weather, prices, pests and schemes call the Kisan Call Centre: {phone}.", phone=KISAN_CALL_CENTRE
    )


def not_covered(say: Voice, term: Term) -> str:
    name, phone = say.name(*term), KISAN_CALL_CENTRE
    if term.kind == "other_place":
        return say(
            "I cover only Tamil Nadu and Maharashtra. For {place}, call {phone}.", place=name, phone=phone
        )
    return say("I do not cover {crop} yet. Please ask your KVK, or call {phone}.", crop=name, phone=phone)


def not_understood(say: Voice, question: str) -> str:
    if question == "district":
        return say("I do not know that district. I cover only Tamil Nadu and Maharashtra.")
    if question == "crop":
        return say("I do not cover that crop. For other crops call {phone}.", phone=KISAN_CALL_CENTRE)
    return say("I did not understand that.")


def bad_number(say: Voice, typed: str) -> str:
    return say("I could not read the number {typed}. Write it like 2.5", typed=typed[:20])


def bad_area(say: Voice) -> str:
    return say("The area must be from {low} to {high} acres.", low=SMALLEST_PLOT_ACRE, high=LARGEST_PLOT_ACRE)


def edited(say: Voice) -> str:
    return say("I cannot use edited messages. Send it anew with its name, like: 2 acres. Or send BACK.")


def stopped(say: Voice) -> str:
    return say("Stopped. I will send nothing unless you ask. Send START to begin again.")


def linked(say: Voice, result: str) -> str:
    if result == "linked":
        return say("Linked. Reports from your KVK will come here.")
    if result == "bad_link":
        return say("That link has expired or has been used. Ask your KVK for a new one.")
    return say("I can only take your own number. Please use the button.")


def how_to_sample(say: Voice) -> str:
    return say(
        "To test your soil: dig a 15 cm V at 10-15 spots, away from bunds and manure. Mix a slice from each, "
        "dry half a kilo in the shade, and take it to your KVK."
    )


def kvk_answer(say: Voice, kvk: str, answer: str) -> str:
    return say("{kvk} answers your question:", kvk=kvk) + f"\n{answer}"


def attachment(say: Voice, kind: str, by_sms: bool) -> str:
    if kind == "card":
        return say("I am reading your card. One moment.")
    if kind == "voice":
        return say(
            "I cannot listen to voice notes. Please type, or call {phone} to talk.", phone=KISAN_CALL_CENTRE
        )
    return (
        say("I can only read text. Please type your answer.")
        if by_sms
        else say("I can read text, and a photo or PDF of a soil card.")
    )


def unread_card(say: Voice, failure: str) -> str:
    if failure == "native_digits":
        return say("I cannot safely read the digits on this card. Please type its values.")
    if failure == "too_big":
        return say("That file is too big. Send one photo of the card, or type its values.")
    if failure == "busy":
        return say("I cannot read photos just now. Try later, or type the values.")
    return say(
        "I could not read that. Lay the card flat in daylight, and fill the photo with its table. Or type it."
    )


def symptoms(say: Voice) -> str:
    return say(
        "I cannot judge a crop by its looks. A soil test shows what is lacking. Or call {phone}.",
        phone=KISAN_CALL_CENTRE,
    )


def too_many_questions(say: Voice, count: int) -> str:
    return say(
        "Not passed on: {count} of your questions still wait for an answer. If it is urgent, call {phone}.",
        count=count,
        phone=KISAN_CALL_CENTRE,
    )
