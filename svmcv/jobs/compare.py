"""`compare`: several models on the same splits, and whether they really differ."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple

import numpy as np

from svmcv.engine.evaluate import Batch
from svmcv.errors import UsageError
from svmcv.jobs.division import Division, divide, division_notes, find_copies, make_splitter
from svmcv.jobs.entrants import Entrant, Tuning, about_entrants, procedures_of, with_scaled_target
from svmcv.jobs.evidence import Evidence, gather_evidence, rescoring
from svmcv.jobs.observer import Observer
from svmcv.jobs.procedure import Context, OuterFold, Procedure, assess_outer_folds, outer_folds
from svmcv.jobs.requests import Experiment
from svmcv.jobs.run import Ending, Run, Unsolved, about_score, describe_run
from svmcv.jobs.searching import open_journal, vet_search
from svmcv.jobs.setup import Setup, set_up
from svmcv.learners.learner import failure
from svmcv.learners.libsvm.svm import Svm
from svmcv.notes import scores as score_notes
from svmcv.notes import search as search_notes
from svmcv.scoring.assessment import Assessment, Scores, assess, assess_outcome
from svmcv.scoring.copies import Copies, score_without_copies
from svmcv.scoring.significance import corrected_t_test
from svmcv.search.journal import Journal
from svmcv.search.search import Cell
from svmcv.splits.splitter import Splitter
from svmcv.words import counted


class CompareRequest(NamedTuple):
    experiment: Experiment
    entrants: Sequence[Entrant] = ()  # by default, all that apply
    holdout: float = 0.25
    tuning: Tuning | None = None


class Contender(NamedTuple):
    name: str
    procedure: Procedure
    holdout: Scores
    assessment: Assessment
    copies: Copies
    evidence: Evidence
    rankings: Sequence[Sequence[Cell]]  # of each fold's search, if it was tuned
    p_value: float | None = None  # against the best

    @property
    def scores(self) -> Scores:
        return self.assessment.scores()


class CompareResult(NamedTuple):
    run: Run
    holdout: float
    tuning: Tuning | None
    ranking: Sequence[Contender]


class _Scored(NamedTuple):
    """One model on one division."""

    assessment: Assessment
    folds: Sequence[OuterFold] = ()


def compare_models(request: CompareRequest, observer: Observer) -> CompareResult:
    setup = with_scaled_target(set_up(request.experiment))
    splitter = make_splitter(setup)
    scoring = setup.experiment.scoring
    procedures = procedures_of(request.entrants, setup, request.tuning)
    divisions = _divisions(request, setup, splitter, list(procedures.values()))
    main = divisions[0]
    spaces = [each.space._replace(ignored=()) for each in procedures.values() if each.space]
    early = [
        *about_entrants(request.entrants, setup, list(procedures.values())),
        *division_notes(setup, splitter, main),
    ]
    notes = list(observer.announce([*(vet_search(setup, spaces[0]) if spaces else ()), *early]))
    repeats = [*divisions, *[main] * scoring.permutations]
    observer.progress.total = sum(each.trials(division) for each in procedures.values() for division in repeats)
    scored = dict[tuple[str, int], _Scored]()
    evidence = dict[str, Evidence]()
    interrupted = False
    with _journal(request, setup, splitter, main, procedures) as journal, setup.engine(observer) as engine:
        context = Context(setup.data, splitter, setup.experiment.resampling, engine, observer.progress, journal)
        try:
            scored.update(_score_all(context, procedures, divisions))
            for name, procedure in procedures.items():
                own = scored[name, 0].assessment
                division = _as_seen_by(procedure, main)
                evidence[name] = gather_evidence(context.within(name), division, own, scoring, rescoring(procedure))
        except KeyboardInterrupt:
            interrupted = True
    masks = find_copies(setup, main)
    finished = [
        Contender(
            name,
            procedure,
            scored[name, 1].assessment.scores() if (name, 1) in scored else Scores(),
            own_folds.assessment,
            score_without_copies(own_folds.assessment, masks),
            evidence.get(name, Evidence()),
            [fold.ranking for fold in own_folds.folds if procedure.space],
        )
        for name, procedure in procedures.items()
        if (own_folds := scored.get((name, 0))) and (name, len(divisions) - 1) in scored
    ]
    ranking = _ranked(finished, int(np.count_nonzero(np.diff(main.partitions[0].bounds))))

    notes += score_notes.about_models({each.name: (each.holdout.verdict, each.scores.verdict) for each in ranking})
    notes += search_notes.about_cells([cell for each in ranking for cells in each.rankings for cell in cells])
    ending = Ending(f"{len(ranking):,} of {counted(len(procedures), 'model')}" if interrupted else None)
    if ranking:
        notes += about_score(setup, main, ranking[0].scores.score, [each.assessment.pooled for each in ranking])
        notes += score_notes.flattering_copies(ranking[0].copies)
        ending = ending._replace(failure="no model has a score." if ranking[0].scores.score is None else None)
    return CompareResult(describe_run(setup, main, engine, notes, ending), request.holdout, request.tuning, ranking)


def _divisions(
    request: CompareRequest, setup: Setup, splitter: Splitter, procedures: Sequence[Procedure]
) -> list[Division]:
    """The folds, and then the hold-out, unless its class counts would leak."""
    resampling = setup.experiment.resampling
    learners = [procedure.setting.learner for procedure in procedures]
    divisions = [divide(setup.data, splitter, resampling, setup.scorer, learners, one_setting=not request.tuning)]
    single = resampling._replace(holdout=request.holdout, repeats=1, loo=False)
    splitter.partitions(single)  # a hold-out that cannot be made at all is still refused
    with suppress(UsageError):
        divisions.append(divide(setup.data, splitter, single, setup.scorer, learners))
    return divisions


def _journal(
    request: CompareRequest, setup: Setup, splitter: Splitter, main: Division, procedures: Mapping[str, Procedure]
) -> AbstractContextManager[Journal | None]:
    """Each cell is filed under its model's name, which with the shared options says all about the model."""
    space = next((procedure.space for procedure in procedures.values() if procedure.space), None)
    if request.tuning is None or space is None:
        return nullcontext()
    search, inner = request.tuning
    more = {"command": "compare", "sample": search.sample, "compare_holdout": request.holdout}
    return open_journal(search.resume, setup, splitter, main, space._replace(axes=()), inner, more)


