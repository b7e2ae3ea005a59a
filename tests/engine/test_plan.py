"""The plan, as a pure function of sizes."""

import pytest
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st

from svmcv.engine.plan.memory import MB, Load, make_plan
from svmcv.settings import Machine

GB = 1024 * MB
PROCESS = 25 * MB  # less than any Python process with numpy takes


def grid(rows, features=100, gammas=10, costs=11, scalings=1):
    """A search over dense rows, with five folds."""
    entries = rows * features
    return Load(
        rows=rows,
        all_rows=rows,
        tasks=gammas * costs * scalings,
        pieces=gammas * costs * 5,
        trainings=gammas * costs * 5,
        matrices=gammas * scalings,
        versions=scalings,
        reuses_distances=gammas > 1,
        support=0.35,
        product_cost=0.15 * features,
        own_cost=12 + 1.5 * features,
        data_bytes=12 * entries,
        task_bytes=18 * entries,
        vector_bytes=16 * entries,
    )


def bytes_needed(load, machine, plan):
    copies = 1 if machine.can_share else plan.workers
    matrices = plan.precompute * (plan.shared or plan.workers)
    builders = plan.precompute * (1 if plan.shared else plan.workers)
    cache = min(plan.cache_mb * MB, 4 * load.rows**2)
    return (
        (PROCESS + load.data_bytes * (1 if machine.can_share else 1 + plan.workers))
        + plan.workers * (PROCESS + load.task_bytes + cache)
        + (matrices * 8 * load.rows**2 + builders * load.vector_bytes)
        + copies * plan.keep_distances * 8 * load.all_rows**2
    )


@budget(max_examples=500)
@given(
    load=st.builds(
        grid,
        st.integers(2, 300).map(lambda root: root**2),
        st.sampled_from([2, 100, 800]),
        st.integers(1, 12),
        st.integers(1, 12),
        st.sampled_from([1, 5]),
    ),
    machine=st.builds(
        Machine, st.sampled_from([1, 2, 64]), st.integers(52, 78).map(lambda n: int(2 ** (n / 2))), st.booleans()
    ),
)
def test_a_plan_stays_within_the_machine_or_is_the_smallest_there_is(load, machine):
    plan = make_plan(load, machine)
    assert 1 <= plan.workers <= min(machine.cores, load.pieces)
    assert plan.cache_mb >= 1
    assert machine.can_share or not plan.shared
    smallest = (plan.workers, plan.precompute, plan.keep_distances, plan.cache_mb) == (1, False, 0, 1)
    assert smallest or bytes_needed(load, machine, plan) <= machine.memory


@pytest.mark.parametrize("cores", [2, 64])
@pytest.mark.parametrize("can_share", [True, False])
def test_with_memory_to_spare_every_core_works_on_a_matrix(cores, can_share):
    plan = make_plan(grid(3000), Machine(cores, 256 * GB, can_share))
    assert (plan.workers, plan.precompute) == (cores, True)


@pytest.mark.parametrize(("cores", "memory"), [(2, 5 * GB), (64, 32 * GB)])
def test_matrices_are_shared_where_that_keeps_more_cores_busy(cores, memory):
    plan = make_plan(grid(20_000), Machine(cores, memory, True))  # a matrix takes 3 GB
    assert plan.shared
    assert plan.workers > memory // (8 * 20_000**2)


@pytest.mark.parametrize("cores", [2, 64])
def test_a_matrix_that_does_not_fit_gives_way_to_a_large_cache(cores):
    plan = make_plan(grid(100_000), Machine(cores, 32 * GB, True))
    assert (plan.workers, plan.precompute) == (cores, False)
    assert plan.cache_mb >= 100


def test_a_matrix_that_is_hardly_read_is_not_built():
    load = grid(20_000, features=4, gammas=1, costs=1)._replace(support=0.005)
    assert not make_plan(load, Machine(2, 64 * GB, True)).precompute


@pytest.mark.parametrize(("features", "gammas", "kept"), [(800, 10, 1), (800, 1, 0), (4, 10, 0)])
def test_distances_are_kept_when_they_are_dear_and_used_again(features, gammas, kept):
    assert make_plan(grid(5000, features, gammas), Machine(2, 16 * GB, True)).keep_distances == kept


def test_one_training_gets_a_huge_matrix_only_if_it_reads_much_of_it():
    one = grid(32_000, features=14, gammas=1, costs=1)._replace(trainings=1, pieces=1, own_cost=78, product_cost=9)
    machine = Machine(2, 64 * GB, True)
    assert make_plan(one._replace(support=0.37), machine).precompute
    assert not make_plan(one._replace(support=0.02), machine).precompute
    assert make_plan(one._replace(trainings=10, pieces=10), machine).precompute
