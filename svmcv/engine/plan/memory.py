"""How to spend cores and memory on a batch of tasks: a pure function of sizes.

Costs are nanoseconds for one kernel value, measured on one machine. Only their ratios matter.
"""

import math
from typing import NamedTuple

from svmcv.engine.tasks import MATRIX_CACHE_MB, Plan
from svmcv.errors import RunError
from svmcv.settings import Machine
from svmcv.words import size_text

MB = 1 << 20
_LOOKUP = 8.0  # reading a precomputed value, and the solver's own work on it
_FILL = 7.0  # exp, and writing a value into the matrix
_GATHER = 1.5  # reading a kept distance
_PROBLEM_SECONDS = 2e-5  # setting up the solver for one pair of classes
_FORK_SECONDS = 0.01
_FREE_SECONDS = 0.05
_TASKS_A_WAVE = 8  # for each worker
_PARENT_BYTES = 110 * MB
_SMALL_BYTES = 40 * MB
_FORKED_BYTES = 30 * MB
_SPAWNED_BYTES = 90 * MB


class Load(NamedTuple):
    """What a batch asks for."""

    rows: int  # in each kernel matrix
    all_rows: int  # in each matrix of distances
    tasks: int
    pieces: int  # the most that could run side by side, with the tasks cut into their folds
    trainings: int
    matrices: int  # distinct kernel matrices; 0 if no task can use one
    versions: int  # of the rows, as recipes prepare them, each with its own distances
    reuses_distances: bool
    support: float  # the share of the matrix that one training reads
    product_cost: float  # one dot product through BLAS
    own_cost: float  # one kernel value in LIBSVM's own code
    data_bytes: int  # the dataset, which every process can see
    task_bytes: int  # what a worker needs besides matrices and LIBSVM's cache
    vector_bytes: int  # what building a matrix needs
    pairs: int = 1  # of classes, each of which is a problem of its own in every training
    sparse_bytes: int = 0  # the part of `vector_bytes` that the fast solver needs too
    parent_bytes: int = 0  # what the parent needs to fit the recipes
    library_bytes: int = 0  # of a library that the parent loads for all workers


def make_plan(load: Load, machine: Machine) -> Plan:
    """The quickest plan that fits. If none fits, one worker with LIBSVM's own kernels and a minimal cache."""
    options = [_own_kernels(load, machine)]
    keep = load.reuses_distances and load.product_cost > 2 * _GATHER
    if load.matrices and _matrix_pays(load, keep):
        fitting = [
            option
            for keeping in {keep, False}
            for option in (_private(load, machine, keeping), _shared(load, machine, keeping))
            if option
        ]
        # With a matrix for every core, sharing would save little, and it restarts the workers for each batch.
        if any(not plan.shared and plan.workers == machine.cores <= load.matrices for _, plan in fitting):
            fitting = [(seconds, plan) for seconds, plan in fitting if not plan.shared]
        # The answers agree to rounding only, so with memory for it the number of cores does not decide.
        options = fitting if any(plan.workers == options[0][1].workers for _, plan in fitting) else options + fitting
    return min(options)[1]


def memory_for_matrix(load: Load, machine: Machine) -> int | None:
    """The memory limit at which this load would get a kernel matrix, if it lacks one only for want of memory."""
    if make_plan(load, machine).precompute:
        return None
    room, each = room_and_need(load, machine)
    workers = min(machine.cores, load.pieces)
    matrix = 8 * load.rows**2 + load.vector_bytes
    needed = (
        machine.memory - room + workers * (each + _cache_bytes(load)) + matrix * (1 if machine.can_share else workers)
    )
    return needed if make_plan(load, machine._replace(memory=needed)).precompute else None


def require_room(load: Load, machine: Machine) -> None:
    """Refuse a load that one worker cannot hold. Small data always runs, since Python itself is what exceeds."""
    room, each = room_and_need(load, machine)
    if each > room and load.data_bytes + load.task_bytes + load.parent_bytes > _SMALL_BYTES:
        raise RunError(
            f"this run needs about {size_text(machine.memory - room + each)}, past the memory limit of "
            f"{size_text(machine.memory)}. Raise --memory, or use fewer rows or folds."
        )


def require_room_for_recipes(nbytes: float, folds: int, machine: Machine) -> None:
    """Refuse a run whose folds' fitted recipes, all of which the parent holds, would take too much."""
    if nbytes > max(machine.memory - _PARENT_BYTES, _SMALL_BYTES):
        raise RunError(
            f"each of these {folds:,} folds prepares the features in its own way, for which the run needs at least "
            f"{size_text(int(nbytes) + _PARENT_BYTES)}, past the memory limit of {size_text(machine.memory)}. "
            "Raise --memory, or use fewer folds or repeats."
        )


