"""Small inputs of the kinds that break other tools, by name."""

import numpy as np
import pandas as pd
from scipy import sparse

from relviz import Decomposition, Relation

HOSTILE = ["<script>x</script>", "=SUM(A1)", r"$\x$", "%_&#{}~^", "🐟", "漢字", "007", "[a]\n*"]


def clean_blocks(count, size):
    return sparse.csr_array(sparse.kron(sparse.eye_array(count), np.ones((size, size))) > 0)


def with_unknown():
    cells = clean_blocks(2, 6).toarray().astype(float)
    cells[3], cells[:, 8], cells[0, 0], cells[7, 1] = np.nan, np.nan, np.nan, np.nan
    return Relation(cells, missing="unknown")


def same_names_in_another_order():
    names = list("abcdef")
    frame = pd.DataFrame(clean_blocks(2, 3).toarray(), names, names)
    return Relation(frame[list("fbdace")])


AWKWARD = {
    "an empty row": lambda: Relation([[1, 0], [0, 0]]),
    "an empty column": lambda: Relation([[1, 0], [1, 0]]),
    "all zeros": lambda: Relation(np.zeros((4, 5))),
    "all ones": lambda: Relation(np.ones((4, 5))),
    "one cell": lambda: Relation([[1]]),
    "one row": lambda: Relation([[1, 0, 1, 1, 0]]),
    "one column": lambda: Relation([[1], [0], [1]]),
    "many copies": lambda: Relation(np.tile(np.eye(2).repeat(10, axis=1), (1500, 1))),
    "four blocks": lambda: Relation(clean_blocks(4, 3)),
    "repeated names": lambda: Relation([[1, 0], [0, 1], [1, 1]], rows=list("aab")),
    "hostile names": lambda: Relation(
        clean_blocks(2, 4), rows=HOSTILE, columns=HOSTILE[::-1], homogeneous=False
    ),
    "same names in another order": same_names_in_another_order,
    "a directed chain": lambda: Relation(np.eye(5, k=1), homogeneous=True),
    "a network with no links": lambda: Relation(np.zeros((3, 3)), homogeneous=True),
    "a network of one": lambda: Relation([[0]], homogeneous=True),
    "unknown cells": with_unknown,
    "counts": lambda: Relation(clean_blocks(2, 3).toarray() * np.arange(1, 7)),
    "two levels of names": lambda: Relation(
        pd.DataFrame(np.eye(4), pd.MultiIndex.from_product([["a", "b"], [1, 2]]))
    ),
}


def one_block(relation):
    return Decomposition(relation, tuple(np.zeros(size, int) for size in relation.shape))


def planted(truth, **fields):
    return Decomposition(truth.relation, (truth.row_clusters, truth.column_clusters), **fields)


def shuffled(relation, seed=0):
    rng = np.random.default_rng(seed)
    rows, columns = (rng.permutation(size) for size in relation.shape)
    return relation.take(rows, rows if relation.homogeneous else columns)


def shown(result):
    """The cells as the picture has them."""
    return result.relation.matrix[result.row_order][:, result.column_order].toarray()
