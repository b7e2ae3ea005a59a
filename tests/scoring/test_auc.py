"""AUC is the mean of the folds' AUCs, since decision values of different models are not on one scale."""

import shutil

import numpy as np
import pytest

from tests.samples import blobs, write_rows
from tests.stored import AUC_JOURNAL, AUC_OPTIONS, TWO_CLASSES
from tests.support import SMALL_GRID, fold_scores, refusal, result


@pytest.fixture
def data(tmp_path):
    return write_rows(tmp_path / "data", *blobs((20, 14)))


def test_grid_ranks_by_the_mean_and_nested_takes_its_optimism_from_it(data):
    cells = result("grid", data, *SMALL_GRID, "--metric", "auc")["cells"]
    assert [cell["score"] for cell in cells] == pytest.approx([np.mean(cell["folds"]) for cell in cells])
    found = result("nested", data, *SMALL_GRID, "--metric", "auc", "-k", 3)
    assert found["averaged"] and found["score"] == pytest.approx(np.mean(fold_scores(found)))
    assert found["optimism"] == pytest.approx(found["inner_mean"] - found["mean"])


def test_folds_of_one_row_are_pooled_on_rebalanced_splits(tmp_path):
    # With a tiny C the class counts set rho, so that pooling unbalanced splits would rank every row wrongly.
    found = result(
        "cv", write_rows(tmp_path / "data", *blobs((15, 15), apart=5)), "--loo", "-c", 0.001, "--metric", "auc"
    )
    assert (found["score"], found["rebalanced"], found["averaged"]) == (1, True, False)


def test_nested_does_not_pool_the_decision_values_of_different_settings(data):
    assert "fewer folds" in refusal("nested", data, "--loo", "--metric", "auc")


def test_a_journal_that_holds_pooled_scores_resumes_with_the_means(tmp_path):
    journal = shutil.copy(AUC_JOURNAL, tmp_path)
    cells = result("grid", TWO_CLASSES, *AUC_OPTIONS, "--resume", journal)["cells"]
    assert cells == result("grid", TWO_CLASSES, *AUC_OPTIONS)["cells"]
    assert (tmp_path / AUC_JOURNAL.name).read_bytes() == AUC_JOURNAL.read_bytes()
