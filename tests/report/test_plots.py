"""--plot draws each result in each format."""

from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

from tests.samples import blobs, write_rows
from tests.support import CANCER, IRIS, SMALL_GRID, refusal, result, run

COMMANDS = [["cv"], ["grid", *SMALL_GRID], ["nested", *SMALL_GRID, "-k", 2], ["compare", "--model", "linear"]]


def drawn(folder, *arguments):
    """The JSON of a run, and the text in its plot."""
    found = result(*arguments, "--plot", folder / "plot.svg")
    texts = ElementTree.parse(folder / "plot.svg").iter("{http://www.w3.org/2000/svg}text")
    return found, "\n".join("".join(text.itertext()) for text in texts)


@pytest.mark.parametrize("command", COMMANDS)
def test_png_and_pdf_are_whole_files(tmp_path, command):
    for name in ("plot.PNG", "plot.pdf"):
        run(*command, IRIS, "--plot", tmp_path / name)
    image, pdf = imread(tmp_path / "plot.PNG"), (tmp_path / "plot.pdf").read_bytes()
    assert image.shape[1] > 1000 and image[..., :3].std() > 0.05
    assert pdf.startswith(b"%PDF") and pdf.rstrip().endswith(b"%%EOF")


@pytest.mark.parametrize("command", [COMMANDS[0], COMMANDS[2], ["cv", "--loo"], ["cv", "--holdout", 0.2]])
def test_folds_are_drawn_with_the_pooled_score_and_the_baseline(tmp_path, command):
    found, text = drawn(tmp_path, *command, IRIS)
    assert f"pooled, {found['score']:.2%}" in text and "baseline, 33.33%" in text
    assert ("best inner score" in text) == (command[0] == "nested")


def test_models_are_drawn_in_their_ranking(tmp_path):
    found, text = drawn(tmp_path, "compare", CANCER, "--model", "-s 1 -n 0.9", "--model", "rbf", "--model", "linear")
    assert "\n".join(model["name"] for model in found["models"]) in text


@pytest.mark.parametrize(
    ("options", "curve"),
    [
        (SMALL_GRID, False),
        (["--search", "climb"], False),
        (["--search", "evolve", "--budget", 8], False),
        (["--search", "evolve", "--budget", 1], False),
        (["-t", "linear"], True),
        (["-t", "linear", "--search", "evolve", "--budget", 8], True),
        (["--log2c", 1], True),
        (["--log2c", 1, "--log2g", 1], True),
    ],
)
def test_a_search_is_a_map_or_a_curve_with_its_winner_named(tmp_path, options, curve):
    found, text = drawn(tmp_path, "grid", IRIS, *options)
    assert f"best, {found['best']['score']:.2%} at log₂ C = {found['best']['log2c']:g}" in text
    assert ("pooled score" in text) == curve


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-s", 3, *SMALL_GRID, "--log2p", "-2,-1,1"], "at log₂ ε = "),
        (["-s", 1, "--log2g", "-1,1"], "failed or timed out"),
        (["--log2c", "-20,-18", "--log2g", "-1,1"], "best, 75.00%"),
    ],
)
def test_a_third_axis_failed_cells_and_a_flat_grid_are_drawn(tmp_path, options, words):
    assert words in drawn(tmp_path, "grid", write_rows(tmp_path / "data", *blobs((30, 10))), *options)[1]


def test_a_file_name_is_not_read_as_mathematics_or_markup(tmp_path):
    path = write_rows(tmp_path / "$\\x{$<b>&\x1b", *blobs((10, 10)))
    assert "$\\x{$<b>&\\x1b" in drawn(tmp_path, "cv", path)[1]


@pytest.mark.parametrize(("name", "words"), [("plot.jpg", ".png, .svg, .pdf"), ("absent/plot.png", "folder")])
def test_a_bad_name_is_refused_before_the_data_is_read(tmp_path, name, words):
    assert words in refusal("cv", tmp_path / "no-data", "--plot", tmp_path / name)
