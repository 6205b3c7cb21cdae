import json

import pytest

import relviz
from tests.comparisons.test_methods import AWKWARD


@pytest.mark.parametrize("name", [name for name in AWKWARD if name != "no items"])
def test_awkward_answers_open_in_the_explorer(name):
    view = relviz.explore(AWKWARD[name])
    view.wait()
    json.dumps(view.get_state(), default=len, allow_nan=False)
    assert view._error == ""
    assert view.result.clusters.equals(relviz.cluster(AWKWARD[name]).clusters)


def test_without_items_there_is_nothing_to_explore():
    with pytest.raises(relviz.InputError, match="nothing to explore"):
        relviz.explore(AWKWARD["no items"])
