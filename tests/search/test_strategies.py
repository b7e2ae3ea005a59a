"""`climb` and `evolve`, on known landscapes and on real data."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcv.learners.libsvm.svm import Svm
from svmcv.search.space import SearchOptions, choose_space
from svmcv.search.strategies import STRATEGIES
from tests.support import DIABETES, IRIS, WINE, points, result

EVOLVE = "--search", "evolve", "--budget", 23


def visit(strategy, loss, seed=1, budget=60):
    seen = {}

    def losses(batch):
        seen.update((point, loss(*point)) for point in batch)
        return [seen[point] for point in batch]

    STRATEGIES[strategy](choose_space(SearchOptions(), Svm(), ())._replace(budget=budget), losses, seed)
    return seen


@given(st.sampled_from(list(product(range(-5, 16, 2), range(-15, 4, 2)))))
def test_climb_finds_the_bottom_of_any_bowl(bottom):
    seen = visit("climb", lambda c, g: (c - bottom[0]) ** 2 + (g - bottom[1]) ** 2)
    assert min(seen, key=seen.get) == bottom
    assert len(seen) < 40


@pytest.mark.parametrize(
    ("options", "sign"), [([WINE, "--scale"], 1), ([DIABETES, "-s", 3, "-k", 2, "--log2c", "-1,9,2"], -1)]
)
def test_climb_scores_a_few_cells_of_the_grid_and_stops_on_a_peak(options, sign):
    full, climbed = result("grid", *options), result("grid", *options, "--search", "climb")
    best = climbed["best"]
    assert all(cell in full["cells"] for cell in climbed["cells"])
    assert len(climbed["cells"]) < len(full["cells"]) / 2
    for cell in full["cells"]:
        if max(abs(cell[key] - best[key]) for key in ("log2c", "log2g")) <= 2:
            assert sign * cell["score"] <= sign * best["score"]


@settings(max_examples=20)
@given(st.integers(1, 90), st.integers(0, 100), st.sampled_from([lambda c, g: c * c + g * g, lambda c, g: 0.0]))
def test_evolve_spends_its_budget_inside_the_ranges(budget, seed, loss):
    seen = visit("evolve", loss, seed, budget)
    assert len(seen) == budget
    assert all(-5 <= c <= 15 and -15 <= g <= 3 for c, g in seen)


@pytest.mark.parametrize("seed", range(3))
def test_evolve_comes_closer_than_the_grid_can(seed):
    assert min(visit("evolve", lambda c, g: (c - 4) ** 2 + (g + 6) ** 2, seed, 200).values()) < 0.05


def test_evolve_depends_on_the_seed_and_not_on_the_number_of_workers():
    one, three, other = (result("grid", IRIS, *EVOLVE, *more) for more in (["-j", 1], ["-j", 3], ["--seed", 2]))
    assert len(one["cells"]) == 23
    assert one["cells"] == three["cells"]
    assert points(one) != points(other)


def test_the_winner_of_evolve_has_the_score_that_cv_gives_it():
    found = result("grid", DIABETES, "-s", 3, "-k", 2, "--log2c", "0,8", *EVOLVE)
    best = found["best"]
    alone = result("cv", DIABETES, "-s", 3, "-k", 2, "-c", 2 ** best["log2c"], "-g", 2 ** best["log2g"])
    assert best["score"] == min(cell["score"] for cell in found["cells"]) == pytest.approx(alone["score"], rel=1e-4)


@pytest.mark.parametrize(("options", "cells"), [("-t 0", 23), ("--log2c 1", 23), ("--log2c 1 --log2g 1", 1)])
def test_evolve_copes_with_one_axis_or_one_point(options, cells):
    assert len(result("grid", IRIS, *EVOLVE, *options.split())["cells"]) == cells
