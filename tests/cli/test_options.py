"""Every spelling of an option means the same, and what svm-train would misread is refused."""

import re
import sys

import pytest

from svmcv.cli.main import COMMANDS, svmcv
from tests.support import CANCER, IRIS, ROOT, points, refusal, result, run


def test_the_defaults_are_those_of_svm_train():
    expected = {"svm_type": "c-svc", "kernel": "rbf", "degree": 3, "gamma": 1 / 4, "coef0": 0, "c": 1, "nu": 0.5}
    expected |= {"p": 0.1, "tolerance": 0.001, "shrinking": True, "probability": False, "weights": {}}
    found = result("cv", IRIS)
    assert found["settings"].items() >= expected.items()
    assert (len(found["folds"]), found["seed"]) == (5, 1)


@pytest.mark.parametrize(
    ("spellings", "key", "value"),
    [
        ("-c 32|-c32|-c 2^5|-c 2**5|--cost=3.2e1", "c", 32),
        ("-g 0.125|-g 2^-3|-g 2**-3|--gamma 2^−3", "gamma", 0.125),
        ("-r -4|-r -2^2|--coef0=-4", "coef0", -4),
        ("-t 1|-t poly|--kernel POLYNOMIAL", "kernel", "polynomial"),
        ("-s 3|-s epsilon-svr|--svm-type EPSILON_SVR", "svm_type", "epsilon-svr"),
        ("-d 2|--degree 2", "degree", 2),
        ("-n 0.25|--nu 2^-2", "nu", 0.25),
        ("-p 0|--epsilon 0", "p", 0),
        ("-e 0.01|--tolerance 10^-2", "tolerance", 0.01),
        ("-h 0|--shrinking 0", "shrinking", False),
        ("-h 1", "shrinking", True),
        ("-b 1|--probability 1", "probability", True),
        ("-w1 8|-w+1 2^3|-w1 2**3|--weight 1=8", "weights", {"1": 8}),
        ("-w1 2 -w3 0.5|-w3 0.5 --weight 1=2", "weights", {"1": 2, "3": 0.5}),
        ("--scale|--scale-range -1,1", "scale", [-1, 1]),
        ("--scale-range 0,1|--scale --scale-range 0,1", "scale", [0, 1]),
    ],
)
def test_model_options_in_every_spelling(spellings, key, value):
    for spelling in spellings.split("|"):
        assert result("cv", IRIS, *spelling.split())["settings"][key] == value, spelling


@pytest.mark.parametrize("line", ["--holdout 2^-2", "--scale-range -2^1,2^1", "--threshold 2^-1", "-s 1 -n 2^-2"])
def test_a_power_takes_two_stars_in_place_of_the_caret(line):
    assert result("cv", CANCER, *line.replace("^", "**").split()) == result("cv", CANCER, *line.split())


@pytest.mark.parametrize("spelling", ["-k 3", "-v 3", "-v3", "--folds 3"])
def test_the_number_of_folds_in_every_spelling(spelling):
    assert len(result("cv", IRIS, *spelling.split())["folds"]) == 3


@pytest.mark.parametrize("spelling", ["-log2c -1,1,2 -log2g -2", "--log2c=-1,1,2 --log2g=-2", "--log2g -2 -log2c −1,1"])
def test_ranges_in_every_spelling(spelling):
    assert points(result("grid", IRIS, *spelling.split())) == [(-1, -2), (1, -2)]


def test_options_go_in_any_position():
    options = "-w-1", 3, "-h", 0, "-c", 4, "-f", "json"
    expected = run("cv", CANCER, *options).stdout
    for arguments in (["cv", *options, CANCER], [*options, "cv", CANCER], [*options[:4], "cv", CANCER, *options[4:]]):
        assert run(*arguments).stdout == expected


BAD_VALUES = """
    -c 0|-c -1|-c nan|-c inf|-c 2^9999|-c 2^|-c 1,5|-c 0^-1|-g 0|-g 2^-9999|-r nan|-n 0|-n 1.5|-p -1|-e 0|-d -1|-d 2.5
    -t 5|-t gaussian|-s 5|-b 2|-k 1|-k 0|-k 2.5|-k 99999999999|--holdout 0|--holdout 1.5|--holdout 100%|--repeats 0
    --seed -1|--scale-range 1,0|--scale-range 1|--metric best|--format xml|-j 0|-m 0|--memory 2000|--memory lots
    --engine fast|--cell-timeout 0|--top 0|--top some|--search random|--budget 0|--weight 1=0|--weight 2
"""


@pytest.mark.parametrize(
    "option", [each for line in BAD_VALUES.split("\n") for each in line.strip().split("|") if each]
)
def test_a_bad_value_is_refused_with_its_option(option):
    name, value = option.split()
    message = refusal("grid", IRIS, name, value)
    assert f"'{name}'" in message and f"'{value}'" in message


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cv -k 3 --loo", "-k --loo"),
        ("cv -k 3 --holdout 0.2", "-k --holdout"),
        ("cv --loo --holdout 0.2", "--loo --holdout"),
        ("cv --loo --repeats 2", "--loo --repeats"),
        ("cv --no-shuffle --repeats 2", "--no-shuffle --repeats"),
        ("cv -s 3 --balanced", "--balanced epsilon-svr"),
        ("cv -s 1 -w1 2", "-w nu-svc"),
        ("cv -w1 2 -w1 3", "-w twice"),
        ("cv -w9 2", "-w9"),
        ("cv -w1.5 2", "-w1.5"),
        ("cv -c 1 -c 2", "-c twice"),
        ("cv -s 3 --rebalance", "--rebalance classification"),
        ("cv -w1", "-w1"),
        ("cv -h 2", "--shrinking"),
        ("cv -t 4 --scale", "--scale -t"),
        ("cv --engine native --scale", "--engine --scale"),
        ("cv --engine native --holdout 0.2", "--engine --holdout"),
        ("grid --engine native --balanced", "--engine --balanced"),
        ("cv -f libsvm --metric mcc", "libsvm mcc"),
        ("cv -f csv --confusion", "--confusion csv"),
        ("cv --predictions -", "--predictions"),
        ("cv --log2c 1,2", "--log2c"),
        ("cv -log2c 1,2", "-l"),
        ("nested --inner 1", "--inner"),
        ("nested --refit model", "--refit"),
        ("compare -f libsvm", "libsvm"),
        ("cv second-file", "second-file"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused_by_name(line, names):
    command, *options = line.split()
    message = refusal(command, IRIS, *options)
    assert all(name in message for name in names.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_reaches_a_record(name):
    """`record` passes over a value whose name is no field, so a new option could otherwise be dropped unseen."""
    command = svmcv.get_command(None, name)
    modules = [module for key, module in sys.modules.items() if key.startswith("svmcv.")]
    fields = {field for module in modules for value in vars(module).values() for field in getattr(value, "_fields", ())}
    source = "".join(path.read_text() for path in (ROOT / "svmcv/cli").glob("*.py"))
    read_by_name = set(re.findall(r'given(?:\[|\.get\()"(\w+)"', source)) | {"log2c", "log2g", "log2p", "nu_range"}
    assert {option.name for option in command.params if option.expose_value} - fields - read_by_name == set()
