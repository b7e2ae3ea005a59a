"""Dates and free text become features as pandas and scikit-learn make them, from the training rows alone."""

import random
import statistics
import weakref

import numpy as np
import pandas
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmcv.data.corpus import words_of
from svmcv.data.schema import MAX_CATEGORIES, ColumnType
from svmcv.engine.outcome import Trial
from svmcv.engine.preparation import Preparation
from svmcv.learners.libsvm.svm import Svm
from svmcv.learners.setting import Setting
from svmcv.recipe.dates import ExpandDates
from svmcv.recipe.encode import Encode
from svmcv.recipe.fill import Fill
from svmcv.recipe.recipe import fit_recipe
from svmcv.recipe.scale import ScaleToRange
from svmcv.recipe.tfidf import TfIdf
from svmcv.splits.libsvm_folds import replay_folds
from tests.engine.running import ONE_CORE
from tests.samples import write
from tests.support import records, refusal, result, run, traced_memory
from tests.tables import csv_of, labelled, noise, read


def sentences(rows, seed=0):
    draw = random.Random(seed)
    return [" ".join(f"W{int(draw.paretovariate(0.5))}é," for _ in range(draw.randint(3, 12))) for _ in range(rows)]


def days(rows, seed=0, unit="D"):
    return pandas.Timestamp("1965-01-01") + pandas.to_timedelta(
        np.random.default_rng(seed).integers(9000, size=rows), unit
    )


def prepared(recipe, data, training_rows):
    """All rows with their features by name, as the first ones teach them."""
    fitted = fit_recipe(recipe, data, np.arange(training_rows))
    rows = fitted.apply(data)
    names = list(map(fitted.feature_names(data.schema), rows.used.indices.tolist()))
    return pandas.DataFrame(rows.compact(), columns=names), rows


def test_words_have_scikit_learns_weights_beside_other_scaled_columns(tmp_path):
    titles, bodies = sentences(60), [*sentences(59, 1), ""]
    data = read(tmp_path, labelled(kind=["u", "v", "w"] * 20, title=titles, x=noise(60), body=bodies))
    features, rows = prepared((Encode(), TfIdf(), ScaleToRange()), data, 40)
    for name, texts in (("title", titles), ("body", bodies)):
        oracle = TfidfVectorizer(sublinear_tf=True).fit(texts[:40])
        words = features.filter(like=f"{name}: ")
        assert list(words) == [f"{name}: {word}" for word in oracle.get_feature_names_out()]
        assert words.to_numpy() == pytest.approx(oracle.transform(texts).toarray())
    assert (features["x"][:40].min(), features["x"][:40].max()) == (-1, 1)
    counts = {each: int(rows.come_from(each, rows.used.indices).sum()) for each in ColumnType}
    assert counts == {"number": 1, "category": 3, "date": 0, "text": features.shape[1] - 4}


def test_cross_validation_on_text_equals_the_pipelines(tmp_path):
    texts = sentences(100)
    labels = ["ab"["W2é" in text] for text in texts]
    run("cv", "-", "-c", 4, "-e", 1e-8, "--predictions", tmp_path / "out", input=csv_of(text=texts, label=labels))
    rows = records((tmp_path / "out").read_text())
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), SVC(C=4, gamma=1, tol=1e-8))
    folds = PredefinedSplit([int(row["fold"]) for row in rows])
    assert [row["prediction"] for row in rows] == cross_val_predict(pipeline, texts, labels, cv=folds).tolist()


def test_scripts_without_spaces_or_with_vowel_signs_have_words_too():
    assert words_of("天气好 हिन्दी ＯＫ") == ["天气", "气好", "हिन्दी", "ok"]  # noqa: RUF001


def test_inspect_shows_the_words(tmp_path):
    texts = [f"{text} {('tea', 'wheat')[row % 2]}" for row, text in enumerate(sentences(40))]
    run("train", "-", "-t", 0, "-o", tmp_path / "model", input=labelled(news=texts))
    weights = result("inspect", tmp_path / "model")["weights"]
    assert {each["feature"]: each["weight"] > 0 for each in weights[:2]} == {"news: wheat": True, "news: tea": False}


