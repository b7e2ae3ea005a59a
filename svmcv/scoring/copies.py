"""The score on the tested rows that have no copy among their training rows. The others can be known by heart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from svmcv.data.dataset import Ints, Mask
from svmcv.data.partition import Partition
from svmcv.scoring.assessment import Assessment, assess
from svmcv.scoring.tally import Tally

CopyMasks = Mapping[tuple[int, int], Mask]  # by repeat and fold, from 1
_SIZEABLE_CLASS = 0.05  # of the tested rows
_MATERIAL = 0.01  # a point of a rate
_MATERIAL_SHARE = 0.03  # of an error


class Copies(NamedTuple):
    rows: int  # tested rows whose features also stand in their training set
    tested: int
    score_without: float | None  # None if too few rows, or too few of some class, are left
    moves: bool  # the score differs materially without them
    flatters: bool  # and it is worse without them


def copy_masks(copy_of: Ints, partitions: Sequence[Partition]) -> CopyMasks:
    """For each fold, which of its test rows have a copy in its training set.

    `copy_of` numbers the rows so that copies share a number.
    """
    masks, sizes = {}, np.bincount(copy_of)
    for repeat, partition in enumerate(partitions, 1):
        for fold in range(partition.folds):
            own = copy_of[partition.test(fold)]
            mask = sizes[own] > 1
            if mask.any():
                absent = np.sort(copy_of[partition.untrained(fold)])
                mask = sizes[own] > np.searchsorted(absent, own, "right") - np.searchsorted(absent, own, "left")
            masks[repeat, fold + 1] = mask
    return masks


def score_without_copies(assessment: Assessment, masks: CopyMasks) -> Copies:
    own = [masks[fold.repeat, fold.fold] for fold in assessment.tested]
    rows = sum(int(mask.sum()) for mask in own)
    score = assessment.scores().score
    if not rows:
        return Copies(0, assessment.pooled.rows, score, moves=False, flatters=False)
    fresh = (fold.take(np.flatnonzero(~mask)) for fold, mask in zip(assessment.tested, own, strict=True))
    metric = assessment.scorer.metric
    rest = assess(fresh, assessment.scorer)
    without = rest.scores().score if _keeps_its_classes(assessment.pooled, rest.pooled) else None
    if score is None or without is None:
        moves = score is not None
    else:
        moves = abs(score - without) > (_MATERIAL_SHARE * score if metric.minimised else _MATERIAL)
    return Copies(rows, assessment.pooled.rows, without, moves, moves and metric.loss(score) < metric.loss(without))


def _keeps_its_classes(whole: Tally, rest: Tally) -> bool:
    """Whether each sizeable class has kept half of its share. Else the rest would pose another, easier, question."""
    left = {label: counts.actual / rest.rows for label, counts in rest.classes().items()}
    shares = ((label, counts.actual / whole.rows) for label, counts in whole.classes().items())
    return all(left.get(label, 0) >= share / 2 for label, share in shares if share >= _SIZEABLE_CLASS)
