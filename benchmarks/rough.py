"""Aszalós's method and the exact decompositions: speed, memory, growth and recovery."""

import resource
import sys
from functools import partial

import numpy as np

import relviz
from benchmarks.timing import timed
from relviz import rough
from relviz.datasets import diagonal_blocks, planted_blocks
from tests.relations.rough import plain


def solver(relation, method="rough", **settings):
    return partial(relviz.decompose, relation, method, **settings)


def partitions(labels):
    return list(map(plain.partition_of, labels))


def against_plain():
    print("400 × 400, 8 blocks of density 0.4 (target: 1,000 times the plain loop)")
    for seed in range(3):
        relation = diagonal_blocks(8, (50, 50), density=0.4, random_state=seed).relation
        slow, expected = timed(partial(plain.decompose, relation.matrix.toarray(), "rough"), 3)
        fast, result = timed(solver(relation), 300)
        assert partitions(result.labels) == list(expected[:2])
        print(f"  seed {seed}: {slow:.2f} s against {1000 * fast:.2f} ms, {slow / fast:,.0f} times")


def large():
    print("Large relations (target: under 2 GB)")
    blocks = diagonal_blocks(100, (200, 100), density=0.45, noise=0.0005)
    graph = diagonal_blocks(50, (100, 100), density=0.2, noise=0.0005, homogeneous=True)
    cases = {
        "100 noisy blocks": solver(blocks.relation, tolerance=0.2),
        "checkerboard": solver(planted_blocks((20_000, 10_000), (20, 15), ones=1e6).relation),
        "homogeneous": solver(graph.relation),
        "homogeneous, tolerance 0.1": solver(graph.relation, tolerance=0.1),
    }
    for method in ("difunctional", "ferrers", "components"):
        cases[method] = solver(blocks.relation, method)
    cases["strong"] = solver(graph.relation, "strong")
    for name, work in cases.items():
        seconds, result = timed(work)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"  {name}: {result.relation.shape}, {result.relation.matrix.nnz:,} ones, "
            f"{result.k} clusters, {seconds:.2f} s, peak so far {megabytes:,.0f} MB"
        )


def growth():
    print("Time against rows, as rows^power (target: a power of at most 2)")
    families = {
        "8 blocks, 1,000 columns": lambda n: diagonal_blocks(8, (n // 8, 125), density=0.4),
        "checkerboard, 2,000 columns": lambda n: planted_blocks((n, 2000), (10, 8), ones=20 * n),
        "blocks of 20 × 10": lambda n: diagonal_blocks(n // 20, (20, 10), density=0.25),
        "noisy blocks of 200 × 100": lambda n: diagonal_blocks(
            n // 200, (200, 100), density=0.45, noise=10 / n
        ),
        "homogeneous, 10 blocks": lambda n: diagonal_blocks(
            10, (n // 10,) * 2, density=200 / n, homogeneous=True
        ),
    }
    sizes = [1000, 2000, 4000, 8000]
    for name, family in families.items():
        seconds = [timed(solver(family(n).relation), 3)[0] for n in sizes]
        power = np.polyfit(np.log(sizes), np.log(seconds), 1)[0]
        print(f"  {name}: {', '.join(f'{s:.3f}' for s in seconds)} s, power {power:.2f}")


def recovery(trials=40):
    exact = 0
    for seed in range(trials):
        relation, *truth = diagonal_blocks(4, (30, 25), density=0.6, noise=0.05, random_state=seed)
        result = solver(relation, exponent="auto", tolerance="auto")()
        exact += partitions(result.labels) == partitions(truth)
    print(f'"auto" on four blocks at 5% noise: recovered exactly in {exact} of {trials}')


def distance_from_optimum(trials=100):
    rng = np.random.default_rng(0)
    solvers = rough.correlation_clustering, rough.optimal_clustering
    matrices = (np.triu(rng.choice([-2, 2], (10, 10))) for _ in range(trials))
    found, least = np.array([[rough.disagreement(f, s(f)) for s in solvers] for f in matrices]).T
    print(
        f"Move and join on 10 objects with random signs: optimal in {(found == least).sum()} of "
        f"{trials}, and {found.sum() / least.sum() - 1:.1%} more disagreement overall"
    )


if __name__ == "__main__":
    for method in ("rough", "components", "strong"):  # compiling is not timed
        solver(diagonal_blocks(2, (9, 9), homogeneous=True).relation, method)()
    for part in (against_plain, recovery, distance_from_optimum, growth, large):
        part()
