"""A report as a printed page: its card, whose it is, and the way into the chat."""

from datetime import date

import segno
from msgspec import Struct

from advisory.knowledge import Knowledge
from advisory.suitability import UNSUITABLE
from advisory.units import as_readings
from bot.clock import IST
from bot.pictures.letters import told_of
from bot.pictures.words import Card, plan_card, soil_card, soil_section
from bot.reports.views import LinkCode
from bot.sheets.samples import Sample
from bot.wording.language import Language, voice
from bot.wording.report import Report

MAX_NAME_CHARS = 60


class Sheet(Struct, frozen=True, kw_only=True):
    card: Card
    kvk: str
    farmer: str
    invitation: str
    code: str
    expiry: str
    address: str  # of the Telegram bot
    qr: str | None  # SVG; None where there is no Telegram bot


def sheet(
    report: Report, sample: Sample, link: LinkCode, language: Language, knowledge: Knowledge, today: date
) -> Sheet:
    say = voice(language)
    if told := told_of(report, language, knowledge, today):
        card = plan_card(told, with_plan=told.advice.suitability.current not in UNSUITABLE)
    else:
        measured, scheme = report.field.card, knowledge.ratings
        card = soil_card(say, soil_section(say, as_readings(measured), scheme.rate(measured), scheme))
    about = [
        sample.name,
        sample.village,
        say("Sample {number}", number=report.sample_id or str(report.id)),
        say.day(report.sampled_on, "d MMM y") if report.sampled_on else None,
    ]
    invitation = [
        say("Get dates and reminders on your phone.")
        if card.buy
        else say("Get a fertiliser plan on your phone."),
        say("Scan this, or send us the message below.") if link.url else say("Send us the message below."),
    ]
    return Sheet(
        card=card,
        kvk=report.kvk,
        farmer="  ·  ".join(" ".join(each.split())[:MAX_NAME_CHARS] for each in about if each),
        invitation=" ".join(invitation),
        code=f"link {link.code}",
        expiry=say(
            "It works once, until {day}.", day=say.day(link.expires_at.astimezone(IST).date(), "d MMM y")
        ),
        address=(link.url or "").removeprefix("https://").partition("?")[0],
        qr=segno.make_qr(link.url, error="m").svg_inline(border=2, omitsize=True) if link.url else None,
    )
