"""Sizes up a batch of tasks for the memory plan."""

from collections.abc import Collection, Sequence

import numpy as np

from svmcv.engine.plan.memory import Load
from svmcv.engine.tasks import Task
from svmcv.kernels.cache import KernelCache, View
from svmcv.kernels.features import Features
from svmcv.recipe.recipe import FittedRecipe

TYPICAL_SUPPORT = 0.35
_LOG_BYTES = 500  # for each pair of classes in each fold
_SPLIT_BYTES = 32  # for each row of each repeat: its place, its prediction and its decision value
_PREPARED_BYTES = 24  # for each entry that a recipe makes: itself, and as much again while its array grows
_SAMPLE_ROWS = 500


def measure_load(tasks: Sequence[Task], kernels: KernelCache, *, cuttable: bool, in_search: bool) -> Load:
    """What these tasks ask for. In a search, later batches will use the same distances again."""
    largest = max(tasks, key=lambda task: len(task.layout.rows))
    unprepared = kernels.features(View(subset=largest.subset))
    data = unprepared.data
    keys = {key for task in tasks if (key := task.matrix_key)}
    recipes = dict.fromkeys(task.recipe.for_features for task in tasks)
    recipe_work = max(sum(fitted.working_bytes for fitted in recipe.steps) for recipe in recipes)
    corpus_bytes = sum(column.corpus.nbytes for column in data.schema.columns if column.corpus)
    sample = _densest_sample(unprepared, recipes)
    growth = len(data) / len(sample.data)
    entries = int(growth * len(sample.data.values))
    classes = len(data.classes) if tasks[0].learner.classifies else 2
    pairs = classes * (classes - 1) // 2
    versions = len({key.products for key in keys})
    learner_bytes = max(
        learner.working_bytes(len(data), entries, classes, len(sample.data.used))
        for learner in {type(task.learner): task.learner for task in tasks}.values()
    )
    log_bytes = _LOG_BYTES * max(len(task.folds) for task in tasks) * pairs
    split_bytes = _SPLIT_BYTES * sum({task.partition.key: len(task.partition.order) for task in tasks}.values())
    varies_gamma = in_search and not any(recipes) and any(key.function.gamma for key in keys)
    return Load(
        rows=len(largest.layout.rows),
        all_rows=len(data),
        tasks=len(tasks),
        pieces=sum(len(task.folds) for task in tasks) if cuttable else len(tasks),
        trainings=sum(len(task.folds) * task.learner.trainings(task.mode) for task in tasks),
        matrices=len(keys),
        versions=versions,
        reuses_distances=len(keys) > versions or varies_gamma,
        support=TYPICAL_SUPPORT,
        product_cost=sample.routes.cost,
        own_cost=sample.routes.own_cost,
        data_bytes=kernels.data.nbytes + corpus_bytes + split_bytes + sum(recipe.nbytes for recipe in recipes),
        task_bytes=learner_bytes
        + log_bytes
        + recipe_work
        + (_PREPARED_BYTES * entries if any(recipes) else 0)
        + (data.nbytes if largest.subset else 0),
        vector_bytes=int(growth * sample.routes.nbytes(sample.data)),
        pairs=pairs,
        sparse_bytes=int(growth * sample.routes.sparse_bytes(sample.data)),
        parent_bytes=recipe_work,
    )


def _densest_sample(unprepared: Features, recipes: Collection[FittedRecipe]) -> Features:
    """Rows as dense as those that the tasks will see."""
    if not any(recipes):
        return unprepared
    data = unprepared.data
    recipe = max(filter(None, recipes), key=lambda recipe: sum(fitted.added_entries for fitted in recipe.steps))
    return Features(recipe.apply(data.take(np.arange(0, len(data), 1 + len(data) // _SAMPLE_ROWS))))
