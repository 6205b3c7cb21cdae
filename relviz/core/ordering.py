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
# The blocks form a diagonal if this share of the column clusters' excess lies in one block each.
DIAGONAL = 0.7
# How far activity is divided out before clusters, and then members, are compared.
A, B, D = 0.5, 0.0, 1.0


def display_order(rows: Side, columns: Side) -> tuple[Ints, Ints]:
    """Row and column positions, with each cluster in one piece and the unplaced last."""
    table = merge_columns(merge_rows(rows.traits, rows.labels), rows.trait_labels)
    row_ranks = _rank_clusters(rows, table)
    row_order = _order_members(rows, row_ranks)
    if rows.shared:
        return row_order, row_order
    checkpoint()
    column_ranks = _follow_clusters(columns, sparse.csr_array(table.T), row_ranks)
    # The fractions keep different columns from having the same mean.
    heights = places(row_order) + np.sqrt(np.arange(len(row_order)) + 2) % 1 / 100
    guide = heights @ rows.ones / np.maximum(np.diff(columns.ones.indptr), 1)
    return row_order, _order_members(columns, column_ranks, guide)


def _rank_clusters(side: Side, table: sparse.csr_array, guide: Floats | None = None) -> Ints:
    """Each cluster's place, given the ones in each block."""
    if len(side.sizes) < 2:
        return np.zeros(1, np.int64)
    mass = side.by_cluster(side.mass)
    mass = mass ** (1 - A) * table.sum(axis=1) ** A
    return places(_arrange(Points.of(table, mass), np.zeros(len(mass), np.int64), guide))


def _follow_clusters(side: Side, table: sparse.csr_array, other_ranks: Ints) -> Ints:
    """Each column cluster's place, near to the row clusters in which it is unusually dense."""
    if len(side.sizes) < 2 or len(other_ranks) < 2:
        return _rank_clusters(side, table)
    own, other = table.tocoo().coords
    ones = table.sum(axis=1)
    expected = ones[own] * side.other_sizes[other] / side.other_sizes.sum()
    excess = np.maximum(table.data - expected, 0) ** 2 / expected + 1e-9
    weight, peak = np.bincount(own, excess, len(ones)), np.zeros(len(ones))
    np.maximum.at(peak, own, excess)
    guide = np.bincount(own, excess**2 * other_ranks[other], len(ones))
    guide /= np.maximum(np.bincount(own, excess**2, len(ones)), 1e-30)
    # On a diagonal all clusters are equally unlike, so their own likeness would only scramble it.
    if peak.sum() >= DIAGONAL * weight.sum():
        return places(np.lexsort((guide, ones == 0)))
    return _rank_clusters(side, table, guide)


def _order_members(side: Side, ranks: Ints, guide: Floats | None = None) -> Ints:
    groups = np.append(ranks, len(ranks))[side.labels]
    mass = side.mass ** (1 - B) * np.maximum(np.diff(side.traits.indptr), 1) ** B
    return _arrange(Points.of(side.traits, mass, damping=D), groups, guide)


def _arrange(points: Points, groups: Ints, guide: Floats | None) -> Ints:
    """Order by group, inside a group by independent part, and inside a part by likeness."""
    parts = independent_parts(points) + 1
    members = np.bincount(parts)
    mean_group = np.bincount(parts, groups) / np.maximum(members, 1)
    lead = mean_group if guide is None else np.bincount(parts, guide) / np.maximum(members, 1)
    lead[0] = np.inf  # the items with no ones
    ranks = places(np.lexsort((-members, lead)))[parts]
    order = np.argsort(groups * len(members) + ranks, kind="stable")
    borders = np.concatenate(([0], run_starts(groups[order], ranks[order]), [len(order)]))

    passes = FREE_WORK // (len(points.data) + 1)
    rounds = int(np.clip(passes // 16, 3, 60))
    sure_depth = passes // (2 * rounds + 6) if passes < 200 else len(order)
    effort = rounds, sure_depth, max(sure_depth, 5)
    seriate(
        points, order, borders, np.empty(0) if guide is None else guide, effort, points.scratch()
    )
    return order
