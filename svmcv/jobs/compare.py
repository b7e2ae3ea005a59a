"""`compare`: several models on the same splits, and whether they really differ."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svmcv.errors import UsageError
from svmcv.jobs.observer import Observer
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.resampling import candidates
from svmcv.resampling.candidates import Candidate, InnerSearch
from svmcv.resampling.division import Division
from svmcv.resampling.evidence import Evidence, gather_evidence
from svmcv.resampling.procedure import Procedure
from svmcv.resampling.resample import Ending, Resampled, resample
from svmcv.resampling.run import Run, start_run
from svmcv.resampling.searching import open_journal, vet_search
from svmcv.scoring.assessment import MetricScores
from svmcv.scoring.significance import SIGNIFICANCE, corrected_t_test
from svmcv.search.scope import Scope
from svmcv.study.request import Experiment
from svmcv.study.study import Study
from svmcv.words import counted


class CompareRequest(NamedTuple):
    experiment: Experiment
    candidates: Sequence[Candidate] = ()  # by default, all that apply
    holdout: float = 0.25
    tuning: InnerSearch | None = None


class ComparedModel(NamedTuple):
    name: str
    folds: Resampled
    holdout: MetricScores
    evidence: Evidence
    is_untuned: bool  # it is an SVM with the default parameters, which say little about what an SVM can do
    p_value: float | None = None  # against the best
    needs_tuning: bool = False  # it has no p-value, since only its default parameters are beaten

    @property
    def scores(self) -> MetricScores:
        return self.folds.scores


class CompareResult(NamedTuple):
    run: Run
    holdout: float
    tuning: InnerSearch | None
    ranking: Sequence[ComparedModel]


def compare_models(request: CompareRequest, observer: Observer) -> CompareResult:
    with Study(request.experiment, observer.progress, observer.on_note) as study:
        candidates.standardise_target(study)
        chosen = list({each.name: each for each in request.candidates or candidates.default_candidates(study)}.values())
        procedures = [candidates.procedure_of(candidate, study, request.tuning) for candidate in chosen]
        space = next((each.space._replace(ignored=()) for each in procedures if each.space), None)
        early = [
            *(vet_search(study, space) if space else ()),
            *candidates.about_candidates(request.candidates, study, procedures),
        ]
        run = start_run(study, procedures, early)
        divisions = [*_holdout(run.division, request.holdout), run.division]
        study.progress.total += sum(each.trials(division) for each in procedures for division in divisions[:-1])
        if request.tuning and space:
            # Each cell is filed under its model's name, which with the shared options says all about the model.
            search, inner = request.tuning
            more = {"command": "compare", "sample": search.sample, "compare_holdout": request.holdout}
            open_journal(study, search.resume, run.division, space._replace(axes=()), inner, **more)
        jobs = [
            (procedure, _as_seen_by(candidate.name, procedure, division))
            for candidate, procedure in zip(chosen, procedures, strict=True)
            for division in divisions
        ]
        results = resample(study, jobs)

        ending = next((each.ending for each in results if not each.ending.is_whole), Ending())
        models = []
        for number, candidate in enumerate(chosen):
            *holdout, folds = own = results[number * len(divisions) : (number + 1) * len(divisions)]
            if all(each.ending.is_whole for each in own):
                evidence, ending = gather_evidence(study, folds._replace(ending=ending))
                is_untuned = not request.tuning and candidates.has_default_parameters(candidate, study)
                models.append(
                    ComparedModel(
                        candidate.name, folds, holdout[0].scores if holdout else MetricScores(), evidence, is_untuned
                    )
                )
        ranking = _ranked(models, run.division)

        notes = list(
            score_notes.about_models({each.name: (each.holdout.verdict, each.scores.verdict) for each in ranking})
        )
        notes += search_notes.about_cells([cell for each in ranking for cells in each.folds.rankings for cell in cells])
        if ranking:
            notes += run.about_score(ranking[0].folds, ranking[0].evidence, [each.folds for each in ranking])
            if ranking[0].scores.score is None:
                ending = ending._replace(failure="no model has a score.")
        run = run.ended(ending, notes, f"{len(ranking):,} of {counted(len(chosen), 'model')}")
        return CompareResult(run, request.holdout, request.tuning, ranking)


def _holdout(main: Division, share: float) -> list[Division]:
    """The hold-out beside the main folds, unless its class counts would leak."""
    resampling = main.resampling._replace(holdout=share, repeats=1, loo=False)
    main.splitter.partitions(resampling)  # a hold-out that cannot be made at all is still refused
    with suppress(UsageError):
        return [main._replace(resampling=resampling, scope=Scope(is_holdout=True)).made()]
    return []


def _as_seen_by(name: str, procedure: Procedure, division: Division) -> Division:
    """The division for one model. A fixed threshold on an SVM's decision values means nothing to another kind."""
    scorer, threshold = division.scorer, division.scorer.threshold
    is_on_decisions = threshold and not threshold.of_probability and threshold.value is not None
    if is_on_decisions and not isinstance(procedure.setting.learner, Svm):
        scorer = scorer._replace(threshold=None, shown=scorer.details)
    return division._replace(scorer=scorer, scope=division.scope._replace(model=name))


def _ranked(models: Sequence[ComparedModel], division: Division) -> list[ComparedModel]:
    """Best first, and each of the others with its p-value against the best."""
    ranking = sorted(models, key=lambda each: division.scorer.metric.loss(each.scores.score))
    test_sizes, train_sizes = np.diff(division.partitions[0].bounds), division.with_outliers[0].train_sizes
    test_share = float(test_sizes.sum() / train_sizes[test_sizes > 0].sum())
    for place, model in enumerate(ranking[1:], 1):
        p_value = corrected_t_test(ranking[0].scores, model.scores, test_share)
        needs_tuning = model.is_untuned and p_value is not None and p_value < SIGNIFICANCE
        ranking[place] = model._replace(p_value=None if needs_tuning else p_value, needs_tuning=needs_tuning)
    return ranking
