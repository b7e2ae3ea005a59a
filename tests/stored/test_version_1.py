"""Files of format version 1 still open whole."""

import platform
import shutil

import numpy as np
import pytest

from svmcv.formats.model import read_model
from tests.samples import MEMORY
from tests.stored import JOURNAL, JOURNAL_OPTIONS, MODEL, ROWS
from tests.support import result


def test_the_model_keeps_its_vectors_numbering_and_scaling():
    model = read_model(str(MODEL), MEMORY)
    assert (len(model.vectors), model.span, model.svm.gamma) == (8, (1, 4), 0.5)
    [scaling] = model.recipe.steps
    assert scaling.target == (-1, 1)
    assert (scaling.lows.tolist(), scaling.highs.tolist()) == ([9, 0, -3], [60, 0.7, 5])


def test_the_model_predicts_as_svm_scale_and_svm_predict_did():
    found = result("predict", MODEL, ROWS, "-b", 1)
    assert found["predictions"] == [1, 2, 3] * 4
    expected = [[0.640851, 0.286138, 0.0730106], [0.280647, 0.646437, 0.0729158], [0.0814617, 0.182507, 0.736031]]
    np.testing.assert_allclose(found["probabilities"][:3], expected, atol=2e-6)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the journal holds the folds that glibc draws")
def test_the_journal_supplies_every_cell(tmp_path):
    journal = tmp_path / "journal"
    shutil.copy(JOURNAL, journal)
    found = result("grid", ROWS, *JOURNAL_OPTIONS, "--resume", journal)
    assert [cell["folds"] for cell in found["cells"]] == [[5 / 6, 5 / 6]] * 3 + [[4 / 6, 5 / 6]]
    # A cell that was computed again would have been appended.
    assert journal.read_bytes() == JOURNAL.read_bytes()
