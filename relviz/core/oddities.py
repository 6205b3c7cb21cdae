"""Whole rows, columns and clusters that stand apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from relviz.core.arrays import Floats, Ints
from relviz.core.fit import CHUNK, RIVALS, Fit

_CLUSTER_COLUMNS = ["side", "cluster", "size", "bits", "members", "nearest", "has", "lacks"]


def odd_items(fit: Fit, n: int | None) -> pd.DataFrame:
    """Items by the bits that they cost for being unlike their cluster."""
    side = fit.side
    placed = np.flatnonzero(side.labels >= 0)
    items = placed[np.argsort(-fit.misfit[placed].round(6), kind="stable")[:n]]
    table = {
        "cluster": side.labels[items],
        "bits": fit.misfit[items],
        "ones": side.degrees[items],
        "usual": (side.by_cluster(side.degrees) / side.sizes)[side.labels[items]],
        "confidence": fit.confidence[items],
        "runner_up": fit.weighing.rival[items],
    }
    return pd.DataFrame(table, side.names[items])


def tiny_clusters(fits: Sequence[Fit], n: int | None) -> pd.DataFrame:
    """Tiny clusters, by the bits that a member would cost more in the nearest larger cluster."""
    found = [
        (bits, fit, c, near) for fit in fits for bits, c, near in zip(*_tiny(fit), strict=True)
    ]
    found.sort(key=lambda entry: -round(entry[0], 6))
    return pd.DataFrame([_explain(*entry) for entry in found[:n]], columns=_CLUSTER_COLUMNS)


def _tiny(fit: Fit) -> tuple[Floats, Ints, Ints]:
    """The bits, number and nearest larger cluster of each tiny cluster."""
    labels, sizes = fit.side.labels, fit.side.sizes
    # Tiny is three items, or else under both 1% of all and the median cluster. In either case it is
    # at most a third of the size that an item is used to.
    few = max(3, min(len(labels) / 100, float(np.median(sizes)))) if len(sizes) else 0
    usual = (sizes**2).sum() / max(sizes.sum(), 1)
    is_tiny = np.append(sizes <= min(few, usual / 3), False)
    tiny, items = np.flatnonzero(is_tiny), np.flatnonzero(is_tiny[labels])
    if not len(tiny):
        return np.empty(0), tiny, tiny
    large = np.argsort(-sizes, kind="stable")[: 2 * RIVALS]
    loss = np.zeros((len(tiny), len(large)))
    for chunk in np.array_split(items, 1 + len(items) // CHUNK):
        lost = fit.weighing.own[chunk, None] - fit.log_likelihoods(chunk, large)
        np.add.at(loss, np.searchsorted(tiny, labels[chunk]), lost)
    loss[sizes[large] <= sizes[tiny, None]] = np.inf
    return loss.min(axis=1) / sizes[tiny] / np.log(2), tiny, large[loss.argmin(axis=1)]


def _explain(bits: float, fit: Fit, cluster: int, nearest: int) -> list[Any]:
    side, blocks = fit.side, fit.views[0]
    others = np.unique(blocks.member_ones[[cluster, nearest]].indices)
    here, there = (blocks.shares(np.full(len(others), c), others) for c in (cluster, nearest))
    ranking = np.argsort(there - here, kind="stable")
    gap, names = (here - there)[ranking], side.other_names[others[ranking]]
    return [
        "columns" if side.axis else "rows",
        cluster,
        side.sizes[cluster],
        bits,
        side.names[side.labels == cluster].tolist(),
        nearest,
        names[gap > 0.5].tolist(),
        names[gap < -0.5][::-1].tolist(),
    ]
