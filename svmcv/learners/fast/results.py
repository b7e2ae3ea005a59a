"""From a solved fold to its predictions, and to LIBSVM's kind of model."""

import numpy as np

from svmcv.kernels.products import strips
from svmcv.learners.fast.folds import SolvedFold, SortedRows
from svmcv.learners.fast.store import KernelStore
from svmcv.learners.learner import Predictions, Solution, TrainedSvm
from svmcv.learners.libsvm.assembly import assemble
from svmcv.learners.libsvm.voter import Voter
from svmcv.settings import Kernel


def predictions_of(solved: SolvedFold, rows: SortedRows, store: KernelStore) -> Predictions:
    """The predictions for the fold's test rows.

    The solver has kept their decision values in the pairs of their own classes. A class that wins all its pairs has the
    most votes that there can be, so only the rows whose class has lost one need the other pairs.
    """
    svm, details, fold = rows.svm, rows.job.details, solved.fold
    if not svm.classifies:
        return Predictions.of(solved.decisions[0, fold.test])
    labels, ranks = rows.labels[fold.test], rows.ranks[fold.test]
    needs_votes = np.count_nonzero(solved.decisions[:, fold.test] > 0, axis=0) < max(len(fold.order) - 1, 1)
    needs_votes |= bool(details) or svm.probability
    if not needs_votes.any():
        return Predictions.of(labels)

    solution, support = _assembled(solved, rows)
    voter = Voter(svm, solution, probability=bool(fold.inner_tests), all_pairs=details.needs_all_pairs)
    if len(rows.classes) == len(fold.order) == 2:
        values = solved.decisions[1 - ranks, fold.test] * np.where(ranks == fold.order[0], 1, -1)
        return details.taken_from(voter.from_decisions(values[:, None]), solution.labels)
    voted_rows = fold.test[needs_votes]
    votes = (
        voter.from_kernel(store.values(voted_rows[part], support)) for part in strips(len(voted_rows), voter.strip_rows)
    )
    found = Predictions.join([details.taken_from(each, solution.labels) for each in votes])
    labels[needs_votes] = found.labels
    return found._replace(labels=labels) if details else Predictions.of(labels)


def model_of(solved: SolvedFold, rows: SortedRows, store: KernelStore) -> TrainedSvm:
    """The fold's solution as LIBSVM would hold it, with the rows that are its support vectors."""
    if rows.svm.kernel is Kernel.LINEAR:
        # It was solved around the rows' centre m, and w · (x − m) + b = w · x + (b − w · m).
        shares = np.add.reduceat(
            solved.coefficients * store.points.along_centre(rows.numbers), rows.bounds[:-1], axis=1
        )
        solved.biases -= shares.T - shares if rows.svm.classifies else shares
    solution, support = _assembled(solved, rows)
    return TrainedSvm(solution, rows.numbers[support])


def _assembled(solved: SolvedFold, rows: SortedRows) -> TrainedSvm:
    """The fold's model, with places for its support vectors."""
    fold = solved.fold
    if rows.svm.classifies:
        sigmoids = solved.sigmoids if fold.inner_tests else None
        return assemble(rows.classes, fold.order, fold.train, rows.ranks, solved.coefficients, -solved.biases, sigmoids)
    support = fold.train[solved.coefficients[0, fold.train] != 0]
    no_classes, nothing = np.zeros(0, np.intc), np.zeros(0)
    scale = solved.sigmoids[0, 0, :1] if fold.inner_tests else nothing
    solution = Solution(
        solved.coefficients[:, support], -solved.biases[0], no_classes, no_classes, scale, nothing, nothing
    )
    return TrainedSvm(solution, support)
