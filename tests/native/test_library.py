"""The library is the one that svmcv expects, and checks as little as svmcv assumes."""

import ctypes
import math
import subprocess
import sys

import numpy as np
import pytest
from libsvm import svm

from svmcv.native import library
from svmcv.native.nodes import SparseNodes
from svmcv.native.solver import Problem
from svmcv.settings import Setting, SvmType
from tests.native import official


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
    code = "import sys; from svmcv.native.library import libsvm; libsvm(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"libsvm.svm", "scipy"} & set(modules)


@pytest.mark.parametrize(
    ("setting", "objection"),
    [
        (Setting(c=math.nan), None),
        (Setting(c=math.inf), None),
        (Setting(gamma=math.inf), None),
        (Setting(gamma=0.0), None),
        (Setting(weights=((1, -1.0),)), None),
        (Setting(SvmType.NU_SVC, nu=0.5), None),
        (Setting(SvmType.NU_SVC, nu=0.51), "specified nu is infeasible"),
    ],
)
def test_libsvm_objects_to_an_infeasible_nu_but_not_to_nonsense(setting, objection):
    data = official.blobs([5, 15])
    nodes = SparseNodes(data)
    assert Problem(setting, 1, nodes.addresses, data.labels).objection() == objection


def test_libsvm_truncates_class_labels():
    data = official.dataset([1.2, 1.7, 2.5], np.eye(3))
    nodes = SparseNodes(data)
    with Problem(Setting(gamma=1.0), 1, nodes.addresses, data.labels).train() as model:
        assert model.labels.tolist() == [1, 2]


def test_libsvm_has_no_default_gamma():
    data = official.blobs([20, 20])
    predictions = official.train_and_predict(data, data, Setting(SvmType.EPSILON_SVR, gamma=0.0))
    assert np.ptp(predictions) == 0
