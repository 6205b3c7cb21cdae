from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score as ari

import relviz
from relviz import Comparisons
from relviz.comparisons.likelihood import points, votes
from relviz.comparisons.likelihood.checks import Folds
from relviz.comparisons.likelihood.contest import Contest
from relviz.comparisons.likelihood.groups import link, pass_messages
from relviz.comparisons.likelihood.mixture import find_mixture, main_axes
from relviz.comparisons.likelihood.valleys import join_tiles
from relviz.comparisons.likelihood.votes import Ballots, Votes
from relviz.datasets import planted_answers, square_answers


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 1, 0, 2], [3, 2, 3, 4], [5, 6, 5, 0]],
        [[0, 1, 2, 3], [4, 3, 4, 5], [8, 5, 7, 6]],
    ],
)
def test_messages_on_a_tree_match_enumeration(rows):
    rows, g, shares = np.array(rows), 0.7, np.array([0.5, 0.3, 0.2])
    n = rows.max() + 1
    z = np.array(list(product(range(3), repeat=n)))
    i, j, r, s = (z[:, column] for column in rows.T)
    verdicts = np.array([1, -0.5, 0.25])
    weights = shares[z].prod(axis=1) * (1 + g * verdicts * ((i == j) * 1 - (r == s))).prod(axis=1)
    exact = np.array([np.bincount(column, weights) for column in z.T]) / weights.sum()

    graph = link(Votes(n, rows, verdicts.clip(0), -verdicts.clip(max=0)))
    beliefs, margins = np.full((n, 3), 1 / 3), np.empty(len(rows))
    cavities = np.full((graph.members.size, 3), 1 / 3, np.float32)
    for _ in range(8):
        _, item_terms = pass_messages(*graph, cavities, beliefs, shares, g, margins)
    assert np.allclose(beliefs, exact, atol=1e-5)
    evidence = item_terms + np.log1p(g * margins).sum()
    assert evidence == pytest.approx(np.log(weights.sum()), abs=1e-5)


def test_the_points_kernel_matches_the_plain_probabilities():
    rows = square_answers(8, 2, 900, kind="quadruplets", noise=0.2).answers.quadruplets
    positions, counted = np.random.default_rng(0).normal(size=(8, 3)), Ballots.of(rows, 8).tally()
    asked = Counter(frozenset(map(frozenset, (row[:2], row[2:]))) for row in rows.tolist())
    times = [asked[frozenset(map(frozenset, (row[:2], row[2:])))] for row in rows.tolist()]

    def plain(flat):
        return -(
            np.log(points.Points(flat.reshape(8, 3), np.zeros(3), 0.1).predict(rows)) / times
        ).sum()

    value, gradient = points.surprise(counted, positions, 0.1)
    assert value == pytest.approx(plain(positions), rel=1e-5)
    assert np.allclose(gradient.ravel(), approx_fprime(positions.ravel(), plain), atol=1e-3)


def test_the_information_matches_the_plain_slopes():
    rows = np.array([[0, 1, 2, 3], [4, 1, 0, 2], [3, 4, 5, 0]])
    positions = np.random.default_rng(0).normal(size=(6, 2))

    def chances(flat):
        return points.Points(flat.reshape(6, 2), np.zeros(2), 0.1).predict(rows)

    p, slopes = chances(positions), approx_fprime(positions.ravel(), chances)
    plain = (1 / (p * (1 - p)) @ slopes**2).reshape(6, 2).mean(axis=0)
    fit = points.Points(positions, np.zeros(2), 0.1)
    assert np.allclose(points.information(Ballots.of(rows, 6).tally(), fit), plain, rtol=1e-3)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(votes, "CHUNK", 300)
    answers, found = square_answers().answers, []
    for threads in "13":
        monkeypatch.setenv("RELVIZ_THREADS", threads)
        found.append(relviz.cluster(answers).to_frame())
    assert found[0].equals(found[1])


@pytest.mark.parametrize("k", [2, 4, 7])
def test_k_is_chosen_for_separate_groups(k):
    run = planted_answers(300, 0.9, 2000 * k, k=k, noise=0.05)
    result = relviz.cluster(run.answers)
    assert (result.k, result.details["model"]) == (k, "groups")
    assert ari(run.clusters, result.clusters) > 0.95


def test_k_and_the_lapse_are_found_for_points():
    run = square_answers(200, 7, 10_000, noise=0.15)
    result = relviz.cluster(run.answers)
    assert (result.k, result.details["model"]) == (4, "points")
    assert result.details["lapse"] == pytest.approx(0.15, abs=0.05)
    assert ari(run.clusters, result.clusters) > 0.95
    true, mapped = (np.linalg.norm(x[:, None] - x, axis=2) for x in (run.points, result.points))
    assert np.corrcoef(true.ravel(), mapped.ravel())[0, 1] > 0.95


