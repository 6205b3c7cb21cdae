"""What the views and the command line make of a new entry in a table of methods."""

import numpy as np
import pytest

import relviz
from relviz.cli import main
from relviz.comparisons.methods import METHODS as COMPARISON_METHODS
from relviz.core.methods import Method, Parameter
from relviz.relations.methods import METHODS
from relviz.widgets.explorer import Explorer
from relviz.widgets.groups import GroupsExplorer
from relviz.widgets.player import Player


def solve(relation, bands, n_init):
    return relviz.Decomposition(relation, [np.arange(size) % bands for size in relation.shape])


@pytest.fixture
def women(monkeypatch):
    parameters = Parameter("bands", "integer", 3, ""), Parameter("n_init", "integer", 7, "")
    monkeypatch.setitem(METHODS, "new", Method("new", "", f"{__name__}:solve", parameters))
    return relviz.datasets.load("southern_women")


def test_an_entry_is_all_that_a_method_needs(women, capsys):
    view = relviz.explore(women, "new")
    view.set_state({"bands": 4})
    assert view.result.k == (4, 4)
    assert [control["name"] for control in view._methods[-1]["parameters"]] == ["bands", "n_init"]
    assert main(["decompose", "southern_women", "--method", "new", "--bands", "4"]) == 0
    assert view.result.summary() in capsys.readouterr().out


def test_a_shared_parameter_takes_each_methods_default_until_it_is_set(women):
    view = relviz.explore(women, "rough")
    for view.method, expected in (("blocks", 1), ("rough", None), ("new", 7), ("blocks", 1)):
        assert view.result.settings.get("n_init") == expected
    view.n_init, view.method = 2, "new"
    assert view.result.settings["n_init"] == 2


@pytest.mark.parametrize(
    ("table", "view"), [(METHODS, Explorer), (COMPARISON_METHODS, GroupsExplorer)]
)
def test_no_parameter_hides_a_name_of_a_view(table, view):
    names = {parameter.name for method in table.values() for parameter in method.parameters}
    assert not names & {*dir(view), *dir(Player)}
