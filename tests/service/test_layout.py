from hypothesis import given
from hypothesis import strategies as st

from bot.channels.layout import MAX_COLUMNS, button_rows, pages
from bot.dialog.messages import Button


def row_sizes(*labels):
    return [len(row) for row in button_rows([Button(label, "x") for label in labels])]


def test_wide_labels_get_fewer_to_a_row():
    assert row_sizes("1", "2", "3", "4", "5") == [4, 1]
    assert row_sizes("தமிழ்", "मराठी", "English") == [3]
    assert row_sizes("Ramanathapuram", "Thanjavur", "Salem") == [2, 1]
    assert row_sizes("Yes", "My card says something else", "No") == [1, 1, 1]


@given(st.lists(st.text(min_size=1, max_size=60), max_size=38))
def test_rows_keep_every_button_in_order(labels):
    buttons = [Button(label, str(number)) for number, label in enumerate(labels)]
    rows = button_rows(buttons)
    assert [button for row in rows for button in row] == buttons
    assert all(1 <= len(row) <= MAX_COLUMNS for row in rows)


@given(st.text("ab \n", max_size=80), st.integers(1, 20))
def test_pages_fit_and_lose_nothing(text, limit):
    split = pages(text, limit)
    assert all(page.strip() and len(page) <= limit for page in split)
    assert "".join("".join(split).split()) == "".join(text.split())
