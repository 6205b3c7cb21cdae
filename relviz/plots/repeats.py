"""Drawing equal rows once, for tables in which thousands of users have the same role."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from relviz.core.arrays import Ints
from relviz.core.side import Side, both_sides
from relviz.plots.text import shortened

if TYPE_CHECKING:
    from relviz.core.decomposition import Decomposition


def without_repeats(result: Decomposition) -> tuple[Decomposition, Ints]:
    """A result with one of each cluster's equal rows and columns, and the rows' old positions."""
    labels = result.row_clusters.to_numpy(), result.column_clusters.to_numpy()
    sides = both_sides(result.relation, labels, result.shared, by_pattern=False)
    orders = result.row_order, result.column_order
    (rows, row_names), (columns, column_names) = map(_firsts, sides, orders)
    smaller = replace(
        result,
        relation=result.relation.take(rows, columns).replace(rows=row_names, columns=column_names),
        labels=(labels[0][rows], labels[1][columns]),
        order=(np.arange(len(rows)), np.arange(len(columns))),
        method="given",
    )
    return smaller, rows


def _firsts(side: Side, order: Ints) -> tuple[Ints, pd.Index]:
    """The first of each set of equal items, in display order, named with the size of the set."""
    keys = np.column_stack((side.labels, side.fingerprints))[order]
    _, first, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
    kept, counts = order[np.sort(first)], counts[np.argsort(first)]
    names = [
        f"{count:,}× {shortened(name)}" if count > 1 else shortened(name)
        for name, count in zip(side.names[kept], counts, strict=True)
    ]
    return kept, pd.Index(names)