@pytest.mark.parametrize("unit", ["D", "h"])
def test_dates_give_elapsed_days_month_weekday_and_any_hour(tmp_path, unit):
    times = days(50, unit=unit)
    features, _ = prepared((ExpandDates(),), read(tmp_path, labelled(seen=list(map(str, times)))), 30)
    expected = {"seen: days": (times - times[:30].min()) / pandas.Timedelta(days=1)}
    shares = {"month": (times.month - 1) / 12, "weekday": times.day_of_week / 7} | (
        {"hour": times.hour / 24} if unit == "h" else {}
    )
    for cycle, share in shares.items():
        expected |= {f"seen: {cycle} ({wave.__name__})": wave(2 * np.pi * share) for wave in (np.sin, np.cos)}
    assert list(features) == list(expected)
    assert features.to_numpy() == pytest.approx(np.column_stack(list(expected.values())), abs=1e-9)


def test_a_missing_date_takes_the_medians(tmp_path):
    data = read(tmp_path, labelled(seen=["2021-01-04", "2021-01-11", "2021-01-25", ""]))
    features, _ = prepared((ExpandDates(), Fill()), data, 4)
    assert features.iloc[3].tolist() == features.iloc[1].tolist()


def test_past_the_limit_the_commonest_categories_of_training_are_kept(tmp_path):
    training = [f"k{number}" for number in range(MAX_CATEGORIES + 100) for _ in range(2 if number < 100 else 3)]
    data = read(tmp_path, labelled(code=training + ["k0"] * 50))
    fitted = fit_recipe((Encode(),), data, np.arange(len(training)))
    names = map(fitted.feature_names(data.schema), fitted.apply(data).used.indices.tolist())
    assert set(names) == {f"code=k{number}" for number in range(100, MAX_CATEGORIES + 100)}


@pytest.mark.parametrize("options", [("-c", 8), ("-t", 0, "--select", 10)])
def test_dates_and_words_stay_at_chance_on_random_labels(options):
    tables = (labelled(text=sentences(100, seed), seen=days(100, seed, "h").astype(str)) for seed in range(6))
    assert statistics.mean(result("cv", "-", *options, input=table)["score"] for table in tables) < 0.56


@pytest.fixture(scope="module")
def many_words(tmp_path_factory):
    """Texts with 100,000 words, no two of them alike."""
    texts = [" ".join(f"w{row}x{word}" for word in range(1000)) for row in range(100)]
    return write(tmp_path_factory.mktemp("words") / "rows.csv", csv_of(text=texts, label=["a", "b"] * 50))


def test_the_words_of_earlier_folds_are_let_go(tmp_path):
    texts = [" ".join(f"w{row}x{word}" for word in range(500)) for row in range(20)]
    data, held = read(tmp_path, csv_of(text=texts, label=["a", "b"] * 10), text=("text",)), []
    recipes = [fit_recipe((TfIdf(),), data, np.delete(np.arange(20), row)) for row in range(4)]
    with traced_memory() as memory:
        for recipe in recipes:
            recipe.apply(data)
            held.append(memory()[0])
    assert held[0] > 500_000 and held[-1] < 1.5 * held[0]


@pytest.mark.parametrize(("solver", "too_little", "enough"), [([], "200M", "280M"), (["--fast"], "310M", "400M")])
def test_the_words_and_the_solver_count_against_the_memory(many_words, solver, too_little, enough):
    command = "cv", many_words, "--text", "text", *solver, "-k", 3, "--memory"
    assert "Raise --memory" in refusal(*command, too_little, status=1)
    assert result(*command, enough)["complete"]


def test_large_recipes_are_kept_only_for_the_next_batch(tmp_path, many_words):
    data, recipe = read(tmp_path, many_words.read_text(), 1 << 30, text=("text",)), (TfIdf(),)
    preparation, held = Preparation(data, ONE_CORE), []
    partitions = [replay_folds(np.arange(len(data)), data.labels, 2, seed, stratified=True) for seed in (1, 2)]
    for partition in partitions:
        held += map(weakref.ref, preparation.folds_by_recipe(recipe, partition, data.labels, 1))
    preparation.keep_for([Trial(Setting(Svm(), recipe), partitions[1:], data.labels)])
    assert [fitted() is not None for fitted in held] == [False, False, True, True]
