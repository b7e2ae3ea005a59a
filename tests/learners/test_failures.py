"""A setting that LIBSVM cannot solve is a failure, and never a score."""

import pytest

from tests.support import CANCER, IRIS, note_codes, result, run


@pytest.mark.parametrize("engine", ["native", "folds"])
def test_a_nu_that_is_infeasible_in_one_fold_only_fails(tmp_path, engine):
    # 3 rows against 9 allow ν up to 0.5, but one of two folds trains on 1 against 4, which allows 0.4.
    (path := tmp_path / "rows").write_text("".join(f"{int(row < 3)} 1:{row}\n" for row in range(12)))
    options = ("-s", "nu-svc", "-k", 2, "--engine", engine)
    found = result("grid", path, *options, "--nu-range", "0.35,0.45,0.1", "--log2g", "0,0,1")
    assert [(cell["status"], cell["score"] is None) for cell in found["cells"]] == [("ok", False), ("failed", True)]
    assert found["best"] == found["cells"][0]
    assert "failed" in note_codes(found)
    assert "infeasible" in run("cv", path, *options, "-n", 0.45, status=1).stderr


@pytest.mark.parametrize("options", [("--engine", "native"), ("--engine", "folds"), ("--memory", "64M")])
def test_a_kernel_that_overflows_fails(options):
    found = result("grid", IRIS, "-t", "poly", "-d", 9, "-c", 1, "--log2g", "-1,29,30", *options)
    assert [cell["status"] for cell in found["cells"]] == ["ok", "failed"]
    assert "not finite" in found["cells"][1]["reason"]
    assert found["best"]["log2g"] == -1


def test_an_offset_that_breaks_libsvms_own_distances_fails(tmp_path):
    (path := tmp_path / "rows").write_text("".join(f"{row % 2} 1:{1.7e9 + row / 7}\n" for row in range(60)))
    assert "not finite" in run("cv", path, status=1).stderr


def test_a_grid_without_any_score_is_a_failed_run():
    found = result("grid", CANCER, "-s", "nu-svc", "--nu-range", "0.9,1,0.1", "-g", 1, status=1)
    assert [cell["status"] for cell in found["cells"]] == ["failed", "failed"]
    assert found["best"] is None


def test_a_nu_that_only_the_folds_of_probability_training_cannot_bear_is_named():
    options = CANCER, "-s", "nu-svc", "-n", 0.74
    assert result("cv", *options)["complete"]
    assert "ν is too large for -b 1" in run("cv", *options, "-b", 1, status=1).stderr