def test_memberships_are_calibrated():
    run = planted_answers(1000, 0.95, 7000)
    result = relviz.cluster(run.answers, k=4)
    right = pd.crosstab(result.clusters.to_numpy(), run.clusters).max(axis=1).sum() / 1000
    assert right < 0.98
    assert result.memberships.max(axis=1).mean() == pytest.approx(right, abs=0.03)


@pytest.mark.parametrize("noise", [0.5, 0], ids=["coin flips", "random similarities"])
def test_no_clusters_are_invented(noise):
    runs = (planted_answers(60, 0, 1500, noise=noise, random_state=seed) for seed in range(20))
    results = [relviz.cluster(run.answers) for run in runs]
    assert sum("support no clusters" in result.summary() for result in results) >= 19


def test_a_given_k_is_filled_and_doubted():
    result = relviz.cluster(planted_answers(30, 0, 300, noise=0.5).answers, k=5)
    assert result.k == 5
    assert "no clear support" in result.summary()


def test_one_cloud_is_one_cluster():
    cloud = np.random.default_rng(0).normal(size=(150, 3))
    result = relviz.cluster(Comparisons.from_points(cloud, 6000))
    assert result.k == 1
    assert result.held_out["accuracy"] > 0.85


def test_repeats_and_twins_do_not_leak_into_the_held_out_score():
    guesses = planted_answers(60, 0, 400, kind="odd-one-out", noise=2 / 3).answers
    twins = np.tile(guesses.quadruplets[:, [0, 1, 3]], (10, 1))
    score = relviz.cluster(twins, model="points").held_out
    assert score["questions"] <= 50
    assert score["accuracy"] < 0.7


def test_outliers_neither_bend_the_clusters_nor_split_one():
    rng = np.random.default_rng(0)
    truth = np.repeat(range(4), [30, 30, 30, 5])
    cloud = np.array([[-6, 0], [0, 0], [6, 0], [0, 0]])[truth] + rng.normal(size=(95, 2))
    cloud[90:] = [[0, 15], [0, -15], [16, 9], [-16, 9], [14, -12]]
    three, four = (
        find_mixture(main_axes(cloud), k, 30, rng).weights.argmax(axis=1) for k in (3, 4)
    )
    assert ari(truth[:90], three[:90]) > 0.95
    assert ari(truth, four) > 0.95


def test_many_tight_clusters_are_not_taken_for_a_cloud():
    rng = np.random.default_rng(0)
    cloud = 10 * np.column_stack(np.divmod(np.arange(500) % 25, 5)) + rng.normal(size=(500, 2))
    assert find_mixture(main_axes(cloud), None, 30, rng).k == 25


@pytest.mark.parametrize("shape", ["line", "ring"])
def test_a_gradient_is_one_group(shape):
    angles = np.arange(120)[:, None] * 2 * np.pi / 120
    places = angles if shape == "line" else np.hstack((np.cos(angles), np.sin(angles)))
    answers = Comparisons.from_points(places, 4000, noise=0.05)
    result = relviz.cluster(answers)
    assert result.k == 1
    assert "gradient" in result.summary()
    assert "no clear support for 3" in relviz.cluster(answers, k=3).summary()


def test_a_gradient_beside_a_cluster_is_two():
    places = np.append(np.linspace(0, 10, 90), np.linspace(16, 17, 30))[:, None]
    result = relviz.cluster(Comparisons.from_points(places, 8000))
    assert ari(places[:, 0] > 13, result.clusters) == 1


@pytest.mark.parametrize("kind", ["triplets", "odd-one-out"])
def test_a_short_line_is_one_cluster_in_one_dimension(kind):
    line = np.arange(40.0)[:, None]
    runs = (
        Comparisons.from_points(line, 1200, kind=kind, noise=0.05, random_state=s) for s in range(8)
    )
    found = [(result.k, result.details.get("dimensions")) for result in map(relviz.cluster, runs)]
    assert found.count((1, 1)) >= 6


@pytest.mark.parametrize(("n", "side", "count"), [(16, 8, 500), (60, 4.5, 2400)])
def test_the_clouds_of_a_small_study_are_found(n, side, count):
    runs = (square_answers(n, side, count, noise=0.05, random_state=seed) for seed in range(10))
    assert sum(relviz.cluster(run.answers).k == 4 for run in runs) >= 8


def test_a_few_clouds_of_many_items_are_not_taken_for_many_tiles():
    cloud = main_axes(square_answers(5000, 6, 1).points)
    assert find_mixture(cloud, None, 100, np.random.default_rng(0)).k == 4


def test_a_flat_cloud_is_not_tiled_with_balls():
    rng = np.random.default_rng(0)
    clouds = (main_axes(rng.normal(size=(60, 3)) * [4, 4, 1]) for _ in range(10))
    assert sum(find_mixture(cloud, None, 30, rng).k == 1 for cloud in clouds) >= 9


def test_wrong_answers_add_no_dimensions():
    runs = (square_answers(100, 6, 3000, noise=0.15, random_state=seed) for seed in range(6))
    assert sum(relviz.cluster(run.answers).details["dimensions"] == 2 for run in runs) >= 4


