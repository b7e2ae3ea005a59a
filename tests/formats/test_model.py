"""Model files: LIBSVM's numbers are read exactly, and damage is always noticed."""

import re

import numpy as np
import pytest
from libsvm import svmutil

from svmcv.errors import DataError
from svmcv.formats.model import format_model, parse_model, read_model
from tests.samples import MEMORY, rows_of, write
from tests.stored import MODEL, MODEL_3
from tests.support import IRIS

SCALED = MODEL_3.read_text()
PLAIN = """svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 1
nr_class 2
total_sv 3
rho 0.25
label 1 -1
nr_sv 2 1
SV
1 1:0.5 2:1\x20
0.5\x20
-1.5 2:-1.25\x20
"""


def parse(text):
    return parse_model(text, "model", MEMORY)


@pytest.mark.parametrize("options", ["-s 0 -b 1", "-s 1 -t 1 -d 2 -r 1", "-s 2 -b 1", "-s 3 -t 0 -b 1", "-s 4 -t 3"])
def test_libsvms_file_is_read_exactly_and_written_again_as_it_was(tmp_path, options):
    path = tmp_path / "model"
    svmutil.svm_save_model(str(path), svmutil.svm_train(*svmutil.svm_read_problem(str(IRIS)), f"{options} -q"))
    model, theirs = read_model(str(path), MEMORY), svmutil.svm_load_model(str(path))
    assert [dict(entries) for _, entries in rows_of(model.vectors)] == theirs.get_SV()
    np.testing.assert_array_equal(model.solution.coefficients.T, theirs.get_sv_coef())
    assert format_model(model).partition("svmcv-model 3\n")[0] == path.read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_model_that_passed_through_windows_is_whole(tmp_path, encoding):
    path = write(tmp_path / "model", SCALED.replace("\n", "\r\n").encode(encoding))
    assert format_model(read_model(str(path), MEMORY)) == SCALED


def test_a_support_vector_may_have_no_entries():
    assert [entries for _, entries in rows_of(parse(PLAIN).vectors)] == [[(1, 0.5), (2, 1)], [], [(2, -1.25)]]


@pytest.mark.parametrize("text", [MODEL.read_text(), SCALED], ids=["version 1", "the newest version"])
def test_a_scaled_model_cut_at_any_byte_is_refused(text):
    for size in range(len(text.rstrip())):
        with pytest.raises(DataError, match=r"^model: "):
            parse(text[:size])


def test_a_plain_model_cut_before_its_last_number_is_refused():
    for size in range(PLAIN.index("1.25") + 1):
        with pytest.raises(DataError, match=r"^model: "):
            parse(PLAIN[:size])


@pytest.mark.parametrize("text", [PLAIN.replace("\n", " \n"), PLAIN.rstrip("\n"), PLAIN.rstrip(), PLAIN + "\n\n"])
def test_a_plain_model_as_an_editor_saves_it_is_whole(text):
    assert format_model(parse(text)) == format_model(parse(PLAIN))


def test_any_changed_digit_in_svmcvs_model_is_noticed():
    for digit in re.finditer(r"\d", SCALED):
        with pytest.raises(DataError):
            parse(f"{SCALED[: digit.start()]}{(int(digit[0]) + 1) % 10}{SCALED[digit.end() :]}")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("c_svc", "d_svc", "svm_type"),
        ("polynomial", "cubic", "kernel_type"),
        ("polynomial", "precomputed", "serial number"),
        ("degree 2", "degree -2", "degree"),
        ("gamma 0.5\n", "", "gamma"),
        ("gamma", "gama", "'gama'"),
        ("nr_class 2", "nr_class 0", "nr_class"),
        ("nr_class 2", "nr_class 2000000000", "rho"),
        ("total_sv 3", "total_sv 2000000000", "total_sv"),
        ("rho 0.25", "rho nan", "rho"),
        ("label 1 -1", "label 1", "label"),
        ("label 1 -1", "label 1 -1\nprobA 1 2", "probA"),
        ("nr_sv 2 1", "nr_sv 4 -1", "nr_sv"),
        ("SV\n", "", "SV line"),
        ("SV\n", "SV\n1 1:1\n", "more support vectors"),
        ("0.5 \n", "", "2 of its 3"),
        ("-1.5", "inf", "coefficient"),
        ("2:1", "2:nan", "'2:nan'"),
    ],
)
def test_damage_is_named(old, new, words):
    with pytest.raises(DataError, match=f"damaged or truncated: .*{words}"):
        parse(PLAIN.replace(old, new))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(DataError, match=r"version 4.*Upgrade"):
        parse(SCALED.replace("svmcv-model 3", "svmcv-model 4"))


def test_data_is_not_taken_for_a_model():
    with pytest.raises(DataError, match="not a LIBSVM model"):
        parse(IRIS.read_text())
