"""The closed set of notes. Each says what was seen and what to do, and comes only when it matters."""

from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    SKIPPED_LINES = "skipped-lines"
    ID_COLUMN = "id-column"
    EMPTY_COLUMN = "empty-column"
    EMPTY_ROW = "empty-row"
    UNUSED_COLUMN = "unused-column"
    NUMBERS_AS_TEXT = "numbers-as-text"
    MERGED_CATEGORIES = "merged-categories"
    UNSCALED = "unscaled"
    DENSE = "dense"
    TARGET_UNITS = "target-units"
    SKEWED = "skewed"
    POSITIVE = "positive"
    UNDONE_WEIGHTS = "undone-weights"
    ONE_CLASS_LABELS = "one-class-labels"
    SMALL_CLASS = "small-class"
    UNTRAINED_CLASS = "untrained-class"
    EMPTY_FOLDS = "empty-folds"
    LEAVE_ONE_OUT = "leave-one-out"
    LONE_GROUPS = "lone-groups"
    UNUSED_QID = "unused-qid"
    TIME_ORDER = "time-order"
    LEAK = "leak"
    REBALANCED = "rebalanced"
    COPIES = "copies"
    BELOW_CHANCE = "below-chance"
    BASELINE = "baseline"
    ITERATION_LIMIT = "iteration-limit"
    IGNORED_OPTION = "ignored-option"
    EDGE = "edge"
    TIES = "ties"
    OPTIMISTIC = "optimistic"
    TEST_OVERLAP = "test-overlap"
    FAILED = "failed"
    TIMEOUT = "timeout"
    WORKER_DIED = "worker-died"
    WORKER_REFUSED = "worker-refused"
    MISSING_EXTRA = "missing-extra"
    UNSEEN_FEATURES = "unseen-features"
    UNSEEN_CATEGORY = "unseen-category"
    OUT_OF_RANGE = "out-of-range"
    UNSEEN_LABELS = "unseen-labels"
    UNSCORED = "unscored"
    LONG_RUN = "long-run"
    NO_MATRIX = "no-matrix"
    COMPILING = "compiling"
    TIME_LIMIT = "time-limit"
    INTERRUPTED = "interrupted"


class Note(NamedTuple):
    code: Code
    message: str
