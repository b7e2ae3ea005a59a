"""A classifier of many classes, put together from its pairs as svm_train would lay it out."""

import numpy as np

from svmcv.data.dataset import Floats, Ints
from svmcv.learners.learner import Solution, TrainedSvm


def class_order(ranks: Ints, classes: Floats) -> Ints:
    """The training rows' classes in LIBSVM's order: as it meets them, but +1 before -1 if there are no others.

    `ranks` has each training row's place among the ascending `classes`, and so does the result.
    """
    present, firsts = np.unique(ranks, return_index=True)
    order = present[np.argsort(firsts)]
    return order[::-1] if classes[order].tolist() == [-1, 1] else order


def assemble(
    classes: Floats, order: Ints, train: Ints, ranks: Ints, sizes: Floats, rho: Floats, sigmoids: Floats | None
) -> TrainedSvm:
    """The model of the classes in this `order`, whose training rows are `train`.

    ranks[row] is a row's class, and sizes[other, row] the size of its coefficient against another class.
    rho[a, b] belongs to the decision value that favours class a over b, and sigmoids[a, b] has that value's A and B.
    """
    place_of = np.empty(len(classes), np.int64)
    place_of[order] = np.arange(len(order))
    support = train[np.count_nonzero(sizes, axis=0)[train] > 0]
    support = support[np.argsort(place_of[ranks[support]], kind="stable")]
    places = place_of[ranks[support]]
    # A vector has a coefficient against each other class, in their order. It is negative against an earlier class.
    lines = np.arange(len(order) - 1)[:, None]
    against = sizes[order][:, support]
    coefficients = np.where(lines < places, -against[:-1], against[1:])
    first, second = (order[each] for each in np.nonzero(lines < np.arange(len(order))))
    prob_a, prob_b = np.zeros((2, 0)) if sigmoids is None else sigmoids[first, second].T
    counts = np.bincount(places, minlength=len(order))
    labels = classes[order].astype(np.intc)
    return TrainedSvm(Solution(coefficients, rho[first, second], labels, counts, prob_a, prob_b, np.zeros(0)), support)
