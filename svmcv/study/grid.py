"""Search for the best setting, and if asked refit it and test it."""

from collections.abc import Sequence
from typing import NamedTuple

from svmcv.dataset.rows import Dataset
from svmcv.errors import SvmcvError
from svmcv.study import notes
from svmcv.study.final import fit_model
from svmcv.study.predict import PredictRun
from svmcv.study.resume import open_journal
from svmcv.study.scores import Assessment, Baseline, baseline
from svmcv.study.search import Cell, Search, expected_cells, no_winner, winner
from svmcv.study.search_notes import about_cells, about_winner
from svmcv.study.space import SearchSpec
from svmcv.study.study import Run, Study
from svmcv.words import counted


class GridResult(NamedTuple):
    run: Run
    spec: SearchSpec
    ranking: Sequence[Cell]
    baseline: Baseline
    assessment: Assessment | None  # the winner's
    model: str | None  # the refitted winner, as its file
    test: PredictRun | None
    test_baseline: float | None

    @property
    def best(self) -> Cell | None:
        return winner(self.ranking)


def search_grid(study: Study, spec: SearchSpec, *, assess: bool, refit: bool, test_rows: Dataset | None) -> GridResult:
    partitions, trivial = study.split(study.request.resampling)
    assessment, model, test, test_baseline = None, None, None, None
    overlap = list(notes.overlap(study.data, test_rows)) if test_rows else []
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
                    test = PredictRun.of_test_rows(model, test_rows, study)
                    test_baseline = baseline(study.data, study.setting.svm_type, study.metric, [test_rows.labels]).score
            except SvmcvError as error:
                if not search.ranking():
                    raise
                study.failure, study.interrupted = str(error), True
    ranking = search.ranking()
    found = [*spec.notes(), *about_cells(ranking), *(test.notes() if test else ()), *overlap]
    if winner(ranking) and not study.interrupted:
        found += notes.against_baseline(ranking[0].scores.score, trivial, study.metric, study.setting)
        found += about_winner(study, spec, ranking, tested=bool(test) and not overlap)
    return GridResult(
        study.conclude(found, counted(len(ranking), "cell")),
        spec,
        ranking,
        trivial,
        assessment,
        model,
        test,
        test_baseline,
    )
