"""What `grid` and `nested` share: the search that the options ask for, and its journal."""

from contextlib import AbstractContextManager, closing, nullcontext

from svmcv.jobs.division import Division
from svmcv.jobs.setup import Setup
from svmcv.search.fingerprint import data_fingerprint, setting_fingerprint
from svmcv.search.journal import Journal
from svmcv.search.space import Space
from svmcv.settings import EngineName
from svmcv.splits.splitter import Splitter


def open_journal(
    path: str | None,
    setup: Setup,
    splitter: Splitter,
    division: Division,
    space: Space,
    inner: int | None = None,
    inner_sample: int | None = None,
) -> AbstractContextManager[Journal | None]:
    """`inner` is the number of inner folds of a nested search."""
    if path is None:
        return nullcontext()
    fingerprint = data_fingerprint(setup.data, splitter, setup.experiment.resampling, division.partitions, inner)
    fingerprint |= setting_fingerprint(setup.svm, setup.recipe, setup.data, space, division.scorer)
    if inner_sample:  # the sample of a plain search shows in its splits
        fingerprint["sample"] = inner_sample
    if setup.experiment.resources.engine is EngineName.SCREENED:
        fingerprint["engine"] = EngineName.SCREENED
    return closing(Journal(path, fingerprint, setup.experiment.resources.cell_timeout))


def journal_scope(place: str, *divisions: Division) -> str:
    """The name of a search's splits in the journal. Rebalanced splits are others than the same folds left whole."""
    if not any(division.rebalanced for division in divisions):
        return place
    return " ".join([place, *("rebalanced" if division.rebalanced else "whole" for division in divisions)]).strip()