def expected_seconds(load: Load, machine: Machine) -> float:
    """The whole work on one core, under its plan."""
    has_matrix = make_plan(load, machine).precompute
    return solve_seconds(load) + load.matrices * build_seconds(load) if has_matrix else own_seconds(load)


def solve_seconds(load: Load) -> float:
    """The solver's time on one core over a precomputed matrix. Hard settings take far longer."""
    return _seconds(load, load.trainings * load.support * _LOOKUP) + load.trainings * load.pairs * _PROBLEM_SECONDS


def build_seconds(load: Load, keep: bool = False) -> float:
    """One matrix on one core. Symmetry halves the work."""
    return _seconds(load, (_FILL + (_GATHER if keep else load.product_cost)) / 2)


def _seconds(load: Load, cost: float) -> float:
    return load.rows**2 * cost * 1e-9


def own_seconds(load: Load) -> float:
    """The same without a matrix."""
    return solve_seconds(load) + _seconds(load, load.trainings * load.support * load.own_cost)


def _matrix_pays(load: Load, keep: bool) -> bool:
    build = build_seconds(load, keep)
    return build < _FREE_SECONDS or solve_seconds(load) + load.matrices * build < own_seconds(load)


def room_and_need(load: Load, machine: Machine) -> tuple[int, int]:
    """The bytes left beside the parent, and the bytes that each worker needs before any matrix or cache."""
    process = _FORKED_BYTES if machine.can_share else _SPAWNED_BYTES + load.data_bytes
    parent = _PARENT_BYTES + load.library_bytes + load.parent_bytes + load.data_bytes
    return machine.memory - parent, process + load.task_bytes


def _workers(load: Load, machine: Machine, room: float, each: float) -> int:
    return min(machine.cores, load.pieces, int(room // each))


def _cache_bytes(load: Load) -> int:
    # The allocator wastes up to a third of the cache as columns grow.
    return min(MATRIX_CACHE_MB * MB, 4 * load.rows**2) * 3 // 2


def _own_kernels(load: Load, machine: Machine) -> tuple[float, Plan]:
    """LIBSVM computes kernel values itself, with a large cache: the seconds and the plan."""
    room, each = room_and_need(load, machine)
    workers = max(1, _workers(load, machine, room, each + _cache_bytes(load)))
    cache = min((room / workers - each) * 2 / 3, 4 * load.rows**2 + MB)
    return own_seconds(load) / workers, Plan(workers, cache_mb=max(1, int(cache / MB)))


def _distances(load: Load, keep: bool) -> tuple[int, float]:
    """The bytes and the seconds that keeping distances takes."""
    values = load.versions * load.all_rows**2 if keep else 0
    return 8 * values, values * load.product_cost / 2 * 1e-9


def _private(load: Load, machine: Machine, keep: bool) -> tuple[float, Plan] | None:
    """The seconds and the plan if each worker builds its own matrix, where that fits."""
    room, each = room_and_need(load, machine)
    kept_bytes, kept_seconds = _distances(load, keep)
    each += _cache_bytes(load) + 8 * load.rows**2 + load.vector_bytes
    if machine.can_share:
        room = room - kept_bytes - (load.vector_bytes if keep else 0)
        kept_seconds = kept_seconds / machine.cores
    else:
        each += kept_bytes
    if (workers := _workers(load, machine, room, each)) < 1:
        return None
    builds = math.ceil(load.matrices / workers) * build_seconds(load, keep)
    return kept_seconds + builds + solve_seconds(load) / workers, Plan(workers, True, 0, load.versions if keep else 0)


def _shared(load: Load, machine: Machine, keep: bool) -> tuple[float, Plan] | None:
    """The parent builds the matrices for all workers, a wave at a time: the seconds and the plan, if it fits."""
    room, each = room_and_need(load, machine)
    kept_bytes, kept_seconds = _distances(load, keep)
    room = room - kept_bytes - load.vector_bytes
    each = each + _cache_bytes(load)
    matrix = 8 * load.rows**2
    most = _workers(load, machine, room - matrix, each)
    tasks_each = load.tasks / load.matrices
    if not machine.can_share or most < 1:
        return None

    def option(held: int) -> tuple[float, Plan]:
        workers = min(
            _workers(load, machine, room - held * matrix, each), math.ceil(held * load.pieces / load.matrices)
        )
        waves = math.ceil(load.matrices / held)
        building = (kept_seconds + load.matrices * build_seconds(load, keep)) / machine.cores
        # Between waves, workers wait about one task's time for the slowest.
        waiting = (waves - 1) * solve_seconds(load) / load.tasks + waves * _FORK_SECONDS
        return building + waiting + solve_seconds(load) / workers, Plan(
            workers, True, held, load.versions if keep else 0
        )

    # More matrices at a time than keep the workers supplied only cost page faults.
    useful = min(load.matrices, math.ceil(_TASKS_A_WAVE * most / tasks_each), int((room - each) // matrix))
    return min(map(option, range(1, useful + 1)))
