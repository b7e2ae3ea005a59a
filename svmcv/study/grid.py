"""Search for the best setting, and if asked refit it and test it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svmcv.dataset.rows import Dataset
from svmcv.errors import SvmcvError
from svmcv.settings import counted
from svmcv.study import notes
from svmcv.study.final import fit_model
from svmcv.study.notes import Code, Note
from svmcv.study.predict import Prediction
from svmcv.study.scores import Assessment, Baseline
from svmcv.study.search import (
    Cell,
    Search,
    about_cells,
    edges,
    expected_cells,
    no_winner,
    open_journal,
    winner,
)
from svmcv.study.space import SearchSpec
from svmcv.study.study import Run, Study


class GridResult(NamedTuple):
    run: Run
    spec: SearchSpec
    ranking: Sequence[Cell]
    baseline: Baseline
    assessment: Assessment | None  # the winner's
    model: str | None  # the refitted winner, as its file
    test: Prediction | None

    @property
    def best(self) -> Cell | None:
        return winner(self.ranking)


def search_grid(study: Study, spec: SearchSpec, *, assess: bool, refit: bool, test_rows: Dataset | None) -> GridResult:
    partitions, trivial = study.split(study.request.resampling)
    assessment, model, test = None, None, None
    study.progress.total = expected_cells(spec)
    with open_journal(study, spec, partitions) as journal:
        search = Search(study, spec, partitions, journal)
        with study.running(searching=True):
            try:
                search.run()
                if not (best := winner(search.ranking())):
                    study.failure = no_winner(search.ranking(), study.metric.name)
                if best and assess:
                    outcome = study.evaluate_one(best.setting, partitions, refit=True)
                    assessment = Assessment(study.data, study.metric).add(outcome)
                if best and (refit or test_rows):
                    study.progress.stage = "refitting"
                    model = fit_model(study, best.setting).text
                if model and test_rows:
                    test = Prediction.of_test_rows(model, test_rows, study)
            except SvmcvError as error:
                if not search.ranking():
                    raise
                study.failure = str(error)
    ranking = search.ranking()
    found = [*spec.notes(), *about_cells(ranking), *(test.notes() if test else ())]
    if winner(ranking) and not study.interrupted:
        found += notes.against_baseline(ranking[0].scores.score, trivial, study.metric)
        found += _about_winner(study, spec, ranking, tested=test is not None)
    return GridResult(study.run(found, counted(len(ranking), "cell")), spec, ranking, trivial, assessment, model, test)


def _about_winner(study: Study, spec: SearchSpec, ranking: Sequence[Cell], tested: bool) -> Iterator[Note]:
    best_loss = study.metric.loss(ranking[0].scores.score)
    tied = [cell for cell in ranking if study.metric.loss(cell.scores.score) == best_loss]
    if len(tied) > 1:
        rule = ", then the smallest ".join(axis.title.removeprefix("log2 ") for axis in spec.axes)
        yield Note(
            Code.TIES,
            f"{len(tied):,} cells share the best score. The smallest {rule} wins; --top shows the others.",
        )
    if all(edges(spec, cell) for cell in tied):
        where = " and ".join(edges(spec, ranking[0]))
        yield Note(Code.EDGE, f"The best cell is on the edge, at {where}. Widen the range to see if it goes on.")
    if len(ranking) > 1 and not tested:
        yield Note(
            Code.OPTIMISTIC,
            f"The best of {len(ranking):,} scores is optimistic, since the same rows chose it. "
            "For a score to report, use `svmcv nested` or --test.",
        )
