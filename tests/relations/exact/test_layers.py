from itertools import permutations

import networkx as nx
import numpy as np
import pytest

import relviz
from tests.relations.rough.plain import partition_of, tidy


def random_graphs(count, most):
    rng = np.random.default_rng(0)
    for n in rng.integers(1, most, count):
        yield rng.random((n, n)) < rng.choice([0.5, 1.5, 3]) / n


def strong(matrix):
    return relviz.decompose(matrix, "strong", homogeneous=True)


def test_components_and_layers_match_networkx():
    for matrix in random_graphs(60, 30):
        result, condensed = strong(matrix), nx.condensation(nx.DiGraph(matrix))
        members = nx.get_node_attributes(condensed, "members")
        assert partition_of(result.row_clusters) == tidy(members.values())
        generations = enumerate(nx.topological_generations(condensed.reverse()))
        layers = {x: layer for layer, nodes in generations for n in nodes for x in members[n]}
        assert result.details["layers"]["layer"].to_dict() == layers


def test_the_ones_below_the_diagonal_are_the_feedback_edges_and_lie_inside_cycles():
    for matrix in random_graphs(60, 30):
        result = strong(matrix)
        order, clusters = result.row_order, result.row_clusters.to_numpy()
        below = order[np.argwhere(np.tril(matrix[order][:, order], -1))]
        assert sorted(below.tolist()) == result.details["feedback_edges"].to_numpy().tolist()
        assert (clusters[below[:, 0]] == clusters[below[:, 1]]).all()
        assert (np.diff(clusters[order]) >= 0).all()


def test_small_graphs_get_the_fewest_feedback_edges():
    for matrix in random_graphs(30, 8):
        orders = np.array(list(permutations(range(len(matrix)))))
        fewest = np.tril(matrix[orders[:, :, None], orders[:, None]], -1).sum(axis=(1, 2)).min()
        assert len(strong(matrix).details["feedback_edges"]) == fewest


def test_a_long_shuffled_ring_needs_one_feedback_edge():
    ring = nx.cycle_graph(np.random.default_rng(0).permutation(2000).tolist(), nx.DiGraph)
    assert len(strong(nx.to_scipy_sparse_array(ring, range(2000))).details["feedback_edges"]) == 1


def test_the_summary_and_the_edges_speak_in_names():
    edges = [("app", "db"), ("db", "log"), ("log", "cfg"), ("cfg", "db"), ("db", "cfg")]
    result = relviz.decompose(nx.DiGraph(edges), "strong")
    assert result.details["feedback_edges"].to_numpy().tolist() == [["cfg", "db"]]
    assert "2 layers and 1 cycle (the largest has 3 items)" in result.summary()


def test_a_table_of_two_kinds_is_refused():
    with pytest.raises(relviz.InputError, match="same items as rows and as columns"):
        relviz.decompose(np.ones((3, 4)), "strong")
