from itertools import combinations, permutations

import numpy as np
import pytest

import relviz
from relviz import exact


def nearly_nested(rng, shape, noise):
    return (rng.random((shape[0], 1)) > rng.random(shape[1])) ^ (rng.random(shape) < noise)


def random_matrices(count=100, most=12):
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield nearly_nested(rng, rng.integers(1, most, 2), rng.choice([0, 0.05, 0.5]))


def plain_is_ferrers(matrix):
    return all((a <= b).all() or (b <= a).all() for a, b in combinations(matrix, 2))


def plain_pair_scores(matrix):
    pairs = (sorted(pair, key=sum) for pair in combinations(matrix, 2))
    return [100 * (a & b).sum() / a.sum() if 0 < a.sum() < b.sum() else 0 for a, b in pairs]


def fewest_flips(matrix):
    def flips(ordered):
        return sum(min((~r[:n]).sum() + r[n:].sum() for n in range(len(r) + 1)) for r in ordered)

    return min(flips(matrix[:, order]) for order in permutations(range(matrix.shape[1])))


def test_the_verdict_is_the_definition():
    for matrix in random_matrices():
        assert bool(exact.is_ferrers(matrix)) == plain_is_ferrers(matrix)


def test_flipping_the_breaking_cells_leaves_a_staircase_of_the_clusters_in_the_order_shown():
    for matrix in random_matrices():
        result = relviz.decompose(matrix, "ferrers")
        rows, columns, values = result.details["breaking_cells"].to_numpy(int).T
        assert (matrix[rows, columns] == values).all()
        matrix[rows, columns] ^= True
        shown = matrix[result.row_order][:, result.column_order].astype(int)
        assert (np.diff(shown, axis=0) <= 0).all() and (np.diff(shown, axis=1) <= 0).all()
        assert result.k == (len(np.unique(matrix, axis=0)), len(np.unique(matrix.T, axis=0)))


def test_the_offenders_are_nearly_the_fewest():
    counts = np.array(
        [(exact.is_ferrers(m).count, fewest_flips(m)) for m in random_matrices(60, 7)]
    )
    assert (counts[:, 0] >= counts[:, 1]).all()
    assert counts[:, 0].sum() <= 1.1 * counts[:, 1].sum()


def test_the_fit_is_no_worse_than_the_staircase_that_was_planted():
    clean, noisy = (nearly_nested(np.random.default_rng(0), (200, 150), p) for p in (0, 0.05))
    assert exact.is_ferrers(noisy).count <= (clean != noisy).sum()


def test_nodf_is_the_mean_over_pairs():
    for matrix in random_matrices():
        rows, columns = plain_pair_scores(matrix), plain_pair_scores(matrix.T)
        for of, scores in (("rows", rows), ("columns", columns), ("both", rows + columns)):
            assert exact.nodf(matrix, of) == pytest.approx(np.mean(scores or [0]))
    assert exact.nodf(np.tri(6)) == pytest.approx(100)
    assert exact.nodf(np.zeros((3, 3))) == 0
