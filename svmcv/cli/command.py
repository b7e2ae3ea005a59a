"""How a subcommand is declared, and how click's values become typed records."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import click

from svmcv.cli.habits import refuse_libsvm_order, respell
from svmcv.cli.origin import ARGUMENTS
from svmcv.report.streams import as_shown

Given = Mapping[str, Any]  # click's values by name; None for an option that was not given
Record = TypeVar("Record", bound=NamedTuple)
Function = Callable[..., Any]

NO_SECTION = "Options"  # the title above the options that are in no section
_HELP_ALL = "--help-all"
_NAMES_WIDTH = 21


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


class ListedOption(click.Option):
    """An option that knows where the help lists it."""

    def __init__(self, *names: Any, section: str, rank: int | None, **details: Any) -> None:
        super().__init__(*names, **details)
        self.section = section
        self.rank = rank  # its place in the short help, if it has one


def with_options(first: Sequence[Option], *sections: Section) -> Callable[[Function], Function]:
    """Give a command its options.

    `first` are the dozen that most people need, which --help shows. --help-all shows the `sections`, below those of
    `first` that are in none.
    """
    own = [option for option in first if not any(option in section.options for section in sections)]

    def decorate(function: Function) -> Function:
        for title, options in reversed([Section(NO_SECTION, own), *sections]):
            for option in reversed(options):
                place = {"section": title, "rank": first.index(option) if option in first else None}
                function = click.option(*option.names.split(), cls=ListedOption, **place, **option.details)(function)
        return function

    return decorate


def write_options(
    ctx: click.Context, formatter: click.HelpFormatter, title: str, options: Iterable[click.Option]
) -> None:
    """List options under a title. Their texts start in the same column in every list."""
    rows = filter(None, (option.get_help_record(ctx) for option in options))
    with formatter.section(title):
        formatter.write_dl([(names.ljust(_NAMES_WIDTH), text) for names, text in rows], col_max=_NAMES_WIDTH)


def _show_all_help(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        ctx.meta[_HELP_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()


class Command(click.Command):
    """A subcommand that has a short help and a full one, and knows the habits of LIBSVM's programs."""

    def __init__(self, *arguments: Any, **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.options = [parameter for parameter in self.params if isinstance(parameter, ListedOption)]
        if self.add_help_option:
            click.help_option(_HELP_ALL, callback=_show_all_help, help="Show every option.")(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if ctx.meta.get(_HELP_ALL):
            for title, options in groupby(self.options, lambda option: option.section):
                write_options(ctx, formatter, title, options)
            return
        first = {option.rank: option for option in self.options if option.rank is not None}
        write_options(ctx, formatter, NO_SECTION, [first[rank] for rank in sorted(first)])
        formatter.write_paragraph()
        formatter.write_text(f"For all {len(self.options)} options, use {_HELP_ALL}.")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = respell(args, self._option_names())
        ctx.meta[ARGUMENTS] = tuple(args)
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            refuse_libsvm_order(str(self.name), self.files(args) or [])
            raise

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
