import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import relviz
from relviz import Comparisons, InputError
from relviz.datasets import planted_answers, square_answers


def distinct(questions):
    return {(anchor, frozenset(sides)) for anchor, *sides in np.asarray(questions).tolist()}


def test_with_no_answers_every_item_is_asked_about():
    groups = relviz.cluster(Comparisons.from_triplets([], items=list("abcdefgh")))
    questions = relviz.next_questions(groups, 8)
    assert questions.columns.tolist() == ["anchor", "left", "right"]
    assert sorted(questions.anchor) == list("abcdefgh")
    assert (questions.nunique(axis=1) == 3).all()
    assert questions.equals(relviz.next_questions(groups, 8))


def test_questions_repeat_only_when_none_is_left():
    run = planted_answers(5, 0.99, 0, k=2)
    answers = run.answers
    for _ in range(30):
        answers = answers.extended(run.ask(relviz.next_questions(answers, 1)))
    assert len(distinct(answers.positions)) == 30
    assert (relviz.next_questions(answers, 50).nunique(axis=1) == 3).sum() == 50


def test_a_new_item_comes_first_and_sides_give_nothing_away():
    run = planted_answers(100, 0.95, 1500)
    groups = relviz.cluster(Comparisons.from_triplets(run.answers.positions, items=101))
    assert 100 in relviz.next_questions(groups, 10).anchor.to_numpy()
    anchor, left, right = groups.clusters.to_numpy()[relviz.next_questions(groups, 1000)].T
    assert abs(np.mean(anchor == left) - np.mean(anchor == right)) < 0.08


def test_chosen_questions_beat_random_ones():
    def gain(seed):
        run = planted_answers(300, 0.95, 1900, random_state=seed)
        answers = run.answers.head(500)
        for _ in range(14):
            answers = answers.extended(run.ask(relviz.next_questions(answers, 100)))
        chosen, random = (relviz.cluster(given, k=4).clusters for given in (answers, run.answers))
        return ari(run.clusters, chosen) - ari(run.clusters, random)

    assert np.mean([gain(seed) for seed in range(3)]) > 0.1


def test_chosen_questions_do_not_get_stuck_on_too_few_clusters():
    for seed in range(3):
        run = square_answers(100, 6, 0, random_state=seed)
        answers = run.answers
        for _ in range(8):
            answers = answers.extended(run.ask(relviz.next_questions(answers, 150)))
        assert relviz.cluster(answers).k == 4


def test_bad_requests():
    with pytest.raises(InputError, match="3 items"):
        relviz.next_questions(Comparisons.from_triplets([], items=2))
    with pytest.raises(InputError, match="n takes"):
        relviz.next_questions(Comparisons.from_triplets([], items=3), -1)
