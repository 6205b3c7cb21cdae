import numpy as np
import pytest

from relviz.datasets import planted_answers, square_answers


@pytest.mark.parametrize("delta", [0, 0.5, 0.95])
def test_a_pair_within_a_cluster_wins_as_often_as_delta_says(delta):
    run = planted_answers(600, delta, 40_000)
    anchor, near, far = run.clusters[run.answers.positions].T
    margins = (anchor == near).astype(int) - (anchor == far)
    assert margins[margins != 0].mean() == pytest.approx(delta, abs=0.03)


def test_further_questions_get_the_same_answers():
    run = planted_answers(30, 0.5, 200)
    again = run.ask(run.answers.positions[:, [0, 2, 1]])
    assert np.array_equal(again, run.answers.positions)


def test_the_square_has_equal_clusters_on_its_corners():
    run = square_answers(2000, 6, 0)
    assert np.bincount(run.clusters).tolist() == [500] * 4
    centres = [run.points[run.clusters == c].mean(axis=0) for c in range(4)]
    assert np.round(centres).tolist() == [[0, 0], [0, 6], [6, 0], [6, 6]]
