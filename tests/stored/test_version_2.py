"""Files of format version 2 still open whole."""

import shutil

import pytest

from tests.stored import (
    GARBLED,
    GARBLED_MODEL,
    JOURNAL_2,
    JOURNAL_2_OPTIONS,
    MODEL,
    MODEL_2,
    ROWS,
    TABLE,
    WAITS,
    WAITS_MODEL,
)
from tests.support import note_codes, records, result, run


def test_the_scaled_model_predicts_as_the_same_one_of_version_1():
    assert result("predict", MODEL_2, ROWS, "-b", 1) == result("predict", MODEL, ROWS, "-b", 1)


def parsed(text):
    return [value if value[0].isalpha() else float(value) for row in records(text) for value in row.values()]


@pytest.mark.parametrize("name", ["table", "regression", "novelty"])
def test_a_model_of_a_table_predicts_what_it_did_when_it_was_written(name):
    found = run("predict", TABLE.with_name(f"model-v2-{name}.txt"), TABLE, "-f", "csv", "--decision-values").stdout
    assert parsed(found) == pytest.approx(parsed(TABLE.with_name(f"predictions-v2-{name}.csv").read_text()))


def test_a_model_with_garbled_names_knows_its_own_rows():
    found = result("predict", GARBLED_MODEL, GARBLED)
    assert (found["score"], set(found["predictions"])) == (1, {"≤18", "≥65"})
    assert "unseen-category" not in note_codes(found)


def test_a_model_gets_durations_in_the_unit_that_it_learned():
    assert result("predict", WAITS_MODEL, WAITS)["predictions"] == ["short"] * 6 + ["long"] * 6


def test_the_journal_gives_its_cells_and_their_thresholds_without_any_training(tmp_path, calls):
    resumed = result("grid", TABLE, *JOURNAL_2_OPTIONS, "--resume", shutil.copy(JOURNAL_2, tmp_path))
    assert calls.take() == [] and resumed["threshold"] is not None
    assert resumed["cells"] == result("grid", TABLE, *JOURNAL_2_OPTIONS)["cells"]
