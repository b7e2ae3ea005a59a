"""The habits that people bring from LIBSVM's programs: each is taken as it is, or answered with its translation."""

import os
import re
from collections.abc import Collection, Sequence

from svmcv.errors import UsageError
from svmcv.words import command_text, dash_problem

_GRID_PY = {
    "-out": "For the lines of grid.py's output file, add --format libsvm and redirect them: > FILE.",
    "-gnuplot": "svmcv needs no gnuplot. Draw the grid with --plot FILE.png.",
    "-png": "Draw the grid with --plot FILE.png.",
    "-svmtrain": "svmcv calls the LIBSVM library itself, so leave this out.",
    "-resume": "svmcv keeps a journal of its own. Give --resume FILE from the first run on.",
}
_TURNED_OFF = (["-out", "null"], ["-gnuplot", "null"])


def respell(words: Sequence[str], options: Collection[str]) -> list[str]:
    """The words of a command line, in the spelling that a command with these `options` knows.

    `-w1 10` becomes `--weight 1=10`, and `-h 0` becomes `--shrinking 0`; a bare -h stays help.
    """
    spelled, rest = list[str](), list(words)
    while rest and rest[0] != "--":
        word = rest.pop(0)
        if spelled[-1:] == ["--model"]:
            spelled.append(word)
        elif (problem := dash_problem(word[:2])) and re.match(r"\W+[a-z]", word) and not os.path.exists(word):
            raise UsageError(f"'{word}': {problem}")
        elif "--log2c" in options and word in _GRID_PY:
            if [word, *rest[:1]] not in _TURNED_OFF:
                raise UsageError(f"{word} is an option of grid.py. {_GRID_PY[word]}")
            del rest[0]
        elif "--weight" in options and re.fullmatch(r"-w[-+]?[\d.]+", word):
            spelled += ["--weight", f"{word[2:]}={rest.pop(0) if rest else ''}"]
        elif "--weight" in options and word == "-h" and rest and rest[0].isdigit():
            spelled.append("--shrinking")
        else:
            spelled.append(word)
    return spelled + rest


def refuse_file_as_command(words: Sequence[str], commands: Collection[str]) -> None:
    """svm-train and grid.py take a file and no command. Say which command to put before it."""
    path, *rest = words
    if path in commands or not os.path.isfile(path):
        return
    if rest and rest[0] in commands:
        raise UsageError(f"the command comes before the file: {command_text(['svmcv', rest[0], path, *rest[1:]])}")
    raise UsageError(f"a command comes before the file. Try: {command_text(['svmcv', 'fit', *words])}")


def refuse_libsvm_order(command: str, files: Sequence[str]) -> None:
    """svm-predict and svm-train name their output as one more file. Say how svmcv spells that."""
    quoted = [command_text([file]) for file in files]
    if command == "predict" and len(files) == 3:
        data, model, output = quoted
        raise UsageError(
            "this is svm-predict's order of files. Here the model comes first, and the predictions go to standard "
            f"output: svmcv predict {model} {data} > {output}"
        )
    if command == "train" and len(files) == 2:
        raise UsageError(f"name the model with -o: svmcv train {quoted[0]} -o {quoted[1]}")
