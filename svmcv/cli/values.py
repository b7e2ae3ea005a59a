"""The kinds of value that options take. Each refuses what svm-train would silently misread."""

import math
import re
import sys
from collections.abc import Callable, Collection
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import click

from svmcv.errors import UsageError
from svmcv.recipe.scale import ScaleToRange
from svmcv.scoring.scorer import TUNE
from svmcv.search.space import AxisRange
from svmcv.settings import Numbered
from svmcv.words import dash_problem

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Parsed(click.ParamType):  # type: ignore[type-arg]  # generic only in the newest click
    """`parse` raises ValueError for text that is not what `expected` describes."""

    def __init__(self, name: str, expected: str, parse: Callable[[str], object], words: tuple[str, ...] = ()) -> None:
        self.name = name
        self._expected = expected
        self._parse = parse
        self._words = words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse((str(value).strip() or str(value)).replace("−", "-"))
        except UsageError as error:
            self.fail(str(error), param, ctx)
        except (ValueError, ArithmeticError, LookupError):
            if problem := dash_problem(str(value)):
                self.fail(f"'{value}': {problem}", param, ctx)
            self.fail(f"'{value}' is not {self._expected}.", param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return [CompletionItem(word) for word in self._words if word.startswith(incomplete)]


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _number(text: str) -> float:
    base, caret, exponent = text.replace("**", "^").partition("^")
    value = float(base)
    if caret:
        value = math.copysign(abs(value) ** float(exponent), value)
    _require(math.isfinite(value))
    return value


def number(expected: str, accepts: Callable[[float], bool]) -> Parsed:
    def parse(text: str) -> float:
        _require(accepts(value := _number(text)))
        return value

    return Parsed("number", expected, parse)


def whole(lowest: int, highest: int = 2**31 - 1) -> Parsed:
    def parse(text: str) -> int:
        _require(lowest <= (value := int(text)) <= highest)
        return value

    return Parsed("n", f"a whole number from {lowest} to {highest:,}", parse)


def numbered(kind: type[Numbered], **aliases: Numbered) -> Parsed:
    known = {text: member for member in kind for text in (str(member.value), member.word)} | aliases
    expected = "one of " + ", ".join(f"{member.value} ({member.word})" for member in kind)
    words = tuple(member.word for member in kind)
    return Parsed("name", expected, lambda text: known[text.lower().replace("_", "-")], words)


def one_of(*choices: StrEnum) -> Parsed:
    known = {choice.value: choice for choice in choices}
    return Parsed("name", f"one of {', '.join(known)}", lambda text: known[text.lower()], tuple(known))


def _delimiter(text: str) -> str:
    sign = {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)
    if len(sign) != 1 or not sign.isascii() or sign in '"\r\n':
        raise ValueError
    return sign


def _encoding(name: str) -> str:
    "a".encode(name)  # it fails for an unknown name, and for a codec such as hex
    return name


def steps(example: str, default_step: float, accepts: Callable[[float], bool]) -> Parsed:
    def parse(text: str) -> AxisRange | str:
        if text.lower() == NULL:
            return NULL
        numbers = [_number(part) for part in text.split(",")]
        begin, end, step = {1: [*numbers, *numbers, 1], 2: [*numbers, default_step], 3: numbers}[len(numbers)]
        _require(accepts(begin) and accepts(end) and (step != 0 or begin == end))
        if len(numbers) == 3 and 0 < abs(end - begin) < abs(step) * (1 - 1e-9):
            is_even = end - begin == step - end
            suggestion = f"such as {begin:g},{step:g},{abs(end - begin):g}" if is_even else example
            raise UsageError(
                f"'{text}' is read as begin,end,step, and a step of {step:g} would search only {begin:g}. A list of "
                f"values is not taken; write a range, {suggestion}."
            )
        return AxisRange(begin, end, step or 1)

    return Parsed("range", f"begin,end,step {example}, one value, or null", parse, (NULL,))


def _scale(text: str) -> ScaleToRange:
    lower, upper = map(_number, text.split(","))
    _require(0 < upper - lower < math.inf)
    return ScaleToRange(lower, upper)


def _weight(text: str) -> tuple[tuple[str, float]]:
    name, _, factor = text.rpartition("=")
    _require(bool(name) and _number(factor) > 0)
    return ((name, _number(factor)),)


def names(choices: Collection[str]) -> Parsed:
    """One or more of the choices, with commas between them."""

    def parse(text: str) -> tuple[str, ...]:
        chosen = tuple(name.strip().lower().replace("_", "-") for name in text.split(","))
        _require(all(name in choices for name in chosen))
        return chosen

    return Parsed("name", f"one of {', '.join(choices)}", parse, tuple(choices))


def _share(text: str) -> float:
    percent = text.endswith("%")
    value = _number(text.removesuffix("%")) / (100 if percent else 1)
    _require(0 < value < 1 or (value >= 1 and text.isdigit()))
    return value


def _duration(text: str) -> float:
    [(amount, unit)] = re.findall(r"^([\d.]+) *(s|sec|m|min|h|)$", text.lower())
    seconds = float(amount) * {"": 1, "s": 1, "m": 60, "h": 3600}[unit[:1]]
    _require(0 < seconds < 1e8)
    return seconds


def _size(text: str) -> int:
    [(amount, unit)] = re.findall(r"^([\d.e+]+) *([kmgt]?)i?b?$", text.lower())
    size = int(float(amount) * 1024 ** " kmgt".index(unit or " "))
    # A bare 2000 could mean bytes or, as for -m, megabytes.
    _require(size >= (1 if text[-1].isalpha() else 10**6))
    return size


NULL = "null"
ANY_NUMBER = number("a number", lambda _: True)
POSITIVE = number("a number above 0, such as 0.5, 2^-3 or 2**-3", lambda value: value > 0)
SWITCH = Parsed("0|1", "0 or 1", {"0": False, "1": True}.__getitem__, ("0", "1"))
SCALE = Parsed("low,high", "lower,upper with lower below upper, such as 0,1", _scale)
WEIGHT = Parsed("label=w", "a label and a weight above 0, as in -w1 10", _weight)
THRESHOLD = Parsed("x|tune", "a number or tune", lambda text: TUNE if text.lower() == TUNE else _number(text), (TUNE,))
SHARE = Parsed("share", "a share between 0 and 1, such as 0.25, or a number of rows", _share)
DURATION = Parsed("time", "a time such as 90s, 10m or 2h", _duration)
SIZE = Parsed("size", "a size with a unit, such as 500MB or 2GB", _size)
TOP = Parsed(
    "n|all", "a count or all", lambda text: sys.maxsize if text == "all" else whole(1).convert(text, None, None)
)
DELIMITER = Parsed("character", "one ASCII character other than a quote, or tab or space", _delimiter)
ENCODING = Parsed("name", "the name of a text encoding, such as cp1250 or shift-jis", _encoding)
TEXT = Parsed("text", "text", lambda text: (text,))
FILE = click.Path(readable=False, allow_dash=True)
