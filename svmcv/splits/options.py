"""The options that choose the splits. Each is declared here alone: the command line and journals follow from it."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Literal, NamedTuple

from svmcv.errors import UsageError
from svmcv.words import number_text

_SAME_SPLITS = "every repeat would have the same splits"
_BOTH_CHOOSE = "each chooses the splits"


class SplitFlag(NamedTuple):
    flags: str  # with spaces between them; messages use the first
    help: str
    takes: range | Literal["share", "source"] | None = None  # None for a flag, which turns the default round
    excludes: Mapping[str, str] = {}  # other options by their fields, each with the reason
    needs: str | None = None

    @property
    def flag(self) -> str:
        return self.flags.split()[0]


class SplitOptions(NamedTuple):
    """How rows are divided into training and test rows."""

    folds: Annotated[
        int,
        SplitFlag(
            "-k -v --folds",
            "The number of folds (default 5).",
            range(2, 2**31),
            {"loo": _BOTH_CHOOSE, "holdout": _BOTH_CHOOSE},
        ),
    ] = 5
    loo: Annotated[
        bool,
        SplitFlag(
            "--loo",
            "Leave one row, or one group, out at a time.",
            excludes={"holdout": _BOTH_CHOOSE, "repeats": _SAME_SPLITS},
        ),
    ] = False
    holdout: Annotated[float | None, SplitFlag("--holdout", "Test once, on this share of the rows.", "share")] = None
    repeats: Annotated[int, SplitFlag("--repeats", "Repeat with the following seeds.", range(1, 1001))] = 1
    shuffle: Annotated[
        bool, SplitFlag("--no-shuffle", "Split into consecutive blocks.", excludes={"repeats": _SAME_SPLITS})
    ] = True
    groups: Annotated[
        str | None,
        SplitFlag(
            "--groups", "Keep each group on one side: a column, qid, copies, or a file with a name a line.", "source"
        ),
    ] = None
    seed: Annotated[
        int, SplitFlag("--seed", "The seed (default 1, which gives the folds of svm-train -v).", range(2**31))
    ] = 1
    rebalance: Annotated[
        bool, SplitFlag("--rebalance", "Drop a few rows, so that all training sets have the same class counts.")
    ] = False
    stratify: Annotated[
        bool,
        SplitFlag(
            "--stratify",
            "With --groups, balance the classes across the splits. Without groups, they always are.",
            excludes={"loo": "each group is a fold of its own", "shuffle": "consecutive blocks leave no choice"},
            needs="groups",
        ),
    ] = False
    time: Annotated[
        str | None,
        SplitFlag(
            "--time",
            "Train only on earlier rows: by a column of dates or numbers, or by the file's order (rows).",
            "source",
            {
                "loo": _BOTH_CHOOSE,
                "shuffle": _BOTH_CHOOSE,
                "groups": _BOTH_CHOOSE,
                "repeats": _SAME_SPLITS,
                "rebalance": "the class counts of the past give nothing away",
            },
        ),
    ] = None
    gap: Annotated[
        int,
        SplitFlag(
            "--gap", "With --time, leave out this many rows before each block of test rows.", range(2**31), needs="time"
        ),
    ] = 0

    @property
    def changed(self) -> list[str]:
        """The fields that differ from their defaults."""
        return [field for field, value in self._asdict().items() if value != self._field_defaults[field]]

    def words(self, fields: Collection[str] | None = None) -> Iterator[str]:
        """The command line that asks for these splits, or for only some of their `fields`."""
        for field in self.changed:
            if fields is None or field in fields:
                option, value = SPLIT_OPTIONS[field], getattr(self, field)
                yield option.flag
                if option.takes:
                    yield value if isinstance(value, str) else number_text(value)


SPLIT_OPTIONS: dict[str, SplitFlag] = {
    field: annotation.__metadata__[0] for field, annotation in SplitOptions.__annotations__.items()
}


def refuse_conflicts(given: Collection[str]) -> None:
    """Refuse split options, named by their fields, that make no sense together."""
    for option in (SPLIT_OPTIONS[field] for field in given):
        if option.needs and option.needs not in given:
            raise UsageError(f"{option.flag} applies only to {SPLIT_OPTIONS[option.needs].flag}.")
        for other, reason in option.excludes.items():
            if other in given:
                raise UsageError(f"{option.flag} cannot be combined with {SPLIT_OPTIONS[other].flag}: {reason}.")
