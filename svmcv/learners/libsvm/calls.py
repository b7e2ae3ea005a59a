"""The calls into LIBSVM: cross-validate, train and predict."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, addressof, byref, c_double, c_int, c_void_p, string_at
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcv.data.dataset import Floats, Ints
from svmcv.kernels.nodes import Addresses
from svmcv.learners.learner import Solution
from svmcv.learners.libsvm.library import SvmModel, SvmParameter, SvmProblem, libsvm
from svmcv.learners.libsvm.svm import Svm

DENSITY_MARKS = 10
_NO_ROW = 0


class Problem:
    """Training rows and parameters, whose weights name only labels that the rows have."""

    def __init__(self, svm: Svm, cache_mb: float, addresses: Addresses, labels: Floats) -> None:
        self._arrays = np.ascontiguousarray(labels), np.ascontiguousarray(addresses)
        self._problem = SvmProblem(len(labels), *(array.ctypes.data for array in self._arrays))
        self._parameter = _parameter(svm, cache_mb)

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
        self._rho = c_void_p.from_buffer(model, SvmModel.rho.offset)
        self.classes: int = model.nr_class
        self.pairs = self.classes * (self.classes - 1) // 2
        self.labels = _copy(model.label, self.classes, np.intc)

    @classmethod
    def assemble(cls, svm: Svm, solution: Solution, vectors: Addresses) -> "Predictor":
        """A model from checked numbers, since LIBSVM's own loader crashes on a damaged file."""
        arrays: list[NDArray[Any]] = [vectors]

        def pointer(array: NDArray[Any], kind: type[c_int | c_double] = c_double) -> Any:
            arrays.append(np.ascontiguousarray(array, kind))
            return arrays[-1].ctypes.data_as(POINTER(kind)) if len(array) else None

        rows = (POINTER(c_double) * len(solution.coefficients))(*map(pointer, solution.coefficients))
        model = SvmModel(
            param=_parameter(svm, 1),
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
        keep = all_pairs or self.pairs == 1
        return self._predict(libsvm().svm_predict_values, rows.tolist(), len(rows), self.pairs, keep=keep)

    def estimate(self, rows: Addresses) -> tuple[Floats, Floats]:
        """Each row's prediction under -b 1, and its probability for each class."""
        return self.estimate_each(rows.tolist(), len(rows))

    def estimate_each(self, rows: Iterable[int], count: int) -> tuple[Floats, Floats]:
        return self._predict(libsvm().svm_predict_probability, rows, count, self.classes, keep=True)

    def point_rho_at(self, address: int) -> None:
        self._rho.value = address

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

    def _predict(
        self, function: Any, rows: Iterable[int], count: int, width: int, *, keep: bool
    ) -> tuple[Floats, Floats]:
        """`function` writes `width` numbers for each row. Unless they are kept, each row's overwrite the last's."""
        details = np.zeros((count if keep else 1, width))
        model = addressof(self._model)
        first = details.ctypes.data
        step = 8 * width if keep else 0
        predictions = [function(model, row, first + step * number) for number, row in enumerate(rows)]
        return np.array(predictions, np.float64), details if keep else np.zeros((count, 0))


class Estimator:
    """LIBSVM's probabilities, from decision values that were computed elsewhere.

    A model without vectors has -rho as its decision values, whatever row it is given. So for each row, the
    model's rho is pointed at that row's negated values.
    """

    def __init__(self, svm: Svm, solution: Solution) -> None:
        empty = solution._replace(coefficients=solution.coefficients[:, :0], class_sizes=0 * solution.class_sizes)
        self._predictor = Predictor.assemble(svm, empty, np.zeros(0, np.uintp))

    def estimate(self, values: Floats) -> tuple[Floats, Floats]:
        """Each row's prediction under -b 1, and its probability for each class."""
        return self._predictor.estimate_each(self._as_rho(values), len(values))

    def _as_rho(self, values: Floats) -> Iterator[int]:
        negated = np.ascontiguousarray(-values)
        for address in range(negated.ctypes.data, negated.ctypes.data + negated.nbytes, 8 * negated.shape[1]):
            self._predictor.point_rho_at(address)
            yield _NO_ROW


def _parameter(svm: Svm, cache_mb: float) -> SvmParameter:
    count = len(svm.weights)
    return SvmParameter(
        svm_type=svm.svm_type,
        kernel_type=svm.kernel,
        degree=svm.degree,
        gamma=svm.gamma,
        coef0=svm.coef0,
        cache_size=cache_mb,
        eps=svm.tolerance,
        C=svm.c,
        nr_weight=count,
        weight_label=(c_int * count)(*(label for label, _ in svm.weights)),
        weight=(c_double * count)(*(weight for _, weight in svm.weights)),
        nu=svm.nu,
        p=svm.p,
        shrinking=svm.shrinking,
        probability=svm.probability,
    )


def _copy(pointer: Any, count: int, dtype: type) -> NDArray[Any]:
    if not pointer:
        return np.zeros(0, dtype)
    return np.frombuffer(string_at(pointer, count * np.dtype(dtype).itemsize), dtype).copy()
