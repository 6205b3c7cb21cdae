"""What the front end draws, as dicts of JSON values and arrays: see frontend/matrix/layout.js."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from relviz.core.arrays import Ints
from relviz.core.errors import InputError
from relviz.core.relation import Relation

MOST_MARKS = 2000


def texts(names: Iterable[Any]) -> list[str]:
    return [" / ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]


def sparse_rows(matrix: Any, weighted: bool = False) -> dict[str, Any]:
    """A matrix's nonzero cells. If `weighted`, their values are kept too, and lie within ±1."""
    matrix = sparse.csr_array(matrix)
    narrow = np.uint16 if matrix.shape[1] <= 2**16 else np.uint32
    rows = {"starts": matrix.indptr.astype(np.int32), "columns": matrix.indices.astype(narrow)}
    return rows | ({"weights": np.rint(127 * matrix.data).astype(np.int8)} if weighted else {})


def cells(relation: Relation) -> dict[str, Any]:
    """The part that no clustering changes. Its size follows the ones, not the cells."""
    return {
        "names": [texts(relation.rows), texts(relation.columns)],
        "ones": sparse_rows(relation.matrix),
        "unknown": sparse_rows(relation.unknown) if relation.unknown.nnz else None,
    }


def arrangement(
    order: Ints, clusters: Any, names: Mapping[int, str] | None = None
) -> dict[str, Any]:
    """One side's order and borders. `clusters` are numbered in display order, with -1 last."""
    clusters = np.asarray(clusters)
    sizes = np.bincount(clusters[clusters >= 0])
    return {
        "order": np.asarray(order, np.int32),
        "borders": np.concatenate(([0], np.cumsum(sizes))).astype(np.int32),
        "labels": [(names or {}).get(cluster, str(cluster)) for cluster in range(len(sizes))],
    }


def strips(colors: Any, names: pd.Index) -> list[dict[str, Any]]:
    """A colour strip for a Series, or for each column of a frame, aligned with `names`."""
    if colors is None:
        return []
    if isinstance(colors, Mapping):
        colors = pd.Series(colors)
    if isinstance(colors, pd.Series):
        colors = colors.to_frame("value" if colors.name is None else colors.name)
    if not isinstance(colors, pd.DataFrame):
        raise InputError(
            f"Colours come from a Series or DataFrame indexed by name, not {type(colors).__name__}."
        )
    if colors.index.has_duplicates:
        twice = colors.index[colors.index.duplicated()][0]
        raise InputError(
            f"The colours name {twice!r} more than once. Keep one value for each name."
        )
    # As objects, whole numbers stay whole where names are missing.
    aligned = colors.astype(object).reindex(names)
    return [_strip(name, values) for name, values in aligned.items()]


def _strip(name: Any, values: pd.Series) -> dict[str, Any]:
    kinds = values.value_counts().index  # the commonest take the first colours, as in `plot`
    codes = kinds.get_indexer(pd.Index(values, dtype=object))
    shades = None
    numeric = pd.api.types.infer_dtype(kinds) in ("integer", "floating", "mixed-integer-float")
    if numeric and len(kinds) > 8:  # a few numbers are most likely codes for classes
        numbers = kinds.to_numpy(float)
        finite = numbers[np.isfinite(numbers)]
        shades = np.interp(numbers, (finite.min(), finite.max()), (0, 1)).round(3).tolist()
    return {
        "name": texts([name])[0],
        "codes": codes.astype(np.int32),
        "values": texts(f"{kind:.6g}" if isinstance(kind, float) else kind for kind in kinds),
        "shades": shades,
    }
