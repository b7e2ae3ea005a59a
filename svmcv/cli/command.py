"""A subcommand that knows svm-train's odd spellings, and lists its options under headings."""

import sys
from collections.abc import Callable
from typing import Any

import click

from svmcv.cli.habits import refuse_libsvm_order, respell
from svmcv.report.streams import as_shown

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
        args = respell(args, self._option_names())
        if not ctx.resilient_parsing:
            refuse_libsvm_order(str(self.name), self.files(args) or [])
        return super().parse_args(ctx, args)

    def files(self, words: list[str]) -> list[str] | None:
        """The words that are neither options nor their values. None if an option is unknown or lacks its value."""
        options = [parameter for parameter in self.params if isinstance(parameter, click.Option)]
        reader = click.Command(self.name, params=[*options], add_help_option=False)
        try:
            return reader.make_parser(click.Context(reader)).parse_args(respell(words, self._option_names()))[1]
        except click.UsageError:
            return None

    def _option_names(self) -> set[str]:
        return {name for parameter in self.params for name in parameter.opts}

    def get_help(self, ctx: click.Context) -> str:
        return as_shown(super().get_help(ctx), sys.stdout)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)
