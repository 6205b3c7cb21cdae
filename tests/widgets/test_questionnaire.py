import threading

import pandas as pd
import pytest

import relviz

ITEMS = [f"{kind}{number}" for kind in "abc" for number in range(6)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.csv"


def respond(view, count):
    for _ in range(count):
        anchor, left, right = view.question
        view.answer(right if right[0] == anchor[0] else left)


def test_answers_reach_the_file_and_form_the_groups(path):
    view = relviz.survey(ITEMS, path, respondent="p1")
    respond(view, 150)
    saved = relviz.read_comparisons(path).to_frame()
    assert saved.values.tolist() == view.answers.to_frame().values.tolist()
    assert len(saved) == len(view.result.comparisons) == 150
    assert set(saved["respondent"]) == {"p1"}
    assert pd.to_datetime(saved["time"]).is_monotonic_increasing
    found = view.result.clusters
    assert view.result.k == 3 and set(found.groupby(found.index.str[0]).nunique()) == {1}
    decided = saved[saved["near"].str[0] != saved["far"].str[0]]
    alike = decided[decided["anchor"].str[0] == decided["near"].str[0]]
    assert 0.3 < (alike["side"] == "left").mean() < 0.7
    view.k = 2
    assert view.result.k == 2


def test_a_reopened_survey_resumes(path):
    respond(first := relviz.survey(ITEMS, path), 12)
    first.close()
    respond(again := relviz.survey(ITEMS[::-1], path), 12)
    assert repr(again) == "Survey: 24 answers about 18 items."
    rows = again.answers.positions.tolist()
    assert len({(anchor, frozenset(pair)) for anchor, *pair in rows}) == 24
    with pytest.raises(relviz.InputError, match=r"Line \d+ of answers.csv names"):
        relviz.survey(["x", "y", "z"], path)


def test_undo_takes_back_only_this_views_answers(path):
    mine, theirs = (relviz.survey(ITEMS, path, respondent=who) for who in "pq")
    assert mine.question != theirs.question
    question = mine.question
    respond(mine, 1)
    respond(theirs, 2)
    mine.undo()
    mine.undo()
    assert mine.question == question
    assert mine.answers.context["respondent"].tolist() == ["q", "q"]


def test_a_skipped_question_does_not_come_back(path):
    view, seen = relviz.survey(range(5), path), set()
    for _ in range(15):
        seen.add((view.question.anchor, frozenset(view.question[1:])))
        view.skip()
    assert len(seen) == 15 and len(view.answers) == 0 and view.result.k == 0


def test_three_items_never_run_out_and_keep_their_own_names(path):
    view = relviz.survey([10, 20, 30], path)
    for _ in range(8):
        view.answer(view.question.left)
    assert view.result.items.tolist() == [10, 20, 30] and len(view.answers) == 8


def test_an_answer_that_cannot_be_saved_leaves_the_question(path):
    view = relviz.survey(ITEMS, path)
    question = view.question
    path.write_text("someone's notes")
    with pytest.raises(relviz.InputError, match="not a survey's file"):
        view.answer(question.left)
    assert view.question == question and path.read_text() == "someone's notes"


def test_mistakes_are_named(path):
    with pytest.raises(relviz.InputError, match="no option 'respondant'"):
        relviz.survey(ITEMS, path, respondant="p")
    with pytest.raises(relviz.InputError, match="up to 18"):
        relviz.survey(ITEMS, path, k=19)
    with pytest.raises(relviz.InputError, match="not 'z'"):
        relviz.survey(ITEMS, path).answer("z")


def test_a_static_viewer_gets_a_picture_and_no_file_is_left(path):
    data, _ = relviz.survey(["$a^$", "b", "c"], path)._repr_mimebundle_()
    assert data["image/png"].startswith("iVBOR") and not path.exists()


def test_closing_ends_the_threads_and_keeps_the_answers(path):
    respond(view := relviz.survey(ITEMS, path), 3)
    thread = view._fitter.submit(threading.current_thread).result()
    view.close()
    view.wait()
    thread.join(5)
    assert not thread.is_alive()
    assert view._card is view._groups is None
    assert len(view.answers) == 3
