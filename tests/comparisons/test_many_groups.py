import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import betabinom
from sklearn.metrics import adjusted_rand_score as ari

import relviz
from relviz.comparisons.likelihood import candidates, cliques, search
from relviz.comparisons.likelihood.picked import Draws
from relviz.comparisons.likelihood.votes import Ballots
from relviz.datasets import planted_answers, square_answers
from relviz.runtime.errors import LimitError


def triplets(positives, each, noise=0.05, seed=0):
    """Each item as the anchor, with one of its row of `positives` and any negative."""
    rng, n = np.random.default_rng(seed), len(positives)
    anchors = np.arange(n).repeat(each)
    near = [rng.choice(positives[anchor]) for anchor in anchors]
    rows = np.column_stack((anchors, near, rng.integers(n, size=len(anchors))))
    rows = rows[(rows[:, 2:] != rows[:, :2]).all(axis=1)]
    return np.where(rng.random((len(rows), 1)) < noise, rows[:, [0, 2, 1]], rows)


def picked(sizes, each, **options):
    truth = np.repeat(range(len(sizes)), sizes)
    mates = [np.setdiff1d(np.flatnonzero(truth == z), item) for item, z in enumerate(truth)]
    return triplets(mates, each, **options), truth


def test_the_cliques_kernel_matches_plain_gibbs_sampling():
    rng = np.random.default_rng(0)
    ties = np.triu(rng.normal(size=(12, 12)), 1).astype(np.float32)
    ties += ties.T
    chain, draws = cliques.Chain(ties, rng.integers(4, size=12), 4, rng), rng.random((5, 12))
    plain = chain.labels.copy()
    for (_, item), draw in np.ndenumerate(draws):
        chances = np.exp([1.5 * ties[item, plain == label].sum() for label in range(3)]).cumsum()
        plain[item] = np.searchsorted(chances, draw * chances[-1])
    cliques.resample(ties, chain.pulls, chain.labels, 3, 1.5, draws)
    assert np.array_equal(chain.labels, plain)
    assert np.allclose(chain.pulls, np.eye(4)[plain].T @ ties, atol=1e-5)


def test_the_rates_of_a_beta_binomial_are_recovered():
    wins = np.arange(9.0)
    rates = cliques.Rates.of(wins, 8 - wins, 1e6 * betabinom.pmf(wins, 8, 3, 1.5))
    assert rates == pytest.approx((3, 1.5), rel=1e-3)


def test_many_small_groups_are_found_up_to_the_limit(monkeypatch):
    run = planted_answers(120, 0.98, 30_000, k=15)
    result = relviz.cluster(run.answers)
    assert result.k == 15
    assert ari(run.clusters, result.clusters) > 0.95
    assert "limit" not in result.summary()
    monkeypatch.setattr(search, "MAX_FOUND", 10)
    assert "limit of 10 clusters" in relviz.cluster(run.answers).summary()


@pytest.mark.parametrize(
    ("n", "k", "strength", "count"),
    [
        pytest.param(1000, 100, 0.95, 1_200_000, id="a hundred"),
        pytest.param(200, 10, 0.7, 60_000, id="weak"),
        pytest.param(100, 20, 0.98, 60_000, id="behind quirks"),
        pytest.param(600, 20, 0.95, 90_000, id="under half of the pairs"),
    ],
)
def test_groups_that_the_spectrum_cannot_show_are_found(n, k, strength, count):
    run = planted_answers(n, strength, count, k=k)
    result = relviz.cluster(run.answers)
    assert result.k == k
    assert ari(run.clusters, result.clusters) > 0.95


def test_too_few_answers_for_many_groups_give_one_unsettled_cluster():
    result = relviz.cluster(planted_answers(400, 0.95, 30_000, k=40).answers)
    assert (result.k, result.settled) == (1, False)
    assert "too few" in result.summary()
    assert not {"limit", "gradient,", "cloud."} & set(result.summary().split())


