"""The name under which a journal files the cells of one search."""

from typing import NamedTuple


class Scope(NamedTuple):
    """Which of a run's searches a cell belongs to."""

    model: str | None = None  # in compare
    is_holdout: bool = False  # compare's, beside its folds
    shuffle: int | None = None  # from 1
    by_group: bool = False  # how it was shuffled
    outer_fold: tuple[int, int] | None = None  # the repeat and the fold, from 1
    rebalanced: tuple[bool, ...] = ()  # whether the splits are, from the outer ones to the inner

    @property
    def key(self) -> str:
        """Its spelling in a journal. This is a stored format, and is never shown."""
        parts = [
            self.model,
            self.is_holdout and "hold-out",
            self.shuffle and f"{'group-' if self.by_group else ''}shuffle {self.shuffle}",
            self.outer_fold and "{}.{}".format(*self.outer_fold),
            *("rebalanced" if each else "whole" for each in self.rebalanced if any(self.rebalanced)),
        ]
        return " ".join(part for part in parts if isinstance(part, str))
