"""The steps that a table gets unasked, by the types of its columns."""

import numpy as np

from svmcv.data.dataset import Dataset
from svmcv.data.schema import MAX_CATEGORIES, ColumnType
from svmcv.recipe.dates import ExpandDates
from svmcv.recipe.encode import Encode
from svmcv.recipe.fill import Fill
from svmcv.recipe.scale import ScaleToRange
from svmcv.recipe.step import Step
from svmcv.recipe.tfidf import TfIdf

_MANY_CATEGORIES = 10  # features for each column
_STEPS_BY_TYPE = {ColumnType.DATE: ExpandDates(), ColumnType.CATEGORY: Encode(), ColumnType.TEXT: TfIdf()}


def column_steps(data: Dataset, *, for_new_rows: bool = False) -> list[Step]:
    """The steps that make numbers of all columns. New rows may lack a number even where these rows do not."""
    types = [column.type for column in data.schema.columns]
    fillable = np.array([each in (ColumnType.NUMBER, ColumnType.DATE) for each in types])
    needs_fill = fillable.any() if for_new_rows else np.isnan(data.table.max(axis=0)[fillable]).any()
    return [*(step for each, step in _STEPS_BY_TYPE.items() if each in types), *([Fill()] if needs_fill else [])]


def default_scale(data: Dataset) -> ScaleToRange | None:
    """Words are never scaled, so a table of text alone needs none."""
    columns = data.schema.columns
    if all(column.type is ColumnType.TEXT for column in columns):
        return None
    # From 0, the many zeros of a one-hot encoding stay zeros and take no memory.
    features = sum(min(len(column.categories or [column]), MAX_CATEGORIES) for column in columns)
    return ScaleToRange(0.0, 1.0) if features > _MANY_CATEGORIES * len(columns) else ScaleToRange()
