from datetime import date

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.sheets.samples import sample_of


@pytest.fixture
def sample(knowledge):
    return lambda **values: sample_of(values, knowledge)


def causes(problems):
    return [problem.cause for problem in problems]


@pytest.mark.parametrize(
    "cell", [9876543210.0, "9876543210.0", "09876543210", "+91 98765-43210", "९८७६५४३२१०"]
)
def test_a_phone_survives_a_spreadsheet(sample, cell):
    assert sample(phone=cell).phone == "+919876543210"


def test_a_phone_may_begin_like_the_country_code(sample):
    assert sample(phone="9198765432").phone == "+919198765432"


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("9.19877E+11", "mangled_phone"), ("919877000000", "mangled_phone"), ("044 2345 6789", "bad_phone")],
)
def test_a_lost_phone_refuses_its_row(read, cell, cause):
    good, bad = read(f"phone,ph\n9876543210,7\n{cell},7")
    assert not good.errors
    assert [(each.row, each.column, each.cause) for each in bad.errors] == [(3, "phone", cause)]


@given(st.integers(6_000_000_000, 9_999_999_999))
def test_every_accepted_phone_is_valid(knowledge, number):
    read = sample_of({"phone": number}, knowledge)
    assert phonenumbers.is_valid_number(phonenumbers.parse(read.phone)) if read.phone else read.errors


@pytest.mark.parametrize(
    ("cell", "acres"),
    [
        *[("२.५", 2.5), ("௨.௫", 2.5), ("1½", 1.5), ("12\u200d", 12), ("1,250.50", 1250.5)],
        *[("1 acre 20 guntha", 1.5), ("2 ha", 4.942), ("2,5", None), ("nan", None), ("²", None), ("0", None)],
        *[("0-30", None), ("-2", None), ("2 bigha", None)],
    ],
)
def test_an_area_is_read_or_refused(sample, cell, acres):
    read = sample(area_acre=cell)
    assert (read.field.area_acre, bool(read.errors)) == (acres, acres is None)


def test_names_stay_as_typed_and_ids_take_ascii_digits(sample):
    read = sample(name="க\u0bc6\u0bbeடி\u200c", sample_id="S-१२३")
    assert (read.name, read.sample_id) == ("க\u0bc6\u0bbeடி\u200c", "S-123")


def test_decimal_commas_belong_to_the_whole_sheet(read):
    first, second = read("pH;K;area\n7,2;1.250,5;2,5\n6,9;1.250;1")
    assert (first.field.card.k_kg_ha, first.field.area_acre) == (1250.5, 2.5)
    assert causes(second.errors) == ["not_a_number"]
    assert causes(read("pH,K\n7,2,300")[0].errors)[0] == "extra_cells"


@pytest.mark.parametrize(
    ("cell", "zn", "flags"),
    [("<0.1", 0.05, ["bound_used"]), ("<1", None, ["bound_unused"]), ("BDL", None, ["bound_unused"])]
    + [(untested, None, []) for untested in ("--", "NA", "n/a", " ")],
)
def test_untested_and_bounded_values(sample, cell, zn, flags):
    read = sample(ph=7, zn=cell)
    assert (read.field.card.zn_mg_kg, causes(read.flags), read.errors) == (zn, flags, ())


@pytest.mark.parametrize(
    "cell", ["04/03/2025", "4.3.25", "4-Mar-2025", "2025-03-04T10:00", 45720.0, "०४/०३/२०२५"]
)
def test_dates_are_day_first(sample, cell):
    assert sample(sample_date=cell).sample_date == date(2025, 3, 4)


def test_words(sample):
    field = sample(district="Osmanabad Dist.", crop="Sugarcane (ratoon)", yield_t_ha="2025-06-05").field
    assert (field.district, field.crop, field.ratoon, field.yield_t_ha) == (
        "dharashiv",
        "sugarcane",
        True,
        "5-6",
    )
    assert causes(sample(water="sometimes", nitrogen=200).errors) == ["unknown_column", "unknown_word"]


def test_a_row_that_cannot_be_planned_is_still_a_good_sample(sample):
    read = sample(crop="sweet corn", ph=7)
    assert (read.errors, causes(read.gaps)) == ((), ["not_covered", "missing"])


def test_a_fill_never_overrides_the_sheet(read):
    samples = read("crop,ph\nrice,7\n,7\nbanana,7", fill={"crop": "cotton"})
    assert [each.field.crop for each in samples] == ["rice", "cotton", None]


def test_what_a_filled_crop_implies_holds_only_for_that_crop(read):
    own, filled = read("crop,ph,n\nrice,7,200\n,7,200\n", {"crop": "hybrid maize"})
    assert (own.field.crop, own.field.variety) == ("rice", None)
    assert (filled.field.crop, filled.field.variety) == ("maize", "hybrid")


def test_a_rows_own_season_or_month_beats_a_fill(read):
    sheet = "crop,season,sowing_month,ph,n\nrice,kuruvai,,7,200\nrice,,6,7,200\n"
    for fill in ({"sowing_month": "9"}, {"season": "samba"}):
        seasons = [(each.field.sowing_month or each.field.season) for each in read(sheet, fill)]
        assert seasons == ["kuruvai", 6]


def test_full_width_letters_are_read_as_plain_ones(read):
    (sample,) = read(
        "ｃｒｏｐ,ｗａｔｅｒ,ｐＨ,Ｎ (ｋｇ/ａｃｒｅ),area\nＢｔ ｃｏｔｔｏｎ,ｒａｉｎｆｅｄ,7,100,1½\n"
    )
    field = sample.field
    assert (field.crop, field.variety, field.water, field.area_acre) == ("cotton", "hybrid", "rainfed", 1.5)
    assert field.card.measured() == pytest.approx({"ph": 7, "n": 247.1}, 0.001)


@pytest.mark.parametrize(
    ("cell", "name", "value"),
    [
        ("Onion (big)", "variety", "big"),
        ("பெரிய வெங்காயம்", "variety", "big"),
        ("Paddy (drum seeded)", "establishment", "wet_seeded"),
        ("Rice - short duration", "duration", "short"),
        ("Rice (ADT 43)", "variety", None),
    ],
)
def test_the_crops_cell_says_how_it_is_grown(sample, cell, name, value):
    read = sample(district="salem", crop=cell)
    assert not read.gaps and getattr(read.field, name) == value


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"crop": "Maize (fodder)"}, "not_covered"),
        ({"crop": "paddy nursery"}, "not_covered"),
        ({"crop": "கடலை"}, "ambiguous"),
        ({"crop": "Paddy (direct sown)"}, "ambiguous"),
        ({"crop": "rice", "establishment": "Direct seeded"}, "ambiguous"),
    ],
)
def test_a_crop_that_may_be_another_gets_no_plan(sample, cells, cause):
    read = sample(district="salem", **cells)
    assert causes(read.errors + read.gaps) == [cause]


def test_a_column_settles_what_the_crops_cell_leaves_open(sample):
    assert not sample(district="salem", crop="Paddy (direct sown)", establishment="dry seeded").errors
