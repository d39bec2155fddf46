from typing import get_args

from hypothesis import strategies as st

from advisory import field
from advisory.calendar import Calendar, Window
from advisory.card import Card
from advisory.places import District
from advisory.tables import read_table

CROPS = Calendar(read_table("calendar", Window)).crops
DISTRICTS = [district.key for district in read_table("districts", District)]


def maybe(strategy):
    return st.none() | strategy


def one_of(literal):
    return maybe(st.sampled_from(get_args(literal)))


cards = st.builds(
    Card,
    ph=maybe(st.floats(4, 10)),
    ec_ds_m=maybe(st.floats(0.01, 3)),
    oc_pct=maybe(st.floats(0.05, 2)),
    n_kg_ha=maybe(st.floats(20, 900)),
    p_kg_ha=maybe(st.floats(1, 90)),
    k_kg_ha=maybe(st.floats(30, 900)),
    s_mg_kg=maybe(st.floats(1, 30)),
    zn_mg_kg=maybe(st.floats(0.1, 2)),
    b_mg_kg=maybe(st.floats(0.1, 2)),
)
fields = st.builds(
    field.Field,
    district=st.sampled_from(DISTRICTS),
    crop=st.sampled_from(CROPS) | st.just("rice"),
    sowing_month=maybe(st.integers(1, 12)),
    water=one_of(field.Water),
    soil_type=one_of(field.SoilType),
    soil_depth=one_of(field.SoilDepth),
    variety=maybe(one_of(field.Variety)),
    establishment=one_of(field.Establishment),
    ratoon=maybe(st.booleans()),
    yield_t_ha=one_of(field.YieldBand),
    straw=one_of(field.Straw),
    area_acre=st.floats(0.1, 50),
    card=cards,
)
