"""What makes two runs the same search, so that they may share a journal."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from svmcv.dataset.splits import Partition
from svmcv.native.library import libsvm_version
from svmcv.settings import plain_values
from svmcv.study.journal import Journal
from svmcv.study.space import SearchSpec
from svmcv.study.study import Study


@contextmanager
def open_journal(
    study: Study, spec: SearchSpec, partitions: Sequence[Partition], inner: int | None = None
) -> Iterator[Journal | None]:
    """`inner` is the number of inner folds of a nested search."""
    if spec.resume is None:
        yield None
        return
    data = study.data
    fingerprint = {
        "command": "nested" if inner else "grid",
        "data": f"{len(data)} rows {_digest([data.labels, data.sizes, data.indices, data.values])}",
        **study.request.resampling._asdict(),
        "groups": None if study.splitter.groups is None else _digest([study.splitter.groups]),
        "inner": inner,
        "splits": _digest([array for each in partitions for array in (each.order, each.bounds)]),
        **plain_values(study.setting),
        **{axis.field: "searched" for axis in spec.axes},
        "metric": study.metric.name,
        "positive": study.metric.positive,
        "libsvm": libsvm_version(),
    }
    with closing(Journal(spec.resume, fingerprint, study.request.resources.cell_timeout)) as journal:
        yield journal


def _digest(arrays: Sequence[Any]) -> str:
    import hashlib

    summary = hashlib.sha256()
    for array in arrays:
        summary.update(np.ascontiguousarray(array).data)
    return summary.hexdigest()[:16]
