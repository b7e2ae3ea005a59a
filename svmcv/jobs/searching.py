"""What the commands that search share: the search that the options ask for, and its journal."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

from svmcv.errors import UsageError
from svmcv.jobs.division import Division
from svmcv.jobs.setup import Setup
from svmcv.notes import data as data_notes
from svmcv.notes import search as search_notes
from svmcv.notes.note import Note
from svmcv.search.fingerprint import data_fingerprint, setting_fingerprint
from svmcv.search.journal import Journal
from svmcv.search.space import Space
from svmcv.settings import EngineName, SvmType
from svmcv.splits.splitter import Splitter


def vet_search(setup: Setup, space: Space) -> Iterator[Note]:
    """Refuse a search that has nothing to go by, and remark on one that goes by a poor metric."""
    data = setup.data
    if setup.svm.svm_type is SvmType.ONE_CLASS and not {1, -1} <= data.classes.keys():
        raise UsageError(
            "a one-class search needs normal rows and outliers to score on, or an extreme ν would always win. Give "
            "rows of both kinds, and name the normal label with --normal. Without outliers, set -n to the share of "
            "false alarms that you accept, and use `svmcv train`."
        )
    yield from search_notes.about_space(space)
    if not (setup.experiment.scoring.metrics or setup.svm.svm_type.regresses):
        yield from data_notes.skewed(data)


def open_journal(
    path: str | None,
    setup: Setup,
    splitter: Splitter,
    division: Division,
    space: Space,
    inner: int | None = None,
    more: Mapping[str, Any] | None = None,
) -> AbstractContextManager[Journal | None]:
    """`inner` is the number of inner folds of a nested search, and `more` whatever else decides its cells."""
    if path is None:
        return nullcontext()
    fingerprint = data_fingerprint(setup.data, splitter, setup.experiment.resampling, division.partitions, inner)
    fingerprint |= setting_fingerprint(setup.svm, setup.recipe, setup.data, space, division.scorer) | dict(more or {})
    if setup.experiment.resources.engine is EngineName.SCREENED:
        fingerprint["engine"] = EngineName.SCREENED
    return closing(Journal(path, fingerprint, setup.experiment.resources.cell_timeout))
