"""A fault: what is wrong on one line of a file."""

from typing import NamedTuple

from svmcv.errors import TableError
from svmcv.words import counted, listed, shortened

_SHOWN_GROUPS, _NAMED_GROUPS = 20, 200


class Fault(NamedTuple):
    line: int
    token: str
    problem: str
    column: str | None = None  # of a table
    remedy: tuple[str, str] | None = None  # an option and its value, with which the run would get past this fault

    def __str__(self) -> str:
        return f"line {self.line}: '{self.token}': {self.problem}"


def fault(line: int, token: str, problem: str) -> Fault:
    return Fault(line, shortened(token), problem)


class FaultGroups:
    """A table's faults by column. Those of whole rows, which have no column, are one group."""

    def __init__(self) -> None:
        self._firsts: dict[str | None, Fault] = {}
        self._counts: dict[str | None, int] = {}

    def add(self, found: Fault) -> None:
        if found.line < self._firsts.setdefault(found.column, found).line:
            self._firsts[found.column] = found
        self._counts[found.column] = self._counts.get(found.column, 0) + 1

    def lines(self) -> list[str]:
        """Describe each group by its first fault and a count. Of very many columns, the rest are only named."""
        firsts = sorted(self._firsts.values(), key=lambda first: first.line)
        lines = [f"{first}{self._about_others(first)}" for first in firsts[:_SHOWN_GROUPS]]
        if rest := [first.column or "whole rows" for first in firsts[_SHOWN_GROUPS:]]:
            lines.append(f"There are more faults in {listed(rest, _NAMED_GROUPS)}.")
        return lines

    def _about_others(self, first: Fault) -> str:
        if not (others := self._counts[first.column] - 1):
            return ""
        return f" {'The column has' if first.column else 'The rows have'} {counted(others, 'more fault')}."

    def remedy(self) -> list[str]:
        """The options that get past all faults. There are none if the file must be mended."""
        values: dict[str, dict[str, None]] = {}
        for first in self._firsts.values():
            if first.remedy is None:
                return []
            values.setdefault(first.remedy[0], {})[first.remedy[1]] = None
        return [
            word
            for option, names in values.items()
            for value in (names if any("," in name for name in names) else [",".join(names)])
            for word in (option, value)
        ]

    def refuse(self, name: str) -> None:
        """Raise one error for all faults, if there are any."""
        if len(lines := self.lines()) == 1:
            raise TableError(f"{name}, {lines[0]}", [], self.remedy())
        if lines:
            raise TableError(f"{name} has {counted(sum(self._counts.values()), 'fault')}:", lines, self.remedy())
