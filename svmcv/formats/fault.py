"""A fault: what is wrong on one line of a file."""

from typing import NamedTuple

_LONGEST_TOKEN = 40


class Fault(NamedTuple):
    line: int
    token: str
    problem: str

    def __str__(self) -> str:
        return f"line {self.line}: '{self.token}': {self.problem}"


def fault(line: int, token: str, problem: str) -> Fault:
    return Fault(line, token if len(token) <= _LONGEST_TOKEN else token[:_LONGEST_TOKEN] + "...", problem)
