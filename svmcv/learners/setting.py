"""A setting: all that decides what is learned from a training set."""

from typing import NamedTuple

from svmcv.learners.learner import Learner
from svmcv.recipe.recipe import Recipe


class Setting(NamedTuple):
    learner: Learner
    recipe: Recipe = ()
