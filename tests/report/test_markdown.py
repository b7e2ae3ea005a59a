"""-f markdown, as a Markdown parser reads it, and numbers as people write them."""

import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from svmcv.words import figure_text
from tests.support import DIABETES, IRIS, PENGUINS, SMALL_GRID, result, run


def html(*arguments):
    return MarkdownIt().enable(["table", "strikethrough"]).render(run(*arguments, "-f", "markdown").stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        ["cv", IRIS, "--confusion", "--interval"],
        ["grid", IRIS, *SMALL_GRID],
        ["nested", IRIS, *SMALL_GRID, "-k", 2],
        ["compare", IRIS, "--model", "rbf", "--model", "-c 0.01"],
        ["check", PENGUINS, "--label", "species"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_it_has_the_tables_and_numbers_of_the_terminal(arguments):
    page = html(*arguments).partition("<p><strong>Notes")[0]
    assert "<table>" in page and "<em>" not in page and "<li>" not in page
    numbers = [sorted(re.findall(r"\d+\.\d+", text)) for text in (page, run(*arguments).stdout)]
    assert numbers[0] == numbers[1]


@pytest.mark.parametrize("arguments", [["grid", IRIS, *SMALL_GRID], ["check", PENGUINS, "--label", "species"]])
def test_it_carries_the_notes(arguments):
    messages = [escape(note["message"], quote=False) for note in result(*arguments)["notes"]]
    assert messages and re.findall("<li>(.*)</li>", html(*arguments, "-q")) == messages


def test_the_commands_are_code():
    assert "<pre><code>svmcv cv " in html("grid", IRIS, *SMALL_GRID)


@pytest.mark.parametrize("name", ["a|b", "*x*", "_x_", "<b>x", "[x](y)", "`x`", "~~x~~", "&amp;", "x\\", "![x]"])
def test_a_class_name_stays_text(tmp_path, name):
    path = tmp_path / "rows.csv"
    path.write_text(
        "x,label\n" + "".join(f"{row * 7 % 10 + 0.5},{name if row % 2 else 'other'}\n" for row in range(20))
    )
    assert f">{escape(name)}</td>" in html("cv", path, "--confusion")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (108_556.2, "108,560"),
        (1234.56, "1,234.6"),
        (99_999.7, "100,000"),
        (1.2e-5, "0.000012"),
        (-0.0, "0"),
        (3e20, "3e+20"),
    ],
)
def test_numbers_are_written_as_people_write_them(value, text):
    assert figure_text(value) == text


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300), st.booleans())
def test_any_number_keeps_five_digits(value, keep_zeros):
    assert float(figure_text(value, keep_zeros=keep_zeros).replace(",", "")) == float(f"{value:.5g}")


def test_predict_shows_r2_beside_libsvm_s_squared_correlation(tmp_path):
    run("train", DIABETES, "-s", 3, "-o", tmp_path / "model")
    r2 = result("predict", tmp_path / "model", DIABETES, "--metric", "r2")["score"]
    assert f"R² = {r2:.4f} (the squared correlation is not R²" in run("predict", tmp_path / "model", DIABETES).stderr
