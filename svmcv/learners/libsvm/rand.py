"""C's rand(), from which LIBSVM draws its folds and, under -b 1, its inner folds."""

import sys
from collections import Counter

from svmcv.data.dataset import Floats, count_labels
from svmcv.data.partition import Partition
from svmcv.learners.libsvm.library import libc


def seed_rand(seed: int) -> None:
    """Start rand() at this seed. Each seed has a sequence of its own."""
    libc().srand(seed or stand_in_for_zero(sys.platform))


def stand_in_for_zero(platform: str) -> int:
    """glibc treats seed 0 as seed 1. So does macOS with 2³² − 1, because it takes seeds modulo 2³¹ − 1."""
    return 2**32 - 4 if platform == "darwin" else 2**32 - 1


def skip_rand(draws: int) -> None:
    rand = libc().rand
    for _ in range(draws):
        rand()


def shuffled(rows: list[int]) -> list[int]:
    """LIBSVM's shuffle, in place. It draws once for each row."""
    rand, size = libc().rand, len(rows)
    for i in range(size):
        j = i + rand() % (size - i)
        rows[i], rows[j] = rows[j], rows[i]
    return rows


def draws_before(partition: Partition, labels: Floats) -> list[int]:
    """How often svm_cross_validation with -b 1 has called rand() when each fold starts, and at the end.

    It draws once for each row to make the folds, and once for each row of each pair of classes that it trains.
    """
    sizes = count_labels(labels[partition.order])
    draws = [len(partition.order)]
    for fold in range(partition.folds):
        absent = Counter(labels[partition.untrained(fold)].tolist())
        classes = len(sizes) - sum(sizes[label] == count for label, count in absent.items())
        draws.append(draws[-1] + (classes - 1) * (len(partition.order) - absent.total()))
    return draws


def rand_signature() -> list[int]:
    """Equal on two machines only if they draw the same folds."""
    seed_rand(1)
    return [libc().rand() for _ in range(4)]
