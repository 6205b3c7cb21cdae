"""A display order: alike clusters side by side, dense blocks near the diagonal, members seriated.

The rows are arranged by themselves, first the clusters and then the members of each. The columns
are arranged likewise, but every part is turned to follow the rows.
"""

import numpy as np
from scipy import sparse

from relviz.core.arrays import Floats, Ints
from relviz.core.progress import checkpoint
from relviz.core.seriation import Points, independent_parts, seriate
from relviz.core.side import Side, merge_columns, merge_rows, places, run_starts

# Visits to ones that are always affordable, about a millisecond's worth.
FREE_WORK = 600_000
# A table with this few entries is small enough to be looked at closely.
SMALL = 10_000
# The blocks form a diagonal if this share of the column clusters' excess lies in one block each.
DIAGONAL = 0.7
# The blocks are nested if they fill this share of the staircase that covers them.
NESTED = 0.7


def display_order(rows: Side, columns: Side) -> tuple[Ints, Ints]:
    """Row and column positions, with each cluster in one piece and the unplaced last."""
    by_column = merge_rows(rows.traits, rows.labels)
    table = merge_columns(by_column, rows.trait_labels)
    stairs = _staircase(rows, table)
    # Single columns show which clusters are neighbours even where their blocks do not.
    ranks = stairs[0] if stairs else _lead_clusters(by_column if by_column.nnz <= SMALL else table)
    row_order = _order_members(rows, ranks)
    if rows.shared:
        return row_order, row_order
    checkpoint()
    ranks = stairs[1] if stairs else _follow_clusters(columns, sparse.csr_array(table.T), ranks)
    # The fractions keep different columns from having the same mean.
    heights = places(row_order) + np.sqrt(np.arange(len(row_order)) + 2) % 1 / 100
    guide = columns.ones @ heights / np.maximum(columns.degrees, 1)
    return row_order, _order_members(columns, ranks, -guide if stairs else guide)


def _staircase(rows: Side, table: sparse.csr_array) -> tuple[Ints, Ints] | None:
    """The clusters' places from dense to sparse, if that shows the blocks to be nested."""
    shape = len(rows.sizes), len(rows.other_sizes)
    if rows.by_pattern or min(shape) < 2 or shape[0] * shape[1] > SMALL:
        return None
    area = np.outer(rows.sizes, rows.other_sizes)
    density = table.toarray()[:, : shape[1]] / area
    down, across = (np.argsort(np.average(density, axis, area), kind="stable") for axis in (1, 0))
    density, area = density[down][:, across] - density.min(), area[down][:, across]
    cover = np.maximum.accumulate(np.maximum.accumulate(density, axis=0), axis=1)
    # Counted by cells and by blocks, since one huge block would pass for a staircase by itself.
    if all((density * weight).sum() > NESTED * (cover * weight).sum() for weight in (area, 1)):
        return places(down[::-1]), places(across[::-1])
    return None


def _lead_clusters(table: sparse.csr_array) -> Ints:
    """Each cluster's place, by where its ones lie and not by how many it has."""
    if table.shape[0] < 2:
        return np.zeros(1, np.int64)
    points, together = Points.of(table, table.sum(axis=1)), np.zeros(table.shape[0], np.int64)
    # Parts face along the first axis of all, so that a stray one cannot fold a band in two.
    axis = places(_arrange(points, together, cut=False)).astype(float)
    return places(_arrange(points, together, axis))


def _follow_clusters(side: Side, table: sparse.csr_array, other_ranks: Ints) -> Ints:
    """Each column cluster's place, near to the row clusters in which it is unusually dense."""
    if len(side.sizes) < 2 or len(other_ranks) < 2:
        return _lead_clusters(table)
    own, other = table.tocoo().coords
    ones = table.sum(axis=1)
    expected = ones[own] * side.other_sizes[other] / side.other_sizes.sum()
    excess = np.maximum(table.data - expected, 0) ** 2 / expected + 1e-9
    peak = np.zeros(len(ones))
    np.maximum.at(peak, own, excess)
    moment = np.bincount(own, excess**2 * other_ranks[other], len(ones))
    guide = moment / np.maximum(np.bincount(own, excess**2, len(ones)), 1e-30)
    # On a diagonal all clusters are equally unlike, so their own likeness would only scramble it.
    if peak.sum() >= DIAGONAL * excess.sum():
        return places(np.lexsort((guide, ones == 0)))
    points = Points.of(table, np.sqrt(side.by_cluster(side.mass) * ones))
    return places(_arrange(points, np.zeros(len(ones), np.int64), guide))


def _order_members(side: Side, ranks: Ints, guide: Floats | None = None) -> Ints:
    groups = np.append(ranks, len(ranks))[side.labels]
    # Dividing out half of the activity shows both bands along the diagonal and staircases.
    mass = np.sqrt(side.mass * np.maximum(np.diff(side.traits.indptr), 1))
    return _arrange(Points.of(side.traits, mass, damping=0.3), groups, guide)


def _arrange(
    points: Points, groups: Ints, guide: Floats | None = None, *, cut: bool = True
) -> Ints:
    """Order by group, inside a group by independent part, and inside a part by likeness."""
    parts = independent_parts(points) + 1
    members = np.bincount(parts)
    lead = np.bincount(parts, groups if guide is None else guide) / np.maximum(members, 1)
    lead[0] = np.inf  # the items with no ones
    ranks = places(np.lexsort((-members, lead)))[parts]
    order = np.argsort(groups * len(members) + ranks, kind="stable")
    borders = np.concatenate(([0], run_starts(groups[order], ranks[order]), [len(order)]))

    # A small table is seriated to the last row, and a large one as far as it holds structure.
    passes = FREE_WORK // (len(points.data) + 1)
    rounds = int(np.clip(passes // 16, 3, 60))
    sure_depth = passes // (2 * rounds + 6) if passes < 200 else len(order)
    effort = (rounds, sure_depth, max(sure_depth, 5)) if cut else (4 * rounds, 0, 0)
    guide = np.empty(0) if guide is None else guide
    seriate(points, order, borders, guide, effort, points.scratch())
    return order
