"""What the commands that search share: the search that the options ask for, and its journal."""

from collections.abc import Iterator
from contextlib import closing

from svmcv.errors import UsageError
from svmcv.notes import data as data_notes
from svmcv.notes import search as search_notes
from svmcv.notes.note import Note
from svmcv.resampling.division import Division
from svmcv.search.fingerprint import data_fingerprint, setting_fingerprint
from svmcv.search.journal import Journal
from svmcv.search.space import Space
from svmcv.settings import EngineName, SvmType
from svmcv.study.study import Study


def vet_search(study: Study, space: Space) -> Iterator[Note]:
    """Refuse a search that has nothing to go by, and remark on one that goes by a poor metric."""
    data = study.data
    if study.svm.svm_type is SvmType.ONE_CLASS and not {1, -1} <= data.classes.keys():
        raise UsageError(
            "a one-class search needs normal rows and outliers to score on, or an extreme ν would always win. Give "
            "rows of both kinds, and name the normal label with --normal. Without outliers, set -n to the share of "
            "false alarms that you accept, and use `svmcv train`."
        )
    yield from search_notes.about_space(space)
    if not (study.experiment.scoring.metrics or study.svm.svm_type.regresses):
        yield from data_notes.skewed(data)


def open_journal(
    study: Study, path: str | None, division: Division, space: Space, inner: int | None, **more: object
) -> None:
    """Give the study the journal at `path`, if there is one. `more` is whatever else decides the search's cells."""
    if path is None:
        return
    resources = study.experiment.resources
    fingerprint = data_fingerprint(division.splitter, division.resampling, division.partitions, inner)
    fingerprint |= setting_fingerprint(study.svm, study.recipe, study.data, space, division.scorer) | more
    if resources.wants_fast:
        fingerprint["engine"] = EngineName.SCREENED
    study.journal = study.enter_context(closing(Journal(path, fingerprint, resources.cell_timeout)))
