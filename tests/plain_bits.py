"""`bits` cell by cell, as the documentation states it, and small random relations to try it on."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import comb, factorial, lgamma, log, log2, pi

import numpy as np
from scipy import sparse

from relviz import Relation

KINDS = ["heterogeneous", "directed", "directed with loops", "symmetric", "symmetric with loops"]


def random_relation(kind, unknown, rng, size=14):
    shape = (size, size - 4) if kind == "heterogeneous" else (size, size)
    groups = [rng.integers(3, size=n) for n in shape]
    ones = rng.random(shape) < (rng.random((3, 3)) ** 3)[np.ix_(*groups)]
    gaps = rng.random(shape) < unknown
    if kind == "heterogeneous":  # with some identical rows and columns
        kept = np.ix_(*(rng.integers(n, size=n) for n in shape))
        ones, gaps = ones[kept], gaps[kept]
    else:
        np.fill_diagonal(ones, "loops" in kind and rng.random(size) < 0.5)
    if "symmetric" in kind:
        ones, gaps = (np.triu(cells) | np.triu(cells).T for cells in (ones, gaps))
    relation = Relation(sparse.csr_array(ones & ~gaps), homogeneous=kind != "heterogeneous")
    return relation.replace(unknown=sparse.csr_array(gaps))


def blocks_of(relation, rows, columns):
    """[ones, cells] of each block that has any."""
    ones, unknown = relation.matrix.toarray(), relation.unknown.toarray()
    blocks = defaultdict(lambda: [0, 0])
    for (i, j), one in np.ndenumerate(ones):
        twice = relation.symmetric and i > j
        ignored = i == j and relation.homogeneous and not ones.diagonal().any()
        if not (unknown[i, j] or twice or ignored or rows[i] < 0 or columns[j] < 0):
            block = rows[i], columns[j]
            counts = blocks[tuple(sorted(block)) if relation.symmetric else block]
            counts[0] += int(one)
            counts[1] += 1
    return list(blocks.values())


def block_cost(ones, cells):
    return (lgamma(cells + 1) - lgamma(ones + 0.5) - lgamma(cells - ones + 0.5) + log(pi)) / log(2)


def partition_cost(labels):
    sizes = Counter(label for label in labels if label >= 0).values()
    n, k = sum(sizes), len(sizes)
    orders = log2(factorial(n)) - sum(log2(factorial(size)) for size in sizes)
    return log2(n) + log2(comb(n - 1, k - 1)) + orders - log2(factorial(k))


def plain_bits(relation, rows, columns, pooling=True):
    blocks = sorted(blocks_of(relation, rows, columns), key=lambda block: Fraction(*block))
    totals = [sum(block_cost(*block) for block in blocks) + pooling * log2(len(blocks) or 1)]
    for m in range(2, len(blocks) + 1 if pooling else 0):
        if m == len(blocks) or Fraction(*blocks[m - 1]) < Fraction(*blocks[m]):
            choice = log2(len(blocks)) + log2(comb(len(blocks), m))
            apart = sum(block_cost(*block) for block in blocks[m:])
            totals.append(block_cost(*np.sum(blocks[:m], axis=0)) + choice + apart)
    sides = [rows] if relation.homogeneous else [rows, columns]
    return min(totals) + sum(map(partition_cost, sides))
