"""The calls into LIBSVM: cross-validate, train and predict."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, addressof, byref, c_double, c_int, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcv.dataset.rows import Floats, Ints
from svmcv.native.library import SvmModel, SvmParameter, SvmProblem, libsvm
from svmcv.native.nodes import Addresses
from svmcv.settings import Setting

DENSITY_MARKS = 10


class Solution(NamedTuple):
    """The numbers of a trained model, apart from its vectors. An array that the model lacks is empty."""

    coefficients: Floats  # classes - 1 rows (one for regression), and a column for each support vector
    rho: Floats
    labels: Ints
    class_sizes: Ints
    prob_a: Floats
    prob_b: Floats
    density_marks: Floats


class Problem:
    """Training rows and a setting, whose weights name only labels that the rows have."""

    def __init__(self, setting: Setting, cache_mb: float, addresses: Addresses, labels: Floats) -> None:
        self._arrays = np.ascontiguousarray(labels), np.ascontiguousarray(addresses)
        self._problem = SvmProblem(len(labels), *(array.ctypes.data for array in self._arrays))
        self._parameter = _parameter(setting, cache_mb)

    def objection(self) -> str | None:
        message = libsvm().svm_check_parameter(byref(self._problem), byref(self._parameter))
        return message.decode() if message else None

    def cross_validate(self, folds: int) -> Floats:
        predictions = np.full(self._problem.l, np.nan)
        libsvm().svm_cross_validation(byref(self._problem), byref(self._parameter), folds, predictions.ctypes.data)
        return predictions

    @contextmanager
    def train(self) -> Iterator["Predictor"]:
        model = libsvm().svm_train(byref(self._problem), byref(self._parameter))
        try:
            yield Predictor(model.contents, [])
        finally:
            libsvm().svm_free_and_destroy_model(byref(model))


class Predictor:
    """A model in LIBSVM's memory. It points into its training nodes, which must outlive it."""

    def __init__(self, model: SvmModel, keep_alive: list[NDArray[Any]]) -> None:
        self._model, self._keep_alive = model, keep_alive
        self.classes: int = model.nr_class
        self.pairs = self.classes * (self.classes - 1) // 2
        self.labels = _copy(model.label, self.classes, np.intc)

    @classmethod
    def assemble(cls, setting: Setting, solution: Solution, vectors: Addresses) -> "Predictor":
        """A model from checked numbers, since LIBSVM's own loader crashes on a damaged file."""
        arrays: list[NDArray[Any]] = [vectors]

        def pointer(array: NDArray[Any], kind: type[c_int | c_double] = c_double) -> Any:
            arrays.append(np.ascontiguousarray(array, kind))
            return arrays[-1].ctypes.data_as(POINTER(kind)) if len(array) else None

        rows = (POINTER(c_double) * len(solution.coefficients))(*map(pointer, solution.coefficients))
        model = SvmModel(
            param=_parameter(setting, 1),
            nr_class=len(solution.coefficients) + 1,
            l=len(vectors),
            SV=vectors.ctypes.data,
            sv_coef=rows,
            rho=pointer(solution.rho),
            probA=pointer(solution.prob_a),
            probB=pointer(solution.prob_b),
            prob_density_marks=pointer(solution.density_marks),
            label=pointer(solution.labels, c_int),
            nSV=pointer(solution.class_sizes, c_int),
        )
        return cls(model, arrays)

    def decide(self, rows: Addresses, *, all_pairs: bool = False) -> tuple[Floats, Floats]:
        """Each row's prediction and decision values. Beyond two classes those are kept only on request."""
        return self._predict(libsvm().svm_predict_values, rows, self.pairs, all_pairs or self.pairs == 1)

    def estimate(self, rows: Addresses) -> tuple[Floats, Floats]:
        """Each row's prediction under -b 1, and its probability for each class."""
        return self._predict(libsvm().svm_predict_probability, rows, self.classes, keep=True)

    def support(self) -> Ints:
        """The support vectors' positions among the training rows."""
        numbers: Ints = _copy(self._model.sv_indices, self._model.l, np.intc)
        return numbers - 1

    def solution(self) -> Solution:
        model = self._model
        rows = [_copy(model.sv_coef[row], model.l, np.float64) for row in range(self.classes - 1)]
        return Solution(
            np.array(rows).reshape(self.classes - 1, model.l),
            _copy(model.rho, self.pairs, np.float64),
            self.labels,
            _copy(model.nSV, self.classes, np.intc),
            _copy(model.probA, self.pairs, np.float64),
            _copy(model.probB, self.pairs, np.float64),
            _copy(model.prob_density_marks, DENSITY_MARKS, np.float64),
        )

    def _predict(self, function: Any, rows: Addresses, width: int, keep: bool) -> tuple[Floats, Floats]:
        details, model = np.zeros((len(rows) if keep else 1, width)), addressof(self._model)
        first, step = details.ctypes.data, 8 * width * keep
        predictions = [function(model, row, first + step * i) for i, row in enumerate(self._each(rows))]
        return np.array(predictions, np.float64), details if keep else np.zeros((len(rows), 0))

    def _each(self, rows: Addresses) -> Iterable[int]:
        addresses: list[int] = rows.tolist()
        return addresses


class Voter(Predictor):
    """LIBSVM's votes and probabilities, from decision values that were computed elsewhere.

    A model without vectors has -rho as its decision values, so each row's values take the place of rho.
    """

    @classmethod
    def of(cls, setting: Setting, solution: Solution, values: Floats) -> tuple[Predictor, Addresses]:
        """The voter, and the rows to give it."""
        empty = solution._replace(coefficients=solution.coefficients[:, :0], class_sizes=0 * solution.class_sizes)
        voter, rho = cls.assemble(setting, empty, np.zeros(0, np.uintp)), np.ascontiguousarray(-values)
        voter._keep_alive.append(rho)
        return voter, (rho.ctypes.data + np.arange(len(rho)) * 8 * rho.shape[1]).astype(np.uintp)

    def _each(self, rows: Addresses) -> Iterable[int]:
        rho = c_void_p.from_buffer(self._model, SvmModel.rho.offset)
        for rho.value in super()._each(rows):
            yield 0


def _parameter(setting: Setting, cache_mb: float) -> SvmParameter:
    count = len(setting.weights)
    return SvmParameter(
        svm_type=setting.svm_type,
        kernel_type=setting.kernel,
        degree=setting.degree,
        gamma=setting.gamma,
        coef0=setting.coef0,
        cache_size=cache_mb,
        eps=setting.tolerance,
        C=setting.c,
        nr_weight=count,
        weight_label=(c_int * count)(*(label for label, _ in setting.weights)),
        weight=(c_double * count)(*(weight for _, weight in setting.weights)),
        nu=setting.nu,
        p=setting.p,
        shrinking=setting.shrinking,
        probability=setting.probability,
    )


def _copy(pointer: Any, count: int, dtype: type) -> NDArray[Any]:
    return np.array(pointer[:count] if pointer else [], dtype)
