"""What every method for comparisons promises."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import relviz
from relviz import Comparisons, InputError
from relviz.comparisons.methods import METHODS
from relviz.datasets import square_answers
from relviz.plots.figures import picture

every_method = pytest.mark.parametrize("method", METHODS)

AWKWARD = {
    "no items": Comparisons.from_triplets([]),
    "no answers": Comparisons.from_triplets([], items=list("abcd")),
    "one answer": Comparisons.from_triplets([list("abc")], items=list("abcd")),
    "one question, often": Comparisons.from_triplets([list("abc")] * 3000),
    "a contradiction": Comparisons.from_triplets([list("abc"), list("acb")]),
    "a circle": Comparisons.from_triplets([list("abc"), list("bca"), list("cab")]),
    "the diagonal": Comparisons.from_quadruplets([list("aaab"), list("aabb")], list("abc")),
    "all cancel": Comparisons.from_triplets(
        [[i, i + a, i + b] for i in range(250) for a, b in ((1, 2), (2, 1))]
    ),
}


@every_method
@pytest.mark.parametrize("kind", ["triplets", "quadruplets", "odd-one-out", "most-central"])
def test_far_clusters_are_found(method, kind):
    run = square_answers(24, 20, 3000, kind=kind)
    result = relviz.cluster(run.answers, method, k=4)
    assert adjusted_rand_score(run.clusters, result.clusters) == 1
    assert np.array_equal(result.memberships.idxmax(axis=1), result.clusters)


@every_method
@pytest.mark.parametrize("k", [None, 1, 3])
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_answers_give_a_valid_result(name, k, method):
    answers = AWKWARD[name]
    if k and k > len(answers.items):
        with pytest.raises(InputError, match="k takes at most"):
            relviz.cluster(answers, method, k=k)
        return
    quick = {} if method == "likelihood" else {"n_init": 2, "max_cycles": 5}
    result = relviz.cluster(answers, method, k=k, **quick)
    placed = result.clusters >= 0
    assert np.array_equal(placed, answers.mentions > 0)
    assert np.allclose(result.memberships[placed].sum(axis=1), 1)
    assert np.isfinite(result.coordinates[placed]).all(axis=None)
    assert len(result.to_frame()) == len(result.similarity()) == len(answers.items)
    assert len(result.contradictions()) <= len(answers)
    if k is None and method == "likelihood":
        assert picture(result, dpi=20).startswith(b"\x89PNG")


@every_method
def test_unmentioned_items_change_nothing(method):
    rows = square_answers(16, 10, 800).answers.positions
    alone = relviz.cluster(rows, method, k=4).clusters
    padded = relviz.cluster(Comparisons.from_triplets(rows + 2, items=20), method, k=4).clusters
    assert padded.tolist() == [-1, -1, *alone, -1, -1]


@every_method
def test_sets_never_compared_are_reported(method):
    rows = square_answers(8, 10, 100).answers.positions
    assert "2 sets" in relviz.cluster(np.vstack((rows, rows + 8)), method, k=2).summary()


@every_method
def test_a_result_is_repeatable_and_survives_saving(method, tmp_path):
    answers = square_answers(20, 4, 600, noise=0.05).answers
    relviz.cluster(answers, method, k=3).save(tmp_path / "x.relviz")
    loaded, again = relviz.load(tmp_path / "x.relviz"), relviz.cluster(answers, method, k=3)
    assert loaded.to_frame().equals(again.to_frame())
    assert loaded.summary() == again.summary()


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2.5}, {"modle": "points"}, {"model": "x"}])
def test_bad_parameters_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        relviz.cluster([[0, 1, 2]], **options)


def test_the_default_needs_no_heavy_library():
    code = (
        "import sys, relviz; relviz.next_questions(relviz.cluster([[0, 1, 2]] * 9));"
        "print({'sklearn', 'matplotlib', 'cvxpy', 'networkx', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
