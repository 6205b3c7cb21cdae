"""Each tool's row and column labels for a relation. Only the tool that is asked for is imported.

Every tool first solves a small case, untimed, so that loading its code does not count against it.
"""

import os
import warnings

import numpy as np
from scipy import sparse

warnings.simplefilter("ignore")


def relviz_blocks(matrix, homogeneous, k, seed, /, **settings):
    import relviz

    relation = relviz.Relation(matrix, homogeneous=homogeneous)
    result = relviz.decompose(relation, random_state=seed, **settings)
    return result.row_clusters.to_numpy(), result.column_clusters.to_numpy()  # ordering included


def relviz_given_k(matrix, homogeneous, k, seed):
    degrees = matrix.sum(axis=1)
    uneven = bool(degrees.std() > degrees.mean() / 2)  # the advice in docs/methods.md
    return relviz_blocks(matrix, homogeneous, k, seed, k=k[0], correct_degrees=uneven)


def graph_tool(matrix, homogeneous, k, seed):
    import graph_tool.all as gt

    gt.seed_rng(seed + 1)
    n, symmetric = matrix.shape[0], homogeneous and not (matrix != matrix.T).nnz
    r, c = (sparse.triu(matrix) if symmetric else matrix).nonzero()
    graph = gt.Graph(
        n if homogeneous else sum(matrix.shape), directed=homogeneous and not symmetric
    )
    graph.add_edge_list(np.c_[r, c if homogeneous else c + n])
    side = graph.new_vp("int", vals=np.arange(graph.num_vertices()) >= n)
    model = {"deg_corr": False, "pclabel": side, "clabel": side}
    labels = gt.minimize_blockmodel_dl(graph, state_args=model).get_blocks().a.copy()
    return labels[:n], labels[-matrix.shape[1] :]


def without_empties(solve):
    """Spectral methods divide by degrees, so empty rows and columns get a cluster of their own."""

    def solved(matrix, homogeneous, k, seed):
        rows, columns = matrix.sum(axis=1) > 0, matrix.sum(axis=0) > 0
        matrix = matrix if rows.all() and columns.all() else matrix[rows][:, columns]
        model = solve(k, seed).fit(matrix.astype(float))
        labels = np.full(len(rows), max(k)), np.full(len(columns), max(k))
        labels[0][rows], labels[1][columns] = model.row_labels_, model.column_labels_
        return labels

    return solved


@without_empties
def biclustering(k, seed):
    from sklearn.cluster import SpectralBiclustering

    # The defaults keep 3 of 6 vectors, which is too few for many clusters.
    vectors = {"n_components": max(6, min(k)), "n_best": max(3, min(k) - 1)}
    tuned = os.environ["TOOL"].endswith("tuned")
    return SpectralBiclustering(k, random_state=seed, **(vectors if tuned else {}))


@without_empties
def coclustering(k, seed):
    from sklearn.cluster import SpectralCoclustering

    return SpectralCoclustering(k[0], random_state=seed)


def k_means(matrix, homogeneous, k, seed):
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    rows = KMeans(k[0], n_init=10, random_state=seed).fit_predict(normalize(matrix.astype(float)))
    return rows, np.arange(matrix.shape[1])


def leiden(matrix, homogeneous, k, seed):
    from sknetwork.clustering import Leiden

    model = Leiden(random_state=seed, return_probs=False, return_aggregate=False)
    model.fit(sparse.csr_matrix(matrix), force_bipartite=not homogeneous)
    return (model.labels_,) * 2 if homogeneous else (model.labels_row_, model.labels_col_)


def sparsebm(matrix, homogeneous, k, seed):
    from sparsebm import LBM

    np.random.seed(seed)  # noqa: NPY002 (it draws from the global generator)
    model = LBM(*k, verbosity=0, use_gpu=False)
    model.fit(sparse.csr_matrix(matrix.astype(float)))
    return model.row_labels, model.column_labels


def run(indptr, indices, width, homogeneous, k, seed):
    shape = len(indptr) - 1, width
    matrix = sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=shape)
    rows, columns = TOOL(matrix, homogeneous, tuple(k.tolist()), seed)
    return {"rows": rows, "columns": columns}


TOOL = globals()[os.environ["TOOL"].removesuffix("_tuned")]
_small = np.kron(np.eye(4), np.ones((15, 10))) * 0.7 + 0.05 > np.random.default_rng(0).random(
    (60, 40)
)
TOOL(sparse.csr_array(_small), False, (4, 4), 0)
