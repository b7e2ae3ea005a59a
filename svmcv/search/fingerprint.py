"""What makes two runs the same search, so that they may share a journal."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.partition import Partition
from svmcv.learners.libsvm.library import libsvm_version
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.spelling import plain_values
from svmcv.recipe.recipe import Recipe
from svmcv.scoring.scorer import Scorer
from svmcv.search.space import Space
from svmcv.splits.options import SplitOptions
from svmcv.splits.splitter import Splitter


def data_fingerprint(
    splitter: Splitter, resampling: SplitOptions, partitions: Sequence[Partition], inner: int | None
) -> dict[str, Any]:
    """The rows and their splits. `inner` is the number of inner folds of a nested search."""
    data, timeline = splitter.data, splitter.timeline
    widths = [len(column.categories or ()) for column in data.schema.columns]
    return {
        "command": "nested" if inner else "grid",
        "columns": _digest([widths]) if widths else None,
        "normal": data.schema.normal,
        "data": f"{len(data)} rows {_digest([data.labels, data.sizes, data.indices, data.values])}",
        **resampling._asdict(),
        "groups": None if splitter.groups is None else _digest([splitter.groups]),
        "time": timeline and _digest([timeline.earlier]),
        "rebalance": None,  # it is part of each cell's scope
        "inner": inner,
        "splits": _digest(array for each in partitions for array in (each.order, each.bounds)),
    }


def setting_fingerprint(svm: Svm, recipe: Recipe, data: Dataset, space: Space, scorer: Scorer) -> dict[str, Any]:
    return {
        **plain_values(svm, recipe, data.schema),
        **{axis.field: "searched" for axis in space.axes},
        "metric": scorer.metric.name,
        "positive": scorer.positive if scorer.for_choosing().depends_on_positive else None,
        "threshold": scorer.threshold and scorer.threshold.text,
        "threshold_metric": scorer.threshold_metric.name if scorer.tunes_threshold else None,
        "libsvm": libsvm_version(),
    }


def _digest(arrays: Iterable[Any]) -> str:
    import hashlib  # it is slow to load, and most runs have no journal

    summary = hashlib.sha256()
    for array in arrays:
        summary.update(np.ascontiguousarray(array).data)
    return summary.hexdigest()[:16]