def test_the_limit_on_messages_spares_well_covered_pairs(monkeypatch):
    for module in search, candidates:
        monkeypatch.setattr(module, "MAX_MESSAGES", 120_000)
    run = planted_answers(120, 0.98, 30_000, k=15)
    for k in None, 15:
        result = relviz.cluster(run.answers, k=k)
        assert ari(run.clusters, result.clusters) > 0.95
        assert "limit" not in result.summary()
    with pytest.raises(LimitError, match="30,000 × 5"):
        relviz.cluster(run.answers, k=5)
    sparse = planted_answers(800, 0.98, 30_000, k=6).answers
    assert "limit of 4 clusters" in relviz.cluster(sparse, model="groups").summary()
    with pytest.raises(LimitError, match="30,000 × 6"):
        relviz.cluster(sparse, k=6)


def test_the_limit_on_messages_spares_points(monkeypatch):
    for module in search, candidates:
        monkeypatch.setattr(module, "MAX_MESSAGES", 8000)
    assert relviz.cluster(square_answers(200, 8, 4000).answers).k == 4


@pytest.mark.parametrize(
    ("sizes", "each"),
    [
        ([25] * 6, 8),
        ([10] * 20, 5),
        ([4] * 100, 10),
        ([100] * 20, 15),
        ([80, 40, 20] + [6] * 9, 15),
    ],
)
def test_picked_questions_do_not_join_groups(sizes, each):
    answers, truth = picked(sizes, each)
    for k in None, len(sizes):
        result = relviz.cluster(answers, k=k)
        assert result.k == len(sizes)
        assert ari(truth, result.clusters) > 0.97


@pytest.mark.parametrize("k", [1, 2, 7, 30])
def test_picked_questions_give_the_k_that_is_asked_for(k):
    assert relviz.cluster(picked([10] * 12, 10)[0], k=k).k == k


def test_only_the_halves_of_a_picked_group_gain_by_joining():
    answers, truth = picked([6, 8, 10, 12], 10, noise=0.1)
    draws = Draws(Ballots.of(answers[:, [0, 1, 0, 2]], len(truth)).tally())
    halves = np.where((truth == 3) & (np.arange(len(truth)) % 2 == 0), 4, truth)
    alone, together = draws._evidence(halves)
    gains = np.triu(together - alone - alone[:, None], 1)
    assert np.argwhere(gains > 0).tolist() == [[3, 4]]
    assert np.array_equal(draws._joined(halves), truth)


@pytest.mark.parametrize(("near", "each"), [(10, 8), (4, 20)])
def test_near_neighbours_in_one_cloud_are_not_groups(near, each):
    places = np.random.default_rng(0).normal(size=(300, 2))
    neighbours = cdist(places, places).argsort(axis=1)[:, 1 : near + 1]
    assert relviz.cluster(triplets(neighbours, each)).k == 1


def test_questions_asked_in_batches_do_not_split_the_groups():
    rng, truth = np.random.default_rng(0), np.arange(240) % 3
    batches = [rng.choice(30, 3, replace=False) + 30 * (at % 8) for at in range(9000)]
    rows = np.vstack([*batches, *(rng.choice(240, 3, replace=False) for _ in range(1000))])
    near, far = (truth[rows[:, 0]] == truth[rows[:, at]] for at in (1, 2))
    wrong = (far & ~near) ^ (rng.random(len(rows)) < 0.05)
    result = relviz.cluster(np.where(wrong[:, None], rows[:, [0, 2, 1]], rows))
    assert result.k == 3
    assert ari(truth, result.clusters) == 1


@pytest.mark.parametrize("family", [2, 4])
def test_classes_that_look_alike_are_not_taken_for_tiles(family):
    truth = np.arange(300) // 15
    positives = [
        np.flatnonzero(truth // family == z // family).repeat(
            np.where(truth[truth // family == z // family] == z, 10 * family, 1)
        )
        for z in truth
    ]
    answers = triplets([row[row != item] for item, row in enumerate(positives)], 20)
    assert ari(truth, relviz.cluster(answers).clusters) > 0.97


def test_a_k_beyond_the_groups_is_doubted():
    for answers in picked([15] * 8, 15)[0], planted_answers(96, count=20_000, k=8).answers:
        assert "no clear support for 16" in relviz.cluster(answers, k=16).summary()
        assert "no clear support" not in relviz.cluster(answers, k=8).summary()
