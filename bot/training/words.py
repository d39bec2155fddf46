"""The words for an evaluation's keys. `say` is a voice of the "desk" catalog."""

from advisory.card import PARAMETERS
from advisory.training.results import Value
from bot.wording.language import N_, Voice

SYMBOLS = {name: name.capitalize() for name in (*PARAMETERS, "ca", "mg", "na", "mo")}
SYMBOLS |= {"ph": "pH", "ec": "EC", "oc": "OC", "r2": "R²"}
KINDS = {
    "suitability": N_("Land suitability"),
    "rice": N_("Rice doses"),
    "nutrients": N_("Untested nutrients"),
    "spectra": N_("Spectra"),
}
LABELS = {
    "model": N_("Model"),
    "verdicts": N_("Against the model in use, on held-out records"),
    "measure": N_("Measure"),
    "new": N_("New model"),
    "in_use": N_("In use"),
    "better": N_("Better"),
    "rows": N_("Rows"),
    "held_out_rows": N_("Rows held out"),
    "rows_left_out": N_("Rows left out"),
    "accuracy": N_("Accuracy"),
    "mae": N_("Mean absolute error (MAE)"),
    "rmse": N_("Root mean squared error (RMSE)"),
    "predicted": N_("Predicted"),
    "recorded": N_("Recorded"),
    "rules": N_("Rules"),
    "conditions": N_("Conditions"),
    "support": N_("Support"),
    "data_does_not_fit": N_("The training data does not fit. Check the records for wrong labels and units."),
    # Suitability
    "within_one": N_("Within one class"),
    "checked_accuracy": N_("Accuracy after the raster's check"),
    "mae_probability": N_("MAE of the probabilities"),
    "rmse_probability": N_("RMSE of the probabilities"),
    "disagreement": N_("Overruled by the raster"),
    "disagreement_limit": N_("Most that may be overruled"),
    "crops": N_("Crops"),
    "retrained_branches": N_("Branches retrained"),
    "gain_ranking": N_("The factors, by information gain"),
    "factor": N_("Factor"),
    "gain": N_("Information gain"),
    "grade": N_("Class"),
    "grades": N_("Fields in each class"),
    "confusion": N_("Recorded class against predicted class"),
    "tree": N_("The tree"),
    "rainfall": N_("Rainfall"),
    "temperature": N_("Temperature"),
    "moisture": N_("Moisture"),
    "soil_type": N_("Soil type"),
    "slope": N_("Slope"),
    "against_raster": N_(
        "These random fields were graded by the raster. This is not accuracy on real fields."
    ),
    # Rice
    "coverage": N_("Coverage"),
    "precision": N_("Right where a rule answers"),
    "rules_outside_guard": N_("Rules too far from the general dose to be used"),
    "quality": N_("Quality of approximation"),
    "core": N_("Core attributes"),
    "exact_search": N_("All reducts found"),
    "candidate_rules": N_("Rules before validation"),
    "min_support": N_("Least support"),
    "min_accuracy": N_("Least accuracy"),
    "reducts": N_("Reducts"),
    "attributes": N_("Attributes"),
    "approximations": N_("Approximations"),
    "lower": N_("Lower"),
    "upper": N_("Upper"),
    "dose": N_("Dose (kg/ha)"),
    "supporting": N_("Rows for"),
    "opposing": N_("Rows against"),
    "kept": N_("Kept"),
    "outcomes": N_("The rules against the records"),
    "right": N_("Right"),
    "wrong": N_("Wrong"),
    "unanswered": N_("No rule"),
    "against_own_table": N_("The rules are tested on the table that they were learned from."),
    # Nutrients and spectra
    "nutrient": N_("Nutrient"),
    "share_errors": N_("Error in the share of deficient samples"),
    "mae_of_mean": N_("MAE of the overall mean"),
    "samples": N_("Samples"),
    "villages": N_("Villages"),
    "soils": N_("Soils"),
    "k": N_("Neighbours (k)"),
    "k_tuning": N_("R² by the number of neighbours"),
    "brier": N_("Error of the risk (Brier; lower is better)"),
    "brier_base_rate": N_("Error of one risk for all"),
    "deficient_share": N_("Share deficient"),
    "median_r2": N_("Median R²"),
    "r2_mlr": N_("R² of linear regression"),
    "r2_random_split": N_("R² on a random split (leaky)"),
    "r2_from_taluka": N_("R² with only the taluka known"),
    "r2_from_all_values": N_("R² with all other values known"),
    "coverage_from_taluka": N_("Coverage with only the taluka known"),
    "coverage_from_all_values": N_("Coverage with all other values known"),
    "nutrient_scores": N_("R² on the log scale, with whole villages held out"),
    "nutrient_ranges": N_("True values within the 80% range"),
    "nutrients_in_use": N_("The estimates against the lab's values"),
    "spectra_scores": N_("The estimates against the lab's values"),
    "predicted_against_measured": N_("Held-out records"),
    "measured": N_("Measured"),
    "emission_lines": N_("Emission lines found"),
    "line_nm": N_("Line (nm)"),
    "peak_nm": N_("Peak (nm)"),
    "samples_thinned": N_("The file has more rows than the model keeps, so they were thinned at random."),
    "soils_seen_in_training": N_("The model was trained on some of these soils, so the figures flatter it."),
    "against_other_talukas": N_("Tested on talukas that the model was built without."),
}
UNFIT = {
    "too_few_rows": N_("There are too few usable rows. At least {needed} are needed."),
    "too_few_of_a_crop": N_("No crop has {needed} rows that are all irrigated or all rainfed."),
    "too_few_groups": N_("There are too few villages or soils. At least {needed} are needed."),
    "one_class": N_("Every row has the same class or dose, so there is nothing to learn."),
    "no_values": N_("The records have too few values to learn from. Check the headers."),
    "no_lines": N_("No peak of these spectra matches a known emission line."),
    "other_axis": N_("These spectra do not span the range that the model was trained on."),
}


def label(say: Voice, key: str) -> str:
    """A key with no words, such as a lab's own column, stands as it is."""
    words = KINDS.get(key) or LABELS.get(key)
    return say(words) if words else SYMBOLS.get(key, key)


def subject(say: Voice, name: str) -> str:
    """For a name among the data, where "k" is potassium and "rice" is a crop."""
    return SYMBOLS.get(name) or (say(LABELS[name]) if name in LABELS else name)


def shown(say: Voice, value: Value) -> str:
    if isinstance(value, bool):
        return say("Yes") if value else say("No")
    if isinstance(value, int | float):
        return say.number(round(value, 3 if abs(value) < 10 else 1))
    return subject(say, value) if value else "–"


def unfit(say: Voice, cause: str, needed: int) -> str:
    return say(UNFIT[cause], needed=needed)
