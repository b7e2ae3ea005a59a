"""Files of format version 2 still open whole."""

from tests.stored import MODEL, MODEL_2, ROWS
from tests.support import result


def test_the_scaled_model_predicts_as_the_same_one_of_version_1():
    assert result("predict", MODEL_2, ROWS, "-b", 1) == result("predict", MODEL, ROWS, "-b", 1)
