"""What the explorer opens with: which table, under which method and settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from relviz import datasets
from relviz.api import as_relation
from relviz.core.decomposition import Decomposition
from relviz.core.methods import Method
from relviz.core.relation import Relation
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
        if method in (None, data.method):
            method, settings = settings_shown(data)[0], settings_shown(data)[1] | settings
        data, code = data.relation, f"relation = relviz.Relation(data.relation{flag})"
    elif isinstance(data, str | os.PathLike):
        code = f"relation = relviz.read({os.fspath(data)!r}{flag})"
    relation = as_relation(data, homogeneous)
    return Source(relation, (code,)).solved(*settings_meant(relation, method, settings))


def settings_meant(
    relation: Relation, method: str | None, settings: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """A bundled set opens as its source has it, unless another method is asked for."""
    own = dict(relation.settings)
    own_method = own.pop("method", "blocks")
    if method is None and not settings.keys() <= METHODS[own_method].settings({}).keys():
        method = "blocks"
    return (
        (own_method, own | settings) if method in (None, own_method) else (method or "", settings)
    )


def settings_shown(
    result: Any, table: Mapping[str, Method] = METHODS
) -> tuple[str, dict[str, Any]]:
    """What the controls show for a result, which may come from no method of the table."""
    method = table.get(result.method, next(iter(table.values())))
    return method.name, {p.name: result.settings.get(p.name, p.default) for p in method.parameters}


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
