"""The command line as a model remembers it."""

import click

from svmcv.words import command_text

ARGUMENTS = "svmcv.arguments"  # the key under which a command leaves its words in click's context
# They say where the results go and where the work runs, which changes nothing in a model.
_LEFT_OUT = {"--output", "--refit", "--report", "--format", "--quiet", "--force", "--jobs", "--scheduler"}


def remembered_command() -> str:
    context = click.get_current_context()
    values, _, parameters = context.command.make_parser(context).parse_args(list(context.meta[ARGUMENTS]))
    files, options = list[str](), list[str]()
    for parameter in dict.fromkeys(parameters):
        given = values[str(parameter.name)]
        if not isinstance(parameter, click.Option):
            files.append(f"./{given}" if given.startswith("-") and given != "-" else given)
        elif _LEFT_OUT.isdisjoint(parameter.opts):
            name = parameter.opts[0]
            options += [name] if parameter.is_flag else [word for value in given for word in (name, value)]
    return command_text(["svmcv", str(context.command.name), *files, *options])
