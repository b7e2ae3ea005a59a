"""The library is the one that svmcv expects, and checks as little as svmcv assumes."""

import ctypes
import math
import subprocess
import sys

import numpy as np
import pytest
from libsvm import svm

from svmcv.kernels.nodes import SparseNodes
from svmcv.learners.libsvm import library
from svmcv.learners.libsvm.calls import Problem
from svmcv.learners.libsvm.svm import Svm
from svmcv.settings import SvmType
from tests import official


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (library.SvmProblem, svm.svm_problem),
        (library.SvmParameter, svm.svm_parameter),
        (library.SvmModel, svm.svm_model),
    ],
)
def test_structs_are_laid_out_as_in_the_official_binding(ours, theirs):
    def layout(struct):
        return [(name, getattr(struct, name).offset, getattr(struct, name).size) for name, _ in struct._fields_]

    assert layout(ours) == layout(theirs)
    assert ctypes.sizeof(ours) == ctypes.sizeof(theirs)


def test_the_version_is_the_one_that_these_facts_describe():
    assert library.libsvm_version() == "3.37"


def test_loading_the_library_imports_neither_the_binding_nor_scipy():
    code = "import sys; from svmcv.learners.libsvm.library import libsvm; libsvm(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"libsvm.svm", "scipy"} & set(modules)


@pytest.mark.parametrize(
    ("setting", "objection"),
    [
        (Svm(c=math.nan), None),
        (Svm(c=math.inf), None),
        (Svm(gamma=math.inf), None),
        (Svm(gamma=0.0), None),
        (Svm(weights=((1, -1.0),)), None),
        (Svm(SvmType.NU_SVC, nu=0.5), None),
        (Svm(SvmType.NU_SVC, nu=0.51), "specified nu is infeasible"),
    ],
)
def test_libsvm_objects_to_an_infeasible_nu_but_not_to_nonsense(setting, objection):
    data = official.blobs([5, 15])
    nodes = SparseNodes(data)
    assert Problem(setting, 1, nodes.addresses, data.labels).objection() == objection


def test_libsvm_truncates_class_labels():
    data = official.dataset([1.2, 1.7, 2.5], np.eye(3))
    nodes = SparseNodes(data)
    with Problem(Svm(gamma=1.0), 1, nodes.addresses, data.labels).train() as model:
        assert model.labels.tolist() == [1, 2]


def test_libsvm_has_no_default_gamma():
    data = official.blobs([20, 20])
    predictions = official.train_and_predict(data, data, Svm(SvmType.EPSILON_SVR, gamma=0.0))
    assert np.ptp(predictions) == 0
