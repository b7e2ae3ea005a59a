"""The honest score of tuning: a whole search inside each outer training set, and one test of its winner."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcv.dataset.splits import partition
from svmcv.errors import RunError
from svmcv.study import notes
from svmcv.study.notes import Code, Note
from svmcv.study.resume import open_journal
from svmcv.study.scores import Assessment, Baseline
from svmcv.study.search import Cell, Search, expected_cells, no_winner, winner
from svmcv.study.search_notes import about_cells, edges
from svmcv.study.space import SearchSpec
from svmcv.study.study import Run, Study
from svmcv.words import counted


class NestedResult(NamedTuple):
    run: Run
    spec: SearchSpec
    inner: int
    assessment: Assessment
    winners: Sequence[Cell | None]  # by fold; None for an empty one
    baseline: Baseline

    @property
    def inner_mean(self) -> float | None:
        scores = [cell.scores.score for cell in self.winners if cell and cell.scores.score is not None]
        return math.fsum(scores) / len(scores) if scores else None

    @property
    def optimism(self) -> float | None:
        """How much better the winners looked inside their searches than they scored outside."""
        inner, outer = self.inner_mean, self.assessment.scores().score
        if inner is None or outer is None:
            return None
        return outer - inner if self.run.metric.minimised else inner - outer


def nest(study: Study, spec: SearchSpec, inner: int) -> NestedResult:
    resampling = study.request.resampling
    partitions, trivial = study.split(resampling)
    places = [(repeat, fold) for repeat, each in enumerate(partitions) for fold in range(each.folds)]
    study.progress.total = (expected_cells(spec) + 1) * len(places)
    assessment, winners, cells = Assessment(study.data, study.metric), list[Cell | None](), list[Cell]()
    with open_journal(study, spec, partitions, inner) as journal, study.running(searching=True):
        for number, (repeat, fold) in enumerate(places, 1):
            study.progress.stage = f"fold {number}/{len(places)}"
            outer, best = partitions[repeat], None
            train, test = outer.train(fold), outer.test(fold)
            if len(test):
                recipe = resampling._replace(folds=inner, loo=False, holdout=None, repeats=1, seed=outer.seed)
                inner_splits = study.splitter.partitions(recipe, np.sort(train))
                search = Search(study, spec, inner_splits, journal, f"{repeat + 1}.{fold + 1}")
                search.run()
                cells += (ranking := search.ranking())
                if not (best := winner(ranking)):
                    raise RunError(f"in outer fold {fold + 1}, {no_winner(ranking, study.metric.name)}")
            split = partition(np.concatenate((test, train)), [len(test)], outer.seed)
            outcome = study.evaluate_one(best.setting if best else study.setting, [split], refit=True)
            winners.append(best)
            assessment.add(outcome, (repeat, fold))

    found = [*spec.notes(), *about_cells(cells)]
    found += notes.against_baseline(assessment.scores().score, trivial, study.metric, study.setting)
    if assessment.capped and not any(cell.scores.capped for cell in cells):
        found.append(notes.iteration_limit("when it refitted a winner"))
    if 2 * (on_edge := sum(bool(cell and edges(spec, cell)) for cell in winners)) > len(winners):
        message = f"In {on_edge:,} of {len(winners):,} folds the best cell is on the grid's edge. Widen the ranges."
        found.append(Note(Code.EDGE, message))
    run = study.conclude(found, f"{len(assessment.folds):,} of {counted(len(places), 'outer fold')}")
    return NestedResult(run, spec, inner, assessment, winners[: len(assessment.folds)], trivial)
