from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import relviz
from relviz import Clustering, Comparisons
from relviz.datasets import planted_answers, square_answers
from relviz.order.dendrogram import Dendrogram


@pytest.fixture
def result():
    items = pd.DataFrame({"name": list("abcde"), "cluster": list("vwxyz")})
    answers = Comparisons.from_triplets(map(list, ["abc", "acb", "cda", "abc", "dac"]), items)
    weights = np.array([[0.1, 0.9], [0, 1], [1, 0], [0.6, 0.4], [0, 0]])
    points = np.array([[1.0, 0], [0, 0], [5, 0], [4, 0], [0, 0]])
    return Clustering(answers, np.array([1, 1, 0, 0, -1]), weights, points)


def test_clusters_are_numbered_in_display_order(result):
    assert result.k == 2
    assert result.clusters.to_dict() == {"a": 0, "b": 0, "c": 1, "d": 1, "e": -1}
    assert result.memberships.loc["a"].tolist() == [0.9, 0.1]
    assert result.memberships.loc["e"].isna().all()
    assert result.coordinates.loc["e"].isna().all()


def test_the_frame_is_ordered_and_keeps_clashing_annotations(result):
    frame = result.to_frame()
    assert frame.index.tolist() == list("badce")
    assert frame.loc["d"].tolist() == [1, 0.6, 4, 0, "y"]


def test_contradictions_come_most_confident_first(result):
    found = result.contradictions()
    assert found.index.tolist() == [1, 4]
    assert found.loc[1].tolist() == ["a", "c", "b", pytest.approx(0.81)]


def test_similarity_is_the_share_of_wins(result):
    matrix = result.similarity()
    assert matrix.index.tolist() == list("badce")
    assert matrix.loc["a", "b"] == matrix.loc["b", "a"] == pytest.approx(2 / 3)
    assert np.isnan(matrix.loc["b", "d"])
    pooled = result.similarity(size=3)
    assert pooled.index.tolist() == list("bde")
    assert pooled.loc["b", "d"] == pytest.approx(2 / 5)


def test_the_summary_counts_the_unplaced(result):
    assert repr(result).splitlines() == [
        "2 clusters of 5 items from 5 answers (given)",
        "Unplaced for lack of evidence: 1 item.",
        "  0: 2 items: a, b",
        "  1: 2 items: c, d",
    ]


def test_changing_what_was_read_leaves_the_result_alone(result):
    before = result.to_frame()
    clusters, shares, places = result.clusters, result.memberships, result.coordinates
    clusters += 1
    shares *= 100
    places["mine"] = 0
    pd.testing.assert_frame_equal(result.to_frame(), before)
    with pytest.raises(ValueError, match="read-only"):
        result.order.sort()


def test_a_cluster_keeps_to_one_line_of_the_summary():
    answers = Comparisons.from_triplets([["two\nlines", "b", "c"]])
    result = Clustering(answers, np.zeros(3, int), np.ones((3, 1)), np.zeros((3, 2)))
    assert "two lines" in result.summary().splitlines()[-1]


@pytest.mark.parametrize("make", [planted_answers, square_answers])
def test_levels_nest_in_one_order(make, tmp_path):
    found = relviz.cluster(Comparisons.from_triplets(make(40).answers.positions, items=41))
    assert found.levels[: found.level + 1] == [1, 2, 3, 4]
    levels = [found.cut(k) for k in (*found.levels, 40)]
    assert [level.k for level in levels] == [*found.levels, 40]
    for coarse, fine in pairwise(levels):
        assert (coarse.clusters.groupby(fine.clusters).nunique() == 1).all()
        assert np.array_equal(fine.order, found.order)
        assert (np.diff(fine.clusters.iloc[fine.order[:-1]]) >= 0).all()
        assert fine.memberships[:40].idxmax(axis=1).equals(fine.clusters[:40])
        assert fine.levels[fine.level] == fine.k
    assert found.cut(7).cut(4) is found
    found.cut(7).save(tmp_path / "seven.relviz")
    assert relviz.load(tmp_path / "seven.relviz").cut(4).clusters.equals(found.clusters)
    with pytest.raises(relviz.InputError, match="only 40 items"):
        found.cut(41)


def test_coarser_levels_join_the_nearest_clusters():
    places = np.repeat([0, 10, 40, 50], 10)[:, None] + np.random.default_rng(0).normal(size=(40, 2))
    found = relviz.cluster(Comparisons.from_points(places, 4000))
    assert found.k == 4
    assert sorted(found.cut(2).clusters.groupby(places[:, 0] > 25).mean()) == [0, 1]


def test_a_tree_of_more_points_than_are_linked_keeps_their_clusters():
    truth = np.arange(300) % 3
    points = 20 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(300, 3))
    assert Dendrogram.ward(points, most=40).has_level(truth)


@pytest.mark.parametrize("size", [4, 5, 11, 39])
def test_no_pool_of_similarity_crosses_a_border(size):
    places = np.repeat([0, 20, 40, 60], [20, 11, 6, 3])[:, None] + np.linspace(0, 1, 40)[:, None]
    result = relviz.cluster(relviz.Comparisons.from_points(places, 4000), k=4)
    firsts = result.to_frame().drop_duplicates("cluster").index
    pooled = result.similarity(size).index
    assert len(pooled) == pooled.nunique() == size
    assert set(firsts) <= set(pooled)
