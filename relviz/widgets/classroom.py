"""The views on one page, for showing to a class."""

from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets

from relviz import datasets
from relviz.widgets import explore
from relviz.widgets.player import steps


def classroom() -> ipywidgets.Tab:
    """A tab for each view, with a menu of examples. An example is solved when it is chosen."""
    figures = [name for name in datasets.names() if datasets.load(name).settings]
    answers = datasets.square_answers(16, 10, 1024, kind="quadruplets").answers
    plays = {name: partial(steps, datasets.load(name)) for name in figures}
    plays["simulated comparisons"] = partial(steps, answers, k=4)
    tables = {name: partial(explore, datasets.load(name)) for name in datasets.names()}
    tables["simulated comparisons"] = partial(explore, answers)
    tables["a file of your own"] = partial(explore)
    return ipywidgets.Tab([_chooser(tables), _chooser(plays)], titles=["Explore", "Step by step"])


def _chooser(examples: Mapping[str, Callable[[], ipywidgets.Widget]]) -> ipywidgets.VBox:
    menu = ipywidgets.Dropdown(options=list(examples), description="Example")
    box = ipywidgets.VBox([menu])
    views: dict[str, ipywidgets.Widget] = {}  # kept, so that coming back loses no edits

    def show(_: object = None) -> None:
        if menu.value not in views:
            views[menu.value] = examples[menu.value]()
        box.children = menu, views[menu.value]

    menu.observe(show, "value")
    show()
    return box
