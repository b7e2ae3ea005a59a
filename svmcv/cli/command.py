"""A subcommand that knows svm-train's odd spellings, and lists its options under headings."""

import re
from collections.abc import Callable
from typing import Any

import click

Options = dict[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Option(click.Option):
    def __init__(self, *names: Any, section: str = "Options", **details: Any) -> None:
        super().__init__(*names, **details)
        self.section = section


def option(*names: str, **details: Any) -> Decorator:
    return click.option(*names, cls=Option, **details)


def section(title: str, *options: tuple[str, dict[str, Any]]) -> Decorator:
    """Options, each given by its names with spaces between them, that commands take together."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for names, details in reversed(options):
            function = option(*names.split(), section=title, **details)(function)
        return function

    return decorate


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for parameter in self.params for name in parameter.opts}
        return super().parse_args(ctx, _respell(args) if "--weight" in names else args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)


def _respell(words: list[str]) -> list[str]:
    """`-w1 10` becomes `--weight 1=10`, and `-h 0` becomes `--shrinking 0`; a bare -h stays help."""
    spelled, rest = list[str](), words[::-1]
    while rest and rest[-1] != "--":
        word = rest.pop()
        if spelled[-1:] == ["--model"]:
            spelled.append(word)
        elif re.fullmatch(r"-w[-+]?[\d.]+", word):
            spelled += ["--weight", f"{word[2:]}={rest.pop() if rest else ''}"]
        elif word == "-h" and rest and rest[-1].isdigit():
            spelled.append("--shrinking")
        else:
            spelled.append(word)
    return spelled + rest[::-1]
