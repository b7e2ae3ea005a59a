"""--plot draws each result in each format."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from sklearn.metrics import brier_score_loss

from tests.samples import blobs, write_rows
from tests.support import CANCER, IRIS, PENGUINS, SMALL_GRID, predicted, refusal, result, run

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


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("kind", "metric", "short"), [("roc", "auc", "AUC"), ("pr", "average-precision", "AP")])
def test_a_curve_is_labelled_with_the_score_that_the_report_gives(tmp_path, command, kind, metric, short):
    found, text = drawn(tmp_path, *command, CANCER, "--plot-kind", kind)
    assert f"{short} {found.get('models', [found])[0]['scores'][metric]:.4f}" in text


@pytest.mark.parametrize("options", [[], ["--loo"]])
@pytest.mark.parametrize(("kind", "metric"), [("roc", "auc"), ("pr", "average-precision")])
def test_the_area_under_a_curve_is_its_score(tmp_path, monkeypatch, options, kind, metric):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *rest, **more: figures.append(figure) or save(figure, *rest, **more)
    )
    found, _ = drawn(tmp_path, "cv", write_rows(tmp_path / "data", *blobs((35, 25))), "--plot-kind", kind, *options)
    [curve] = [line for line in figures[0].axes[0].lines if line.get_linewidth() > 1]
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(found["scores"][metric], abs=0.002)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([PENGUINS, "--label", "species", "--plot-kind", "confusion"], "Adelie\nChinstrap\nGentoo"),
        ([CANCER, "-b", 1, "--plot-kind", "calibration"], "Brier score 0.0"),
        ([IRIS, "-b", 1, "--plot-kind", "calibration"], "calibration of the predicted class"),
        ([PENGUINS, "--label", "body_mass_g", "-s", 3, "--plot-kind", "residuals"], "predicted body_mass_g"),
    ],
)
@pytest.mark.parametrize("command", [["cv"], ["compare", "--model", "linear", "--model", "knn"]])
def test_the_other_figures_speak_in_the_data_s_names(tmp_path, command, arguments, words):
    assert words in drawn(tmp_path, *command, *arguments)[1]


def test_leave_one_out_with_auc_draws_the_pooled_score(tmp_path):
    found, text = drawn(tmp_path, "cv", write_rows(tmp_path / "data", *blobs((15, 15))), "--loo", "--metric", "auc")
    assert f"{found['score']:.4f}" in text


def test_many_classes_get_a_roc_curve_each_and_the_brier_score_of_all_their_probabilities(tmp_path):
    found, text = drawn(tmp_path, "cv", IRIS, "--plot-kind", "roc")
    assert len(re.findall(r"^\d, AUC", text, re.MULTILINE)) == 3 and f"AUC {found['scores']['auc']:.4f}" in text
    rows = predicted(tmp_path, "cv", IRIS, "-b", 1)[1]
    brier = brier_score_loss(rows["label"], np.column_stack([rows[f"probability_{n}"] for n in (1, 2, 3)]))
    assert f"Brier score {brier:.3f}" in drawn(tmp_path, "cv", IRIS, "-b", 1, "--plot-kind", "calibration")[1]


def test_the_map_has_c_down_and_gamma_across_as_on_the_terminal(tmp_path):
    text = drawn(tmp_path, "grid", IRIS, "--log2c", "1,3,2", "--log2g", "-7,-5,2", "--refine")[1]
    assert re.match(r"(−?\d+\n)+log₂ γ\n(−?\d+\n)+log₂ C", text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([IRIS, "--plot-kind", "pr"], "--positive"),
        ([CANCER, "--plot-kind", "calibration"], "-b 1"),
        ([CANCER, "--plot-kind", "residuals"], "regression"),
        ([CANCER, "-s", 3, "--plot-kind", "confusion"], "classes"),
    ],
)
def test_a_figure_that_the_run_cannot_give_is_refused(tmp_path, arguments, words):
    assert words in refusal("cv", *arguments, "--plot", tmp_path / "plot.png")
    assert "--plot FILE" in refusal("cv", *arguments)
