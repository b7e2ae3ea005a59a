"""How a subcommand is declared, and how click's values become typed records."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import click
from click_option_group import OptionGroup

from svmcv.cli.habits import refuse_libsvm_order, respell
from svmcv.report.streams import as_shown

Given = Mapping[str, Any]  # click's values by name; None for an option that was not given
Record = TypeVar("Record", bound=NamedTuple)
Function = Callable[..., Any]


class Option(NamedTuple):
    names: str  # with spaces between them; a last one without dashes names the field of its record
    details: Mapping[str, Any]

    @property
    def field(self) -> str:
        return str(click.Option(self.names.split()).name)


class Section(NamedTuple):
    title: str
    options: Sequence[Option]

    def plus(self, *options: Option) -> "Section":
        return Section(self.title, [*self.options, *options])


def valued(names: str, kind: object, text: str, metavar: str | None = None, **more: Any) -> Option:
    """An option with one value. Given twice with different values, it is refused, so that neither is dropped."""
    return Option(names, {"type": kind, "help": text, "metavar": metavar, "multiple": True, "callback": _only, **more})


def repeatable(names: str, kind: object, text: str, metavar: str | None = None) -> Option:
    """An option whose values add up. Its type gives a tuple for each time that it is given."""
    return valued(names, kind, text, metavar, callback=lambda _, __, lists: sum(lists, ()) or None)


def flag(names: str, text: str, *, gives: bool = True) -> Option:
    return Option(names, {"is_flag": True, "help": text, "callback": lambda _, __, given: gives if given else None})


def _only(ctx: click.Context, parameter: click.Parameter, values: Sequence[object]) -> object:
    if any(value != values[0] for value in values):
        raise click.BadParameter("it is given twice, with different values. Keep one.", ctx, parameter)
    return values[0] if values else None


def record(kind: type[Record], given: Given, **more: Any) -> Record:
    """The record whose fields are the options of the same names. Those that were not given keep their defaults."""
    values = {field: value for field, value in {**given, **more}.items() if field in kind._fields and value is not None}
    make: Callable[..., Record] = kind
    return make(**values)


def with_options(first: Sequence[Option], *sections: Section) -> Callable[[Function], Function]:
    """`first` are the few that most people need. --help shows them on top, and not again in their sections."""

    def decorate(function: Function) -> Function:
        for title, options in reversed(sections):
            group = OptionGroup(f"\n{title}")
            for names, details in reversed([option for option in options if option not in first]):
                function = group.option(*names.split(), **details)(function)
        for names, details in reversed(first):
            function = click.option(*names.split(), **details)(function)
        return function

    return decorate


class Command(click.Command):
    """A subcommand that knows the habits of LIBSVM's programs."""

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

    def get_help(self, ctx: click.Context) -> str:
        return as_shown("\n".join(line.rstrip() for line in super().get_help(ctx).split("\n")), sys.stdout)

    def _option_names(self) -> set[str]:
        return {name for parameter in self.params for name in parameter.opts}
