import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from advisory.emission import find_lines
from advisory.training import spectra
from advisory.training.results import Spectra, UnfitRecords
from benchmarks.spectra import read_emission, read_infrared
from models.holdout import r2

AXIS = np.arange(380, 600, 0.08)
CALCIUM, SODIUM, STRAY = (393.366, 422.673), (588.995, 589.592), (485.0,)


def made_up(soils=40, seed=0, axis=AXIS):
    """Lines that grow with the lab values, a stray peak, a background and noise. Two shots of each soil."""
    random = np.random.default_rng(seed)
    amounts = random.uniform(1, 10, (soils, 3)).repeat(2, axis=0)
    shapes = [sum(np.exp(-(((axis - nm) / 0.15) ** 2)) for nm in each) for each in (CALCIUM, SODIUM, STRAY)]
    counts = 100 * amounts @ shapes + random.uniform(0, 2, (2 * soils, 1)) * axis
    return Spectra(
        tuple(axis.tolist()),
        tuple(map(tuple, random.normal(counts, 3).tolist())),
        tuple(f"soil {seed}.{row // 2}" for row in range(2 * soils)),
        {"ca": tuple(amounts[:, 0].tolist()), "na": (None, None, *amounts[2:, 1].tolist())},
        "emission",
    )


@pytest.fixture(scope="module")
def model():
    return spectra.train(made_up()).model


def test_peaks_without_a_line_and_lines_without_a_peak_are_dropped(model):
    assert model.axis == pytest.approx(CALCIUM + SODIUM, abs=0.08)


@pytest.mark.parametrize("axis", [AXIS, AXIS[5:] + 0.03])
def test_new_emission_spectra_get_values_with_ranges(model, axis):
    new = made_up(seed=1, axis=axis)
    calcium = [row["ca"] for row in spectra.predict(model, replace(new, lab_values={}))]
    assert r2(np.array(new.lab_values["ca"]), np.array([each.value for each in calcium])) > 0.95
    assert all(0 <= each.low <= each.value <= each.high for each in calcium)


def test_a_saved_model_predicts_the_same_and_a_damaged_one_is_refused(model):
    loaded, new = msgspec.json.decode(msgspec.json.encode(model), type=spectra.Model), made_up(3, seed=1)
    assert spectra.predict(loaded, new) == spectra.predict(model, new)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(msgspec.to_builtins(model) | {"soils": []}, spectra.Model)


def test_evaluation_warns_of_soils_that_the_model_has_seen(model):
    fresh = spectra.evaluate(made_up(seed=1), model)
    assert fresh.figures["median_r2"] > 0.95
    assert not fresh.warnings
    assert spectra.evaluate(made_up(), model).warnings == ("soils_seen_in_training",)


@pytest.mark.parametrize("other", [made_up(2, axis=AXIS[:900]), replace(made_up(2), technique="infrared")])
def test_spectra_of_another_kind_or_range_are_refused(model, other):
    with pytest.raises(UnfitRecords, match="other_axis"):
        spectra.predict(model, other)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (made_up(9), "too_few_groups"),
        (replace(made_up(10), lab_values={}), "no_values"),
        (replace(made_up(10), lab_values={"ca": (1.0,) * 20}), "no_values"),
        (made_up(10, axis=np.arange(483, 487, 0.08)), "no_lines"),
    ],
)
def test_unfit_records_are_refused(records, cause):
    with pytest.raises(UnfitRecords, match=cause):
        spectra.train(records)


def test_the_main_lines_are_found_in_real_emission_spectra(shared):
    found = find_lines(*read_emission(shared / "data/spectra/emission_unlabelled.csv"))
    lines = {(each.line.element, int(each.line.wavelength_nm)) for each in found}
    assert lines >= {("ca", 393), ("mg", 279), ("k", 766), ("k", 769), ("na", 588), ("fe", 259)}


def test_infrared_with_soils_held_out(shared):
    records = read_infrared(shared / "data/spectra/mid_infrared_labelled.csv")
    trained = spectra.train(records)
    assert trained.evaluation.figures["median_r2"] >= 0.64
    (table,) = trained.evaluation.tables
    assert all(0.75 <= row[-1] <= 0.85 for row in table.rows)
    assert spectra.evaluate(records, trained.model).figures["median_r2"] > 0.8
