"""Kernels that price blocks and changes to the clusters, in nats, and make those changes.

They work on one side at a time. `table[r, layer, s]` adds up the links between two clusters, and
`sums[size, r]` the sizes of a cluster's units. `across` is the other side's `sums`, or the same
array where one partition serves both. Each side ends in empty clusters; the last is the spare.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from relviz.core.arrays import Flags, Floats, Index, Ints
from relviz.core.kernels import inlined, kernel, kernel_with
from relviz.relations.blocks.units import Units

TINY = 1e-9

# Pricing blocks is most of the search's work. These helpers have no calls and no jumps, so a loop
# over blocks compiles to vector instructions, which is about six times faster than `math.lgamma`.
_inlined = partial(inlined, fastmath={"contract"})


class Prices(NamedTuple):
    """The code that blocks are priced in.

    Holding the background's density and its share of the blocks fixed lets each block be priced
    alone. The sum is then an upper bound on the true cost, and a close one after a small change.
    """

    correct_degrees: bool
    shared: bool
    symmetric: bool
    thrift: float = 1.0  # the weight on saying who is in which cluster
    threshold: float = -1.0  # blocks up to this density are pooled
    per_one: float = 0.0  # in the pool
    per_cell: float = 0.0
    pooled: float = 0.0  # for saying that a block is in the pool
    apart: float = 0.0  # or that it is not


@_inlined
def _log(x: float) -> float:
    """Split x into 2ᵉm with m near 1, and sum the series of log m = 2 artanh((m - 1)/(m + 1))."""
    word = np.float64(x).view(np.int64)
    exponent = (word - 0x3FE6A09E667F3BCD) >> 52  # that is √½
    m = np.int64(word - (exponent << 52)).view(np.float64)
    t = (m - 1) / (m + 1)
    s = t * t
    tail = 2 / 9 + s * (2 / 11 + s * (2 / 13 + s * (2 / 15 + s * (2 / 17))))
    series = 2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * tail)))
    return np.float64(np.int32(exponent) * math.log(2) + t * series)


@_inlined
def _log_gamma(x: float) -> float:
    """Stirling's formula with a continued fraction, cut off so as to be right at x = ½."""
    rest = (5 * x * x + 0.6816) / (x * (60 * x * x + 10.1792))
    return (x - 0.5) * _log(x) - x + 0.5 * math.log(2 * math.pi) + rest


@_inlined
def _own_cost(ones: float, cells: float, correct_degrees: bool) -> float:
    """A block with a density of its own, as in `block_bits` or `corrected_bits`."""
    if correct_degrees:
        count = _log((ones + cells) * (ones + cells + 1))
        return count + (ones - 1) * _log(cells) - _log_gamma(ones + 1)
    both = _log_gamma(ones + 0.5) + _log_gamma(cells - ones + 0.5)
    return _log_gamma(cells + 1) - both + math.log(math.pi)


@_inlined
def _cost(ones: float, cells: float, prices: Prices) -> float:
    apart = prices.apart + _own_cost(ones, cells, prices.correct_degrees)
    pooled = prices.pooled + ones * prices.per_one + cells * prices.per_cell
    cost = pooled if ones <= prices.threshold * cells else apart
    return cost if cells > TINY else 0.0