def test_close_clouds_are_kept_apart_and_tiles_are_joined():
    def count(cloud):
        cloud = main_axes(cloud)
        return join_tiles(cloud, find_mixture(cloud, None, 30, rng)).shape[1]

    rng, sides = np.random.default_rng(0), np.arange(120)[:, None] % 2 * [4, 0]
    assert sum(count(sides + rng.normal(size=(120, 2))) == 2 for _ in range(40)) >= 36
    assert sum(count(rng.random((120, 2)) * [12, 3]) == 1 for _ in range(40)) >= 34


@pytest.mark.parametrize(("n", "k", "strength"), [(50, 3, 0.7), (30, 3, 0.6), (24, 4, 0.8)])
def test_pairs_learnt_by_heart_do_not_hide_the_groups(n, k, strength):
    run = planted_answers(n, strength, 200 * n, k=k)
    result = relviz.cluster(run.answers)
    assert result.k == k
    assert ari(run.clusters, result.clusters) > 0.85


def test_a_cloud_in_many_dimensions_is_not_taken_for_weak_groups():
    clouds = (np.random.default_rng(seed).normal(size=(30, 20)) for seed in range(3))
    assert [relviz.cluster(Comparisons.from_points(x, 6000)).k for x in clouds] == [1, 1, 1]


def test_digits_open_on_a_fine_level():
    pixels, digits = (part[:400] for part in load_digits(return_X_y=True))
    result = relviz.cluster(Comparisons.from_points(pixels, 24_000))
    assert result.k >= 6
    assert ari(digits, result.clusters) > 0.4


def test_asking_again_changes_nothing():
    answers = planted_answers(90, 0.9, 1500, k=3).answers
    once, often = relviz.cluster(answers), relviz.cluster(np.tile(answers.positions, (10, 1)))
    assert once.k == 3
    assert once.to_frame().equals(often.to_frame())


@pytest.mark.parametrize("make", [planted_answers, square_answers])
def test_the_test_questions_choose_nothing(make, monkeypatch):
    answers, fits = make(60, count=2000).answers, []
    ballots, winner = Ballots.of(answers.quadruplets, 60), Contest.winner
    tested = Folds.deal(ballots.rows, 60, np.random.default_rng(0)).test[ballots.numbers]
    monkeypatch.setattr(Contest, "winner", lambda *given: fits.append(winner(*given)) or fits[-1])
    reversed_there = np.where(tested[:, None], answers.positions[:, [0, 2, 1]], answers.positions)
    right, wrong = (relviz.cluster(x).held_out for x in (answers, reversed_there))
    assert right["accuracy"] == pytest.approx(1 - wrong["accuracy"])
    assert np.array_equal(fits[0][0], fits[1][0])


@pytest.mark.parametrize("make", [planted_answers, square_answers])
def test_a_result_settles_only_once_it_is_right(make):
    run = make(80, count=6400)
    results = [relviz.cluster(run.answers.head(count)) for count in (0, 50, 200, 400, 800, 6400)]
    assert all(ari(run.clusters, result.clusters) > 0.9 for result in results if result.settled)
    assert "More answers are needed" in results[1].summary()
    assert "The answers are enough" in results[-1].summary()


def test_the_embedding_takes_as_many_dimensions_as_the_answers_support():
    places = np.random.default_rng(0).normal(size=(60, 24))
    found = relviz.cluster(Comparisons.from_points(places, 40_000)).embedding
    assert found.shape[1] > 12
    assert np.corrcoef(pdist(places), pdist(found))[0, 1] > 0.98


def test_peoples_answers(corpus):
    folder = corpus / "comparisons"
    classes = pd.read_csv(folder / "cars.classes.csv", index_col="name")["class"]
    answers = relviz.read_comparisons(folder / "cars.most_central.csv", items=classes.index)
    for seed, k in product(range(3), (None, 4)):
        result = relviz.cluster(answers, k=k, random_state=seed)
        assert result.k == (k or 3)
        assert ari(classes, result.clusters) > (0.8 if k else 0.7)
    materials = relviz.read_comparisons(folder / "materials.triplets.csv.gz")
    one, other = (relviz.cluster(materials, random_state=seed) for seed in (1, 2))
    assert one.k > 1
    assert ari(one.clusters, other.clusters) > 0.85


@pytest.mark.parametrize("size", [4, 6, 10])
def test_a_few_items_with_a_wide_gap_are_two_clusters(size):
    x = np.append(np.arange(size), 50 + np.arange(size))
    trios = permutations(range(2 * size), 3)
    answers = [(a, b, c) for a, b, c in trios if abs(x[a] - x[b]) < abs(x[a] - x[c])]
    clusters = relviz.cluster(np.array(answers)).clusters.sort_index().to_numpy()
    assert np.array_equal(clusters == clusters[0], x < 50)
