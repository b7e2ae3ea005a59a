"""Remarks on a score, and on how the work went."""

import math
from collections.abc import Iterator, Mapping, Sequence

from svmcv.engine.evaluate import Engine, LongRun
from svmcv.learners.learner import Status, Verdict
from svmcv.learners.libsvm.svm import SYMBOLS, Svm
from svmcv.notes.note import Code, Note
from svmcv.scoring.baseline import Baseline
from svmcv.scoring.copies import Copies
from svmcv.scoring.metrics import ACCURACY, METRICS, Metric
from svmcv.scoring.significance import Permutations
from svmcv.scoring.tally import Tally
from svmcv.settings import Kernel, SvmType

_SHOWN_DEATHS = 3
_USUAL_SAMPLE = 4000


def against_baseline(
    score: float | None, trivial: Baseline, metric: Metric, svm: Svm, *, scaled: bool
) -> Iterator[Note]:
    if score is None or metric.has_trivial_best or metric.loss(score) < metric.loss(trivial.score):
        return
    remedy = "other values of " + " or ".join(symbol for field, symbol in SYMBOLS.items() if svm.uses(field))
    if not scaled and svm.kernel is not Kernel.PRECOMPUTED:
        remedy = f"--scale, or {remedy}"
    if metric is ACCURACY and svm.svm_type is SvmType.C_SVC and not svm.balanced:
        remedy += "; for skewed classes, --balanced with --metric balanced-accuracy"
    yield Note(Code.BASELINE, f"The score is no better than the baseline, {trivial.how}. Try {remedy}.")


def below_chance(tally: Tally) -> Iterator[Note]:
    """Explain a score below chance: the class counts tell the test labels, and mislead a plain learner."""
    if (recall := METRICS["balanced-accuracy"].score(tally)) is None:
        return
    chance = 1 / sum(counts.actual > 0 for counts in tally.classes().values())
    if recall < chance - 2 * math.sqrt(chance * (1 - chance) / tally.rows):
        yield Note(
            Code.BELOW_CHANCE,
            "The score is far below chance, because each training set is short of the very class that is tested. "
            "Add --rebalance.",
        )


def flattering_copies(copies: Copies | None) -> Iterator[Note]:
    if copies and copies.flatters:
        yield Note(
            Code.COPIES,
            f"{copies.rows:,} of the {copies.tested:,} tested rows have a copy among their training rows, which "
            "flatters the score. Unless new rows will be copies as often, add --groups copies.",
        )


def failed_shuffles(permutations: Permutations | None) -> Iterator[Note]:
    if permutations and (lost := len(permutations.scores) - permutations.counted):
        yield Note(
            Code.FAILED,
            f"{lost:,} of {len(permutations.scores):,} shuffles have no score, as when ν is infeasible for them. The "
            f"p-value rests on the other {permutations.counted:,}.",
        )


def test_overlap(copied: int, tested: int) -> Note:
    return Note(
        Code.TEST_OVERLAP,
        f"{copied:,} of the {tested:,} test rows are also training rows, so the test score says little about new "
        "rows. Set some aside with `svmcv split --groups copies`.",
    )


def iteration_limit(where: str) -> Note:
    return Note(
        Code.ITERATION_LIMIT,
        f"LIBSVM stopped at its iteration limit {where}, short of the optimum. Try --scale or a smaller C.",
    )


def about_models(verdicts: Mapping[str, Sequence[Verdict]]) -> Iterator[Note]:
    """`verdicts` are those of each compared model, by its name."""
    for status, code in ((Status.FAILED, Code.FAILED), (Status.TIMEOUT, Code.TIMEOUT)):
        reasons = {name: each.reason for name, own in verdicts.items() for each in own if each.status is status}
        if reasons:
            yield Note(code, " ".join(f"{name} lacks a score: {reason}." for name, reason in reasons.items()))
    if capped := [name for name, own in verdicts.items() if any(each.capped for each in own)]:
        yield iteration_limit(f"for {', '.join(capped)}")


def threshold_only_for_svms(others: Sequence[str]) -> Note:
    return Note(
        Code.IGNORED_OPTION,
        f"This --threshold is an SVM's decision value, so it does not reach {', '.join(others)}. To treat all models "
        "alike, use --threshold tune, or a probability with -b 1.",
    )


def missing_extra(hint: str) -> Note:
    return Note(Code.MISSING_EXTRA, f"Only the SVMs are compared. For the rest, add the compare extra: {hint}.")


def _about_workers(deaths: Sequence[tuple[str, str]], refused: Sequence[str]) -> Iterator[Note]:
    if deaths:
        cases = list(dict.fromkeys(f"At the cell {learner}, {reason}." for learner, reason in deaths))
        if len(cases) > _SHOWN_DEATHS:
            cases[_SHOWN_DEATHS:] = [f"And {len(cases) - _SHOWN_DEATHS:,} more."]
        yield Note(Code.WORKER_DIED, f"{' '.join(cases)} Such a cell is tried up to three times.")
    if refused:
        yield Note(Code.WORKER_REFUSED, f"These Dask workers were not used: {'; '.join(refused)}.")


def long_run(run: LongRun) -> Note:
    fast = "--fast solves the same SVM several times sooner, though a borderline row can flip."
    if run.memory is None:
        return Note(Code.LONG_RUN, f"LIBSVM will take a while over this. {fast}")
    needed = f"{math.ceil(run.memory / 2**30 * 10) / 10:g}G"
    other = fast if run.can_go_fast else f"In a search, --sample {min(_USUAL_SAMPLE, run.rows // 2)} is quicker."
    return Note(
        Code.NO_MATRIX,
        f"The kernel matrix of {run.rows:,} rows does not fit the memory limit, so this will be several times "
        f"slower. --memory {needed} would do. {other}",
    )


def compiling() -> Note:
    return Note(Code.COMPILING, "svmcv is compiling its fast solver. That takes a few seconds, and only this once.")


def about_engine(engine: Engine) -> Iterator[Note]:
    yield from _about_workers(engine.runner.deaths, engine.runner.refused_workers)


def interrupted(finished: str) -> Note:
    return Note(Code.INTERRUPTED, f"Interrupted after {finished}. The result is incomplete.")