@kernel_with(_nrt=False, fastmath={"reassoc", "contract"})
def absorb_cost(
    a: int, b: Index, table: Floats, sums: Floats, across: Floats, prices: Prices
) -> float:
    """How much dearer cluster b gets by taking in cluster a. Into an empty b, it is a's cost."""
    total = 0.0
    for way in range(table.shape[1] // 2):
        mass, more = sums[1 + way, b], sums[1 + way, a]
        for s in range(table.shape[2]):
            ones, cells = table[b, 2 * way, s], mass * across[2 - way, s] - table[b, 2 * way + 1, s]
            grown = cells + more * across[2 - way, s] - table[a, 2 * way + 1, s]
            change = _cost(ones + table[a, 2 * way, s], grown, prices) - _cost(ones, cells, prices)
            total += 0.0 if prices.shared & ((s == a) | (s == b)) else change
    if prices.shared:  # four blocks meet on the diagonal and become one
        share = 0.5 if prices.symmetric else 1.0
        ones = table[a, 0, a] + table[a, 0, b] + table[b, 0, a] + table[b, 0, b]
        gaps = table[a, 1, a] + table[a, 1, b] + table[b, 1, a] + table[b, 1, b]
        area = (sums[1, a] + sums[1, b]) * (sums[2, a] + sums[2, b])
        total += _cost(share * ones, share * (area - gaps), prices)
        area = sums[1, b] * sums[2, b]
        total -= _cost(share * table[b, 0, b], share * (area - table[b, 1, b]), prices)
    orders = _log_gamma(sums[0, a] + sums[0, b] + 1) - _log_gamma(sums[0, b] + 1)
    # Rounded, so that a tie is a tie whatever order this processor's vectors add up in.
    return float(np.rint((total - prices.thrift * orders) * 2**16) / 2**16)


@_inlined
def _opening_cost(items: float, clusters: int) -> float:
    """What one more cluster adds to the partition's cost, apart from who is in it."""
    return math.log((items - clusters) / (clusters * (clusters + 1)))


@kernel_with(_nrt=False)
def _shift(
    u: int,
    to: Index,
    units: Units,
    labels: Ints,
    other_labels: Ints,
    table: Floats,
    sums: Floats,
    prices: Prices,
) -> None:
    origin, items = labels[u], units.sizes[u, 0]
    for p in range(units.indptr[u], units.indptr[u + 1]):
        s, layer, amount = other_labels[units.neighbour[p]], units.layer[p], units.amount[p] * items
        table[origin, layer, s] -= amount
        if prices.shared and units.neighbour[p] == u:
            table[to, layer, to] += amount
            continue
        table[to, layer, s] += amount
        if prices.shared:  # the same link, seen from its far end
            mirror = layer if prices.symmetric else layer ^ 2
            table[s, mirror, origin] -= amount
            table[s, mirror, to] += amount
    for size in range(3):
        sums[size, origin] -= units.sizes[u, size]
        sums[size, to] += units.sizes[u, size]
    labels[u] = to


@kernel_with(_nrt=False)
def move_units(
    rivals: Ints,
    sure: Flags,
    noise: Floats,
    k: int,
    fewest: int,
    units: Units,
    labels: Ints,
    other_labels: Ints,
    table: Floats,
    sums: Floats,
    across: Floats,
    prices: Prices,
) -> int:
    """Move each unit to the best of its `rivals`, if that is `sure` or proves to be cheaper.

    At least `fewest` of the k clusters remain. Returns how many units moved.
    """
    spare, items, moved = len(table) - 1, 0.0, 0
    for r in range(k):
        items += sums[0, r]
    for u in range(len(labels)):
        origin = best = np.int64(labels[u])
        alone = sums[0, origin] == units.sizes[u, 0]
        if rivals[u, 0] < 0 or (alone and k <= fewest):
            continue
        if sure[u]:
            best = rivals[u, 0] if sums[0, rivals[u, 0]] > 0 else origin
        else:
            _shift(u, spare, units, labels, other_labels, table, sums, prices)
            least = absorb_cost(spare, origin, table, sums, across, prices) - 1e-4 - noise[u]
            if alone:
                least += _opening_cost(items, k - 1)
            for rank in range(rivals.shape[1]):
                rival = rivals[u, rank]
                if rival >= 0 and sums[0, rival] > 0:
                    cost = absorb_cost(spare, rival, table, sums, across, prices)
                    if cost < least:
                        least, best = cost, rival
        if best != labels[u]:
            _shift(u, best, units, labels, other_labels, table, sums, prices)
        moved += best != origin
        k -= alone and best != origin
    return moved


@kernel_with(_nrt=False)
def best_partners(
    start: int,
    stop: int,
    nearest: Ints,
    partners: Ints,
    changes: Floats,
    table: Floats,
    sums: Floats,
    across: Floats,
    prices: Prices,
) -> None:
    """For each cluster, which of its `nearest` is cheapest to join, and the change in cost."""
    for a in range(start, stop):
        changes[a] = np.inf
        for rank in range(nearest.shape[1]):
            cost = absorb_cost(a, nearest[a, rank], table, sums, across, prices)
            if cost < changes[a]:
                partners[a], changes[a] = nearest[a, rank], cost
        changes[a] -= absorb_cost(a, len(table) - 1, table, sums, across, prices)


@kernel_with(_nrt=False)
def join_clusters(
    queue: Ints,
    partners: Ints,
    limit: float,
    forced: bool,
    fewest: int,
    home: Ints,
    table: Floats,
    sums: Floats,
    across: Floats,
    prices: Prices,
) -> int:
    """Join each cluster in `queue` to its partner, and note in `home` where each one ends up.

    Earlier joins change the price, so each is checked again: it must be within `limit`, and must
    shorten the code unless it is `forced`. Returns how many clusters remain, `fewest` or more.
    """
    k, items = len(home), 0.0
    for r in range(k):
        items += sums[0, r]
    for first in queue:
        a, b = home[first], home[partners[first]]
        if a == b or k <= fewest:
            continue
        change = absorb_cost(a, b, table, sums, across, prices)
        change -= absorb_cost(a, len(table) - 1, table, sums, across, prices)
        if change > limit or (not forced and change > _opening_cost(items, k - 1)):
            continue
        for layer in range(table.shape[1]):
            for s in range(table.shape[2]):
                table[b, layer, s], table[a, layer, s] = table[b, layer, s] + table[a, layer, s], 0
            for s in range(len(table) if prices.shared else 0):
                table[s, layer, b], table[s, layer, a] = table[s, layer, b] + table[s, layer, a], 0
        for size in range(3):
            sums[size, b], sums[size, a] = sums[size, b] + sums[size, a], 0
        for r in range(len(home)):
            home[r] = b if home[r] == a else home[r]
        k -= 1
    return k


@kernel
def tally_table(table: Floats, sums: Floats, across: Floats, prices: Prices) -> Floats:
    """The rows of a `Tally`, with costs in nats. All the empty blocks make its first group."""
    width = table.shape[2]
    tally = np.empty((4, len(table) * width + 1))
    ones, cells, cost = np.empty(width), np.empty(width), np.empty(width)
    empty_cells = empty_blocks = empty_cost = 0.0
    groups = 1
    for r in range(len(table)):
        for s in range(width):
            share = 1.0 if not prices.symmetric else 0.5 * (s == r) + (s > r)
            ones[s] = share * table[r, 0, s]
            cells[s] = share * (sums[1, r] * across[2, s] - table[r, 1, s])
        for s in range(width):
            cost[s] = _own_cost(ones[s], cells[s], prices.correct_degrees)
        for s in range(width):
            if ones[s] > 0:
                tally[0, groups], tally[1, groups] = ones[s], cells[s]
                tally[2, groups], tally[3, groups] = 1, cost[s]
                groups += 1
            elif cells[s] > TINY:
                empty_cells += cells[s]
                empty_blocks += 1
                empty_cost += cost[s]
    tally[0, 0], tally[1, 0], tally[2, 0], tally[3, 0] = 0, empty_cells, empty_blocks, empty_cost
    return tally[:, (empty_blocks == 0) * 1 : groups]


@kernel
def log_odds(
    k: int, l: int, layers: int, table: Floats, sums: Floats, across: Floats, prices: Prices
) -> tuple[Floats, Floats]:
    """What each feature of a unit adds to its log-likelihood in each cluster.

    The features are its links, by layer and far cluster, and then its three sizes. Also gives
    the number of densities that each cluster has of its own, outside the pool.
    """
    odds = np.zeros((layers * l + 3, len(table)), np.float32)
    densities = np.zeros(k)
    per_one, per_cell = np.empty(table.shape[2]), np.empty(table.shape[2])
    for r in range(len(table)):
        odds[-3, r] = prices.thrift * math.log(sums[0, r]) if r < k else -1e30
        for way in range(table.shape[1] // 2 if r < k else 0):
            mass = sums[1 + way, r]
            for s in range(table.shape[2]):
                ones = table[r, 2 * way, s]
                cells = mass * across[2 - way, s] - table[r, 2 * way + 1, s]
                if prices.correct_degrees:
                    cell = -(ones + 0.5) / (cells + 0.5)
                    one = _log(-cell)
                else:
                    cell = _log((cells - ones + 0.5) / (cells + 1))
                    one = _log((ones + 0.5) / (cells - ones + 0.5))
                pooled = ones <= prices.threshold * cells
                per_one[s] = -prices.per_one if pooled else one
                per_cell[s] = -prices.per_cell if pooled else cell
            per_mass = 0.0
            for s in range(l):
                odds[2 * way * l + s, r] = per_one[s]
                densities[r] += per_one[s] != -prices.per_one
                per_mass += per_cell[s] * across[2 - way, s]
            for s in range(l if layers > 1 else 0):
                odds[(2 * way + 1) * l + s, r] = -per_cell[s]
            odds[way - 2, r] = per_mass
    return odds, densities


@kernel
def count_blocks(
    start: int,
    stop: int,
    units: Units,
    labels: Ints,
    other_labels: Ints,
    shape: tuple[int, int, int],
) -> Floats:
    """What these units add to the table."""
    table = np.zeros(shape)
    for u in range(start, stop):
        r, items = labels[u], units.sizes[u, 0]
        for p in range(units.indptr[u], units.indptr[u + 1]):
            table[r, units.layer[p], other_labels[units.neighbour[p]]] += units.amount[p] * items
    return table