def _as_seen_by(procedure: Procedure, division: Division) -> Division:
    """A fixed threshold on an SVM's decision values means nothing to another kind of model."""
    threshold = division.scorer.threshold
    if (
        isinstance(procedure.setting.learner, Svm)
        or not threshold
        or threshold.of_probability
        or threshold.value is None
    ):
        return division
    return division._replace(scorer=division.scorer._replace(threshold=None))


def _score_all(
    context: Context, procedures: Mapping[str, Procedure], divisions: Sequence[Division]
) -> Iterator[tuple[tuple[str, int], _Scored]]:
    """By each model's name and its division's number. Those that choose nothing run as one batch."""
    scorer = divisions[0].scorer
    places = [(name, number) for name in procedures for number in reversed(range(len(divisions)))]
    plain = [(name, number) for name, number in places if not procedures[name].chooses(scorer)]
    trials = [context.trial(procedures[name].setting, divisions[number].partitions) for name, number in plain]
    for place, outcome in context.engine.evaluate(Batch(trials, scorer.details)):
        name, number = plain[place]
        own = _as_seen_by(procedures[name], divisions[number]).scorer
        yield (name, number), _Scored(assess_outcome(outcome, context.data, own))
    for name, number in places:
        if (name, number) not in plain:
            division = divisions[number]
            stage = f"{name} hold-out" if number else name
            try:
                folds = list(outer_folds(context.within(stage), procedures[name], division))
                yield (name, number), _Scored(assess_outer_folds(folds, division), folds)
            except Unsolved as error:
                yield (name, number), _Scored(assess([], division.scorer, failure(str(error).rstrip(".")).verdict))


def _ranked(contenders: Sequence[Contender], folds: int) -> list[Contender]:
    """Best first, and each of the others with its p-value against the best."""
    ranking = sorted(contenders, key=lambda each: each.assessment.scorer.metric.loss(each.scores.score))
    test_share = 1 / max(folds - 1, 1)
    return ranking[:1] + [
        each._replace(p_value=corrected_t_test(ranking[0].scores.folds, each.scores.folds, test_share))
        for each in ranking[1:]
    ]
