"""What the explorer opens with: which table, under which method and settings."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from relviz import datasets
from relviz.api import as_relation
from relviz.core.decomposition import Decomposition
from relviz.core.relation import Relation
from relviz.core.settings import Choice, default_method, overridden, stored_in
from relviz.io.reading import read
from relviz.relations.methods import METHODS
from relviz.widgets.stage import Source, Stage


def first_stage(
    data: Any, method: str | None, homogeneous: bool | None, settings: dict[str, Any]
) -> Stage:
    flag = "" if homogeneous is None else f", homogeneous={homogeneous}"
    code = f"relation = relviz.Relation(data{flag})"
    if isinstance(data, Decomposition):
        if not (method or settings or flag):
            return Stage.given(data)
        method, settings = overridden(METHODS, stored_in(data), method, settings)
        data, code = data.relation, f"relation = relviz.Relation(data.relation{flag})"
    elif isinstance(data, str | os.PathLike):
        code = f"relation = relviz.read({os.fspath(data)!r}{flag})"
    relation = as_relation(data, homogeneous)
    return Source(relation, (code,)).solved(*settings_meant(relation, method, settings))


def settings_meant(relation: Relation, method: str | None, settings: dict[str, Any]) -> Choice:
    """A bundled set opens as its source has it, unless the settings are for another method."""
    own, _ = overridden(METHODS, relation.settings, None, {})
    if method is None and not settings.keys() <= METHODS[own].settings({}).keys():
        method = default_method(METHODS)
    return overridden(METHODS, relation.settings, method, settings)


def examples() -> list[dict[str, str]]:
    return [
        {"name": name, "title": " ".join(datasets.load(name).notes)} for name in datasets.names()
    ]


def example(name: str) -> Source:
    return Source(datasets.load(name), (f"relation = relviz.datasets.load({name!r})",), (name,))


def uploaded(name: str, content: bytes, layout: str | None) -> Source:
    name = Path(name).name
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        relation = read(Path(folder, name), layout=layout)
    options = f", layout={layout!r}" if layout else ""
    return Source(relation, (f"relation = relviz.read({name!r}{options})",), (name,))
