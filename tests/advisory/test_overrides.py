"""A KVK's own prices, stock and ratings."""

from datetime import date

import pytest

from advisory.advice import advise
from advisory.card import Card
from advisory.field import Field
from advisory.overrides import Overrides, Price, applied
from advisory.units import Reading

SIX = Overrides(scheme="mpkv_six_tier")
DAY = date(2026, 6, 1)


def test_six_classes_change_the_dose_and_nothing_built_on_the_national_ones(knowledge):
    card = Card(ph=7, n_kg_ha=140, p_kg_ha=26, k_kg_ha=301, s_mg_kg=4)
    field = Field(district="solapur", crop="wheat", card=card)
    [own], [national] = advise([field], applied(knowledge, SIX)), advise([field], knowledge)
    assert list(own.ratings.values()) == ["normal", "very_low", "moderately_high", "very_high", "deficient"]
    assert (own.dose.soil_test_pct, national.dose.soil_test_pct) == ((150, 100, 50), (125, 75, 75))
    assert (own.suitability, own.estimates) == (national.suitability, national.estimates)
    assert own.knowledge_version != national.knowledge_version


@pytest.mark.parametrize(
    ("reading", "oxides"),
    [
        (Reading("k", 200, normal_high=280), ()),
        (Reading("k", 200, normal_high=337), ("k",)),
        (Reading("k", 130, rating="low"), ()),
        (Reading("k", 260, rating="medium"), ()),
    ],
)
def test_a_card_of_either_scheme_is_read_rightly_under_six_classes(knowledge, reading, oxides):
    resolved = applied(knowledge, SIX).resolve([reading])
    assert (resolved.oxides, resolved.doubted) == (oxides, ())


def test_impossible_overrides_are_refused(knowledge):
    for rs, bag_kg in [(0, 50), (float("nan"), 50), (500, 0), (1e9, 50)]:
        with pytest.raises(ValueError, match="a bag cannot"):
            Price(rs, bag_kg, DAY)
    with pytest.raises(ValueError, match="no such products: gold"):
        applied(knowledge, Overrides(prices={"gold": Price(500, 50, DAY)}))
