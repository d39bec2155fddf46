import pytest

from advisory.calendar import Calendar, Window

SESAME = {"state": "TN", "crop": "sesame", "months": (6,), "usual_month": 6, "source": ""}


def test_a_crop_needs_a_window_in_each_state():
    with pytest.raises(ValueError, match="sesame has no sowing window in MH"):
        Calendar([Window(**SESAME, days=85)])


def test_a_crops_window_needs_its_days():
    with pytest.raises(ValueError, match="needs its days"):
        Window(**SESAME)
