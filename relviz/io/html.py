"""One offline page with a result to zoom, hover and search, made of the explorer's own code."""

import json
import os
from base64 import b64encode
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from relviz import frontend
from relviz.core.clustering import Clustering
from relviz.core.decomposition import Decomposition
from relviz.io import groups_scene, scene

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
html {{ color-scheme: light dark; }}
body {{ max-width: 1060px; margin: 20px auto; padding: 0 12px; }}
{styles}
</style>
<body>
<noscript>{title} The picture needs JavaScript.</noscript>
<script type="application/json" id="result">{content}</script>
<script type="module">
{script}
main.render(document.body, JSON.parse(document.getElementById("result").textContent));
</script>
</html>
"""


def write_html(result: Decomposition | Clustering, path: str | os.PathLike[str]) -> None:
    """Write the page. It holds the table's ones or the answers' tallies, names and annotations."""
    content: dict[str, Any]
    if isinstance(result, Clustering):
        entry, sheets = "groups/page.js", ["groups/map.css", "groups/groups.css"]
        content = {"cells": groups_scene.cells(result), "scene": groups_scene.groups_scene(result)}
    else:
        entry, sheets, relation = "viewer/page.js", [], result.relation
        content = {
            "cells": scene.cells(relation),
            "scene": scene.scene(result),
            "strips": [scene.strips(relation.annotations, relation.rows), []],
        }
    page = _PAGE.format(
        title=escape(result.summary().splitlines()[0]),
        styles=frontend.styles("viewer/viewer.css", *sheets),
        script=frontend.script(entry),
        # Without any "<", no name can end the element that holds it.
        content=json.dumps(content, default=_packed).replace("<", r"\u003c"),
    )
    Path(path).write_text(page, "utf-8")


def _packed(array: np.ndarray[Any, Any]) -> dict[str, str]:
    return {"dtype": array.dtype.name, "bytes": b64encode(array.tobytes()).decode()}
