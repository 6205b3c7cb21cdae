"""Clusters under search, and the three things that can be done to them: move, join and split."""

import copy
import math
from typing import Self

import numpy as np
from scipy.special import gammaln

from relviz.core.arrays import Floats, Ints
from relviz.core.kernels import in_chunks
from relviz.core.scores import LN2, Pool, Tally, best_pool, block_bits, partition_bits
from relviz.relations.blocks import exact, proposals
from relviz.relations.blocks.exact import TINY, Prices
from relviz.relations.blocks.units import Problem

CHUNK = 1_000_000  # steps of work that are worth handing to a thread
RIVALS = 2  # clusters that a move is priced for
PARTNERS = 4  # clusters that a join is priced for


class Clusters:
    """A label for each unit on each side, with the table of blocks kept up to date."""

    k: list[int]
    _sums: list[Floats]
    _table: Floats
    _side: int  # the one that runs down the table
    _score: tuple[Pool, float] | None

    def __init__(self, problem: Problem, labels: list[Ints]) -> None:
        self.problem = problem
        self.labels = [_renumber(side) for side in labels]
        self.prices = Prices(problem.correct_degrees, len(labels) == 1, problem.symmetric)
        self._recount(0)

    @classmethod
    def one(cls, problem: Problem) -> Self:
        """Everything in one block."""
        return cls(problem, [np.zeros(count, int) for count in problem.counts])

    def copy(self) -> Self:
        other = copy.copy(self)
        other.k, other._table = self.k.copy(), self._table.copy()
        other.labels = [side.copy() for side in self.labels]
        other._sums = [side.copy() for side in self._sums]
        return other

    @property
    def bits(self) -> float:
        """What the search minimises. With degrees corrected, it leaves out the cost of those."""
        return self._scored()[1]

    @property
    def pool(self) -> Pool:
        return self._scored()[0]

    def blocks(self) -> tuple[Floats, Floats]:
        """The ones and the area of each block, as row clusters × column clusters."""
        table, sums, across, _ = self._facing(0)
        k, l = self.k[0], self.k[-1]
        return table[:k, 0, :l], np.outer(sums[1, :k], across[2, :l]) - table[:k, 1, :l]

    def reprice(self, pooling: bool = True, thrift: float = 1.0) -> None:
        """Price changes against today's background. `thrift` above 1 favours fewer clusters."""
        corrected, shared, symmetric, *_ = self.prices
        self.prices = Prices(corrected, shared, symmetric, thrift)
        if pooling and (pool := self.pool).size:
            per_cell = float(pool.density) if corrected else -math.log1p(-pool.density)
            share = (pool.size + 0.5) / (pool.blocks + 1)
            self.prices = self.prices._replace(
                threshold=float(pool.threshold) * (1 + TINY),
                per_one=-math.log(pool.density) - (0 if corrected else per_cell),
                per_cell=per_cell,
                pooled=-math.log(share),
                apart=-math.log1p(-share),
            )

    def move(self, side: int, fewest: int, careful: bool, noise: Floats | None = None) -> int:
        """Move units to clusters that suit them better, and say how many moved.

        A `careful` sweep prices close calls exactly, and keeps the `fewest` clusters. `noise` is
        added to the cost of leaving.
        """
        units, k, l = self.problem.sides[side], self.k[side], self.k[side - 1]
        if k == 1:
            return 0
        labels, far = self.labels[side], self.labels[side - 1]
        n, blocks = len(units.sizes), self._facing(side)
        noise = np.zeros(n) if noise is None else noise
        odds, densities = exact.log_odds(k, l, self.problem.layers, *blocks)
        doubts = np.zeros(k)
        if careful:
            # A member sways each of its cluster's densities by about its share of the cluster.
            doubts = 2 * np.minimum(4 * densities + 8, l) / self._sums[side][0, :k]
            doubts[np.bincount(labels) == 1] = 1e20
        rivals, sure = np.empty((n, RIVALS if careful else 1), np.int64), np.empty(n, bool)
        size = int(CHUNK / ((len(units.neighbour) / n + 8) * (4 + k / 8)))
        arguments = units, labels, far, l, odds, doubts, noise, rivals, sure
        in_chunks(proposals.find_rivals, n, size, *arguments)
        if not careful:  # so many move that counting anew, on threads, is quicker than updating
            self.labels[side] = _renumber(np.where(sure, rivals[:, 0], labels))
            self._recount(side)
            return int(np.count_nonzero(sure))
        moved = exact.move_units(rivals, sure, noise, k, fewest, units, labels, far, *blocks)
        if moved:
            self._drop_empty(side)
        return moved

    def join(self, side: int, fewest: int, share: float, forced: bool) -> int:
        """Let the `share` of clusters with the best partners join them, and say how many did.

        Unless they are `forced`, only joins that shorten the code are made.
        """
        k, l = self.k[side], self.k[side - 1]
        if k <= fewest:
            return 0
        blocks, masses = self._facing(side), self._sums[side][1:, :k].sum(axis=0) + TINY
        nearest = np.empty((k, min(k - 1, PARTNERS)), np.int64)
        size = max(256, 16 * CHUNK // (k * l))
        in_chunks(proposals.find_nearest, k, size, self._roots(side), masses, nearest)
        partners, changes = np.empty(k, np.int64), np.empty(k)
        in_chunks(exact.best_partners, k, CHUNK // (50 * l), nearest, partners, changes, *blocks)
        queue, home = np.argsort(changes, kind="stable")[: math.ceil(share * k)], np.arange(k)
        limit = changes[queue[-1]] + 1e-4
        if exact.join_clusters(queue, partners, limit, forced, fewest, home, *blocks) < k:
            self.labels[side] = home.astype(np.uint32)[self.labels[side]]
            self._drop_empty(side)
        return k - self.k[side]

    def split(self, side: int, chosen: Ints, places: Floats, steps: int, by_cell: bool) -> None:
        """Cut each `chosen` cluster in two, along the way in which its members differ most.

        That is found from the units' `places` in `steps` of power iteration. Members are compared
        by their share of each far cluster or, to see what those do not yet show, `by_cell`.
        """
        units, labels, k = self.problem.sides[side], self.labels[side], self.k[side]
        picked = np.bincount(chosen, minlength=k) > 0
        members = np.flatnonzero(picked[labels])
        members = members[np.argsort(labels[members].astype(np.uint16), kind="stable")]
        counts = np.bincount(labels)[picked]
        bounds, places = np.concatenate(([0], counts.cumsum())), places[members]
        if steps:
            groups, l = self.labels[side - 1], self.k[side - 1]
            if by_cell:
                groups, l = np.arange(len(groups), dtype=np.uint32), len(groups)
            size = int(CHUNK / ((len(units.neighbour) / k + 8) * 4 * steps))
            arguments = bounds, members, units, groups, l, self.problem.layers, steps, places
            in_chunks(proposals.project_members, len(counts), size, *arguments)
        labels[members[_upper_parts(places, bounds[:-1], counts)]] += np.uint32(k)
        self.labels[side] = _renumber(labels)
        self._recount(side)

    def _scored(self) -> tuple[Pool, float]:
        if self._score is None:
            ones, cells, blocks, nats = exact.tally_table(*self._facing(self._side))
            cost = corrected_bits if self.problem.correct_degrees else block_bits
            pool = best_pool(Tally(ones, cells, blocks, nats / LN2), cost)
            bits = pool.bits + sum(partition_bits(sums[0]) for sums in self._sums)
            self._score = pool, round(bits, 4)  # so that equal codes tie
        return self._score

    def _roots(self, side: int) -> Floats:
        """Each cluster's densities, on a scale where chance moves them all alike. Pooled is 0."""
        table, sums, across, prices = self._facing(side)
        k, l = self.k[side], self.k[side - 1]
        ways = []
        for way in range(table.shape[1] // 2):
            ones, gaps = table[:k, 2 * way : 2 * way + 2, :l].transpose(1, 2, 0)
            masses = np.abs(across[2 - way, :l, None])
            cells = np.maximum(masses * sums[1 + way, :k] - gaps, TINY)
            densities = np.divide(ones, cells, dtype=np.float32)
            roots = np.sqrt(
                densities, where=densities > prices.threshold, out=np.zeros_like(densities)
            )
            roots = roots if prices.correct_degrees else np.arcsin(roots.clip(max=1))
            ways.append(roots * np.sqrt(masses, dtype=np.float32))
        return np.ascontiguousarray(np.concatenate(ways))

    def _facing(self, side: int) -> tuple[Floats, Floats, Floats, Prices]:
        """The last arguments of the kernels, with `side` down the table."""
        if side != self._side:
            self._table, self._side = self._table.T.copy(), side
        return self._table, self._sums[side], self._sums[side - 1], self.prices

    def _recount(self, side: int) -> None:
        self.k = [int(labels.max()) + 1 for labels in self.labels]
        self._sums = [
            np.array([np.bincount(labels, size, _padded(k)) for size in units.sizes.T])
            for units, labels, k in zip(self.problem.sides, self.labels, self.k, strict=True)
        ]
        units, n = self.problem.sides[side], len(self.labels[side])
        shape = _padded(self.k[side]), max(self.problem.layers, 2), _padded(self.k[side - 1])
        chunks = 1 + len(units.neighbour) // max(CHUNK // 2, 10 * math.prod(shape))
        own = units, self.labels[side], self.labels[side - 1]
        tables = in_chunks(exact.count_blocks, n, math.ceil(n / chunks), *own, shape)
        self._table, self._side, self._score = sum(tables[1:], tables[0]), side, None

    def _drop_empty(self, side: int) -> None:
        self._score = None
        empty = self._sums[side][0] == 0
        k = len(empty) - int(np.count_nonzero(empty))
        if k < self.k[side]:
            kept = np.argsort(empty, kind="stable")[: _padded(k)]
            self.k[side] = k
            self.labels[side] = ((~empty).cumsum() - 1).astype(np.uint32)[self.labels[side]]
            self._sums[side], self._table = self._sums[side].take(kept, axis=1), self._table[kept]
            if self.prices.shared:
                self._table = self._table.take(kept, axis=2)


def corrected_bits(ones: Floats, expected: Floats) -> Floats:
    """A block's cost with degrees corrected: how many ones it has, and where they fall.

    The count e has the chance x / ((e + x)(e + x + 1)), where x is what the degrees alone would
    give. Its tail is heavy, because a small clean block holds thousands of times that.
    """
    count = np.log((ones + expected) * (ones + expected + 1) / expected)
    return np.asarray((count + ones * np.log(expected) - gammaln(ones + 1)) / LN2)


def _upper_parts(places: Floats, starts: Ints, counts: Ints) -> Ints:
    """Two-means within each run of `places`. A run of two or more always ends up in two parts."""
    middle = np.add.reduceat(places, starts) / counts
    for _ in range(2):
        high = places > np.repeat(middle, counts)
        upper = np.add.reduceat(high, starts, dtype=int)
        middle = np.add.reduceat(places * high, starts) / np.maximum(2 * upper, 1)
        middle += np.add.reduceat(places * ~high, starts) / np.maximum(2 * (counts - upper), 1)
    high[starts] ^= upper % counts == 0
    return np.flatnonzero(high)


def _padded(k: int) -> int:
    """Room for k clusters and a spare, in whole vectors."""
    return (k // 8 + 1) * 8


def _renumber(labels: Ints) -> Ints:
    numbers: Ints = ((np.bincount(labels) > 0).cumsum() - 1).astype(np.uint32)
    return numbers[labels]
