"""The longest plan and a tiny one, as cards and as pages."""

from datetime import UTC, date, datetime

from advisory.advice import advise
from advisory.card import Card
from advisory.field import Field
from advisory.units import as_readings
from bot.pictures import paper
from bot.reports.views import LinkCode
from bot.sheets.samples import Sample
from bot.wording.language import voice
from bot.wording.report import Report
from bot.wording.telling import Telling

LONGEST = Field(
    district="solapur",
    crop="sugarcane",
    season="adsali",
    water="irrigated",
    area_acre=50,
    planted_on=date(2026, 7, 20),
    card=Card(8.6, 1.2, 0.3, 150, 8, 100, 5, 0.3, 0.2, 2, 1, 0.1),
)
TINY = Field(
    district="thanjavur", crop="groundnut", area_acre=0.05, card=Card(ph=6.5, n_kg_ha=300, p_kg_ha=60)
)
RICE = Field(
    district="thanjavur",
    crop="rice",
    season="samba",
    water="irrigated",
    establishment="transplanted",
    area_acre=2,
    planted_on=date(2026, 9, 10),
    card=Card(ph=7.2, n_kg_ha=210, p_kg_ha=18, k_kg_ha=300),
)
LINK = LinkCode("ABCD2345", "https://t.me/bhumitra_bot?start=ABCD2345", datetime(2026, 8, 17, tzinfo=UTC))


def told(field, language, knowledge, today=None):
    [advice] = advise([field], knowledge)
    return Telling(voice(language), advice, knowledge, as_readings(field.card), today=today)


def sheet(field, language, knowledge, name="A. Farmer"):
    report = Report(id=1, kvk="KVK Solapur", field=field, language=language, sample_id="S-17")
    return paper.sheet(
        report, Sample(row=2, name=name, field=field), LINK, language, knowledge, date(2026, 7, 1)
    )
