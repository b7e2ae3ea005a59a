"""The cells of a grid, and which of them wins."""

import shlex

import pytest

from tests.samples import blobs, write_rows
from tests.support import CANCER, DIABETES, IRIS, SMALL_GRID, fold_scores, note_codes, result, run


@pytest.mark.parametrize(
    "options", [[], ["--holdout", 0.3], ["-k", 2, "--repeats", 2, "--seed", 7], ["--metric", "auc", "--balanced"]]
)
def test_each_cell_is_what_cv_gives_for_its_setting(tmp_path, options):
    path = write_rows(tmp_path / "data", *blobs((50, 30)))
    for cell in result("grid", path, "--log2c", "0,4,4", "--log2g", "-2,0,2", *options)["cells"]:
        alone = result("cv", path, "-c", 2 ** cell["log2c"], "-g", 2 ** cell["log2g"], *options)
        assert cell["folds"] == fold_scores(alone)
        assert [cell[key] for key in ("score", "mean", "std")] == [alone[key] for key in ("score", "mean", "std")]


@pytest.mark.parametrize(("metric", "pick"), [("mse", min), ("rmse", min), ("mae", min), ("r2", max)])
def test_an_error_is_minimised_and_r2_maximised(metric, pick):
    found = result("grid", DIABETES, "-s", 3, "-k", 2, *SMALL_GRID, "--metric", metric)
    assert found["best"] == pick(found["cells"], key=lambda cell: cell["score"])


@pytest.mark.parametrize("ranges", [("-5,15,2", "3,-15,-2"), ("15,-5,-2", "-15,3,2")])
def test_among_equal_scores_the_smallest_c_wins_then_the_smallest_gamma(tmp_path, ranges):
    path = write_rows(tmp_path / "data", *blobs((20, 10), apart=6))
    found = result("grid", path, "--log2c", ranges[0], "--log2g", ranges[1])
    tied = [(cell["log2c"], cell["log2g"]) for cell in found["cells"] if cell["score"] == 1]
    assert min(tied) != min(tied, key=lambda point: point[::-1])
    assert (found["best"]["log2c"], found["best"]["log2g"]) == min(tied)
    [note] = [note["message"] for note in found["notes"] if note["code"] == "ties"]
    assert note.startswith(f"{len(tied)} cells")


def test_a_cell_that_cannot_be_solved_is_failed_and_cannot_win():
    arguments = "grid", CANCER, "-s", "nu-svc", "-g", 0.1, "--nu-range", "0.3,0.9,0.3"
    found = result(*arguments)
    assert [cell["status"] for cell in found["cells"]] == ["ok", "ok", "failed"]
    assert (found["cells"][2]["score"], found["best"]["nu"]) == (None, 0.3)
    assert "failed" in note_codes(found)
    assert ["0.9", "failed"] in [line.split() for line in run(*arguments).stdout.splitlines()]


@pytest.mark.parametrize("search", ["grid", "climb", "evolve"])
@pytest.mark.parametrize("options", ["-s 1 --nu-range 0.8,0.9,0.1", "--metric precision --log2c -20,-18,2"])
def test_a_search_without_any_score_fails_and_names_no_winner(options, search):
    budget = ["--budget", 7] * (search == "evolve")
    found = result("grid", CANCER, "-g", 0.1, "-k", 2, "--search", search, *budget, *options.split(), status=1)
    assert (found["best"], found["complete"]) == (None, False)


def test_cells_do_not_depend_on_the_number_of_workers():
    assert result("grid", IRIS, "-j", 1)["cells"] == result("grid", IRIS, "-j", 3)["cells"]


def test_a_model_with_probabilities_predicts_as_it_was_tested_and_its_command_trains_it_again(tmp_path):
    train, test = (write_rows(tmp_path / str(seed), *blobs((140, 60), apart=0.6, seed=seed)) for seed in (1, 2))
    first, second = tmp_path / "first", tmp_path / "second"
    found = result("grid", train, *SMALL_GRID, "-b", 1, "--balanced", "--seed", 7, "--refit", first, "--test", test)
    assert (
        result("predict", first, test)["score"]
        == found["test"]["score"]
        != result("predict", first, test, "-b", 0)["score"]
    )
    run(*shlex.split(found["commands"]["train"])[1:-1], second)
    assert run("predict", first, test, "-b", 1).stdout == run("predict", second, test, "-b", 1).stdout
