"""Ratios, and a Markdown table that prints each row as it arrives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from .process import Run


@dataclass(frozen=True)
class Ratio:
    value: float
    lower_bound: bool = False

    def __str__(self) -> str:
        return f"{'≥ ' if self.lower_bound else ''}{self.value:.2f}×"


@dataclass(frozen=True)
class Check:
    same: bool

    def __str__(self) -> str:
        return "same" if self.same else "DIFFERENT"


def speedup(ours: Run, *peers: Run) -> Ratio | None:
    """How many times faster than the fastest peer. A failed run has no time, so it neither wins nor loses."""
    timed = [run for run in peers if run.timed]
    if not ours.done or not timed:
        return None
    fastest = min(timed, key=lambda run: (run.seconds, not run.done))
    return Ratio(fastest.seconds / ours.seconds, not fastest.done)


def mean(ratios: Sequence[Ratio | None]) -> Ratio | None:
    known = [ratio for ratio in ratios if ratio]
    if len(known) < len(ratios):
        return None
    return Ratio(geometric_mean(ratio.value for ratio in known), any(ratio.lower_bound for ratio in known))


@dataclass
class Table:
    partial: bool  # some of the job's sets are left out
    rows: list[dict[str, object]] = field(default_factory=list)
    targets: dict[str, str] = field(default_factory=dict)
    geometric_mean: Ratio | None = None
    faulty: bool = False

    def add(self, label: str, cells: Mapping[str, object]) -> None:
        row = {"set": label, **cells}
        widths = [26, *(max(len(column), 9) for column in cells)]
        rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
        lines = [] if self.rows else [list(row), rule]
        for first, *rest in [*lines, [_text(cell) for cell in row.values()]]:
            texts = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
            print(f"| {' | '.join(texts)} |", flush=True)
        self.rows.append(row)
        self.faulty |= any(cell in (Run("failed"), Check(False)) for cell in cells.values())

    def versus(self, label: str, ours: Run, peers: Mapping[str, Run], **more: object) -> Ratio | None:
        """Add a row of times and their ratio."""
        ratio = speedup(ours, *peers.values())
        named = {key.replace("_", " "): cell for key, cell in more.items()}
        self.add(label, {"svmcv": ours, **peers, "ratio": ratio, **named})
        return ratio

    @property
    def ratios(self) -> list[Ratio | None]:
        return [cell if isinstance(cell := row["ratio"], Ratio) else None for row in self.rows]

    def summarise(self, mean_target: float | None = None, each_target: float | None = None) -> None:
        """Close a table of ratios with their geometric mean and their targets."""
        self.geometric_mean = mean(self.ratios)
        if len(self.rows) > 1 and "usual" in self.rows[0]:
            print(f"\nGeometric mean without the hand-tuned peer: {_text(mean([row['usual'] for row in self.rows]))}")
        if len(self.rows) > 1:
            print(f"\nGeometric mean: {_text(self.geometric_mean)}")
        if mean_target:
            self.at_least(mean_target, "geometric mean", [self.geometric_mean])
        if each_target:
            self.at_least(each_target, "every row", self.ratios)

    def at_least(self, target: float, what: str, ratios: Iterable[Ratio | None]) -> None:
        def reaches(ratio: Ratio | None) -> bool | None:
            if ratio is None or (ratio.lower_bound and ratio.value < target):
                return None
            return ratio.value >= target

        self.target(f"{what} at least {target:g}×", map(reaches, ratios))

    def target(self, text: str, outcomes: Iterable[bool | None]) -> None:
        """Judge a target from its outcome on each row, None being unknown."""
        seen = set(outcomes)
        verdict = "MISSED" if False in seen else "met" if seen == {True} else "not judged"
        if self.faulty:
            verdict = "not judged, as a command failed or answers differ"
        self.targets[text] = verdict + (" (some sets only)" if self.partial else "")
        print(f"\nTarget, {text}: {self.targets[text]}", flush=True)


def _text(cell: object) -> str:
    return "-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)
