"""Files of format version 3 still open whole."""

import hashlib

import pytest

from tests.stored import LOANS, LOANS_MODEL, MODEL, MODEL_3, ROBUST_MODEL, ROWS
from tests.support import records, result


def test_the_scaled_model_predicts_as_the_same_one_of_version_1():
    assert result("predict", MODEL_3, ROWS, "-b", 1) == result("predict", MODEL, ROWS, "-b", 1)


def test_a_model_keeps_its_origin():
    origin = result("inspect", ROBUST_MODEL)["origin"]
    assert origin["command"] == "svmcv train loans.csv --scaler robust --relevance --store-probabilities"
    assert origin["data_sha256"] == hashlib.sha256(LOANS.read_bytes()).hexdigest()


@pytest.mark.parametrize("model", [LOANS_MODEL, ROBUST_MODEL], ids=lambda model: model.name)
def test_a_model_with_money_dates_and_text_predicts_what_it_did_when_it_was_written(model):
    found = result("predict", model, LOANS, "--decision-values")
    expected = records(model.with_name(f"{model.stem.replace('model', 'predictions')}.csv").read_text())
    assert found["predictions"] == [row["prediction"] for row in expected]
    assert [value for [value] in found["decisions"]] == pytest.approx(
        [float(row["decision_no_vs_yes"]) for row in expected]
    )
