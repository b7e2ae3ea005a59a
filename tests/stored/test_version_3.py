"""Files of format version 3 still open whole."""

import pytest

from tests.stored import LOANS, LOANS_MODEL, MODEL, MODEL_3, ROWS
from tests.support import records, result


def test_the_scaled_model_predicts_as_the_same_one_of_version_1():
    assert result("predict", MODEL_3, ROWS, "-b", 1) == result("predict", MODEL, ROWS, "-b", 1)


def test_a_model_with_money_dates_and_text_predicts_what_it_did_when_it_was_written():
    found = result("predict", LOANS_MODEL, LOANS, "--decision-values")
    expected = records(LOANS.with_name("predictions-v3-table.csv").read_text())
    assert found["predictions"] == [row["prediction"] for row in expected]
    assert [value for [value] in found["decisions"]] == pytest.approx(
        [float(row["decision_no_vs_yes"]) for row in expected]
    )
