"""The search: grow too many clusters, let them settle, then kick and settle until nothing helps."""

import math
from collections.abc import Sequence

import numpy as np

from relviz.core.arrays import Ints
from relviz.core.progress import checkpoint
from relviz.relations.blocks.clusters import Clusters
from relviz.relations.blocks.units import Problem

MOST_CLUSTERS = 2048  # on a side; the table of blocks is dense


class Search:
    """One seeded search. `wanted` is the number of clusters on each side, or None to choose it."""

    def __init__(self, problem: Problem, wanted: Sequence[int | None], seed: Sequence[int]) -> None:
        self.problem, self.wanted, self.rng = problem, wanted, np.random.default_rng(seed)
        self.sides = list(range(len(problem.sides)))

    def run(self, start: list[Ints] | None = None) -> Clusters:
        """The best clusters found, from `start` or else from nothing."""
        one = Clusters.one(self.problem)
        if start is None:
            found = [self._improved(self._grown(one.copy()))]
            # A small table can afford new starts, until two agree on what is best.
            while len(found) < 48_000 // self._work(found[0]):
                found.append(self._improved(self._grown(one.copy())))
                found.sort(key=lambda clusters: clusters.bits)
                if found[0].bits == found[1].bits:
                    break
        else:
            given = Clusters(self.problem, start)
            found = [given, self._improved(given.copy())]
        return min([one, *found], key=lambda c: c.bits if self._fits(c) else math.inf)

    def _grown(self, clusters: Clusters) -> Clusters:
        """Double the clusters until that gains next to nothing.

        The first splits may show nothing yet. Where rows have few ones, the clusters worth having
        are small and show only far down.
        """
        most = max(self.problem.counts)
        sparse = self.problem.links < 16 * most
        depth = np.clip(math.log2(most / 30), 4, 9) if sparse else 4
        best_gain = 0.0
        for level in range(1, 20):
            before, k = clusters.bits, clusters.k.copy()
            self._split(clusters, self.sides, share=1)
            clusters.reprice(pooling=False)
            self._sweep(clusters, 2, careful=False)
            checkpoint(f"growing, {_shown(clusters)}")
            gain, stuck = before - clusters.bits, sum(clusters.k) < 1.1 * sum(k)
            if stuck or (level >= depth and gain <= best_gain / 20):
                break
            best_gain = max(best_gain, gain)
        # Rows and columns that noise has split hold each other in place, unless pushed. Weak
        # clusters of sparse rows would not survive a hard push, and too many of them would hide
        # in the pool. Where the background is quite empty, though, the pool is the evidence.
        pooling = not sparse or most < 500 or clusters.pool.threshold == 0
        self._push(clusters, 1.1 if sparse else 1.8, pooling)
        return clusters

    def _push(self, clusters: Clusters, thrift: float, pooling: bool = True) -> None:
        """Join and move with extra weight on the cost of the partitions, while any will join."""
        clusters.reprice(pooling, thrift)
        while self._join(clusters):
            self._sweep(clusters, 1)
            clusters.reprice(pooling, thrift)

    def _improved(self, best: Clusters) -> Clusters:
        """Repeat a kick while it helps, then go on to the next. Small losses are walked through."""
        self._settle(best)
        kicks = [self._divide, self._squeeze, self._shake, self._peel, self._regroup, self._melt]
        cheapness = min(600_000 / self._work(best), 20)
        patience = min(sum(self.problem.counts) / 2, 5 + cheapness)
        current, turn, failures, returns = best, 0, 0, 0
        # Coming back to the same answer is better evidence than finding a worse one.
        while failures < patience and returns < (cheapness / 4) ** 1.5:
            scale = abs(best.bits)
            current = (current if current.bits < best.bits + 0.3 * scale**0.5 else best).copy()
            kicks[turn % len(kicks)](current, self.rng.permutation(self.sides).tolist())
            current.reprice()
            self._sweep(current, 2)
            self._settle(current)
            if current.bits > best.bits and sum(current.k) > sum(best.k):
                self._push(current, thrift=1.6)  # splits of noise may be hiding a real one
                self._settle(current)
            gain = (best.bits - current.bits) / (scale or 1)
            if gain > self._worthwhile(best):
                failures = returns = 0
            else:
                turn, failures = turn + 1, failures + 1
                returns += current.k == best.k and gain > -1e-4
            best = current if gain > 0 else best
            checkpoint(f"refining, {_shown(best)}")
        return best

    def _divide(self, clusters: Clusters, sides: list[int]) -> None:
        """Split every cluster. Two that were joined by mistake may take many steps to show."""
        steps = 4 + min(12, 800_000 // self._work(clusters))
        self._split(clusters, sides, share=1, steps=steps)

    def _shake(self, clusters: Clusters, sides: list[int], heat: float = 1.2) -> None:
        """Split a few clusters, then anneal: make moves at random, and ever fewer bad ones."""
        self._split(clusters, sides, share=0.25)
        while heat > 0.35:
            clusters.reprice()
            for side in sides:
                noise = heat * self.rng.logistic(size=self.problem.counts[side])
                clusters.move(side, self.wanted[side] or 1, careful=True, noise=noise)
            heat -= 0.14

    def _peel(self, clusters: Clusters, sides: list[int]) -> None:
        """Give single units clusters of their own, above all those with many copies."""
        for side in sides:
            for _ in range(1 + 12 // clusters.k[side]):
                copies, labels = self.problem.sides[side].sizes[:, 0], clusters.labels[side]
                lots = self.rng.exponential(size=len(copies)) / copies**2
                lowest = np.full(clusters.k[side], np.inf)
                np.minimum.at(lowest, labels, lots)
                if len(chosen := self._choose(clusters, side, share=1)):
                    clusters.split(side, chosen, 1.0 * (lots == lowest[labels]), 0, by_cell=False)

    def _squeeze(self, clusters: Clusters, sides: list[int]) -> None:
        """Let weak clusters join others, or lose their members to several."""
        self._push(clusters, thrift=2.0)
        self._sweep(clusters, 3)

    def _regroup(self, clusters: Clusters, sides: list[int]) -> None:
        """Join the most alike clusters on one side, and split them anew."""
        clusters.join(sides[0], 1, share=0.4, forced=True)
        self._sweep(clusters, 1)
        self._split(clusters, sides[:1], share=1)

    def _melt(self, clusters: Clusters, sides: list[int]) -> None:
        """Join the most alike clusters, and shake hard."""
        for side in sides:
            clusters.join(side, 1, share=0.3, forced=True)
        self._shake(clusters, sides, heat=2.0)

    def _settle(self, clusters: Clusters) -> None:
        """Join and move until neither gains much, and there are as many clusters as are wanted."""
        for side, wanted in enumerate(self.wanted):
            while clusters.k[side] < (wanted or 1):
                self._split(clusters, [side], share=1)
        before = math.inf
        while True:
            clusters.reprice()
            bits = clusters.bits
            joined = self._join(clusters)
            if not joined and before - bits <= self._worthwhile(clusters) / 3 * abs(bits):
                return
            if not self._sweep(clusters, 1) and not joined:
                return
            before = bits

    def _join(self, clusters: Clusters) -> int:
        return sum(
            clusters.join(side, wanted or 1, share=0.5, forced=wanted is not None)
            for side, wanted in enumerate(self.wanted)
        )

    def _sweep(self, clusters: Clusters, most: int, careful: bool = True) -> bool:
        """Move units up to `most` times over. Says whether many were still moving."""
        for _ in range(most):
            moved = sum(clusters.move(s, self.wanted[s] or 1, careful) for s in self.sides)
            if moved <= sum(self.problem.counts) // 500:
                return False
        return True

    def _split(self, clusters: Clusters, sides: list[int], share: float, steps: int = 4) -> None:
        """Split the first side by its cells, and the second by the first's new clusters."""
        for side in sides:
            if len(chosen := self._choose(clusters, side, share)):
                places = self.rng.standard_normal(self.problem.counts[side])
                clusters.split(side, chosen, places, steps, by_cell=side == sides[0])

    def _choose(self, clusters: Clusters, side: int, share: float) -> Ints:
        """A random `share` of the clusters that can be split, as far as there is room."""
        divisible = np.flatnonzero(np.bincount(clusters.labels[side]) > 1)
        room = max(MOST_CLUSTERS - clusters.k[side], 0)
        return self.rng.permutation(divisible)[: min(math.ceil(share * len(divisible)), room)]

    def _work(self, clusters: Clusters) -> int:
        """About what a sweep costs. Effort goes by this and never by the clock, which varies."""
        blocks = clusters.k[0] * clusters.k[-1]
        return self.problem.links + 3 * sum(self.problem.counts) + 20 * blocks + 10_000

    def _worthwhile(self, clusters: Clusters) -> float:
        """The share of the bits that a step must save to earn another: more with many blocks."""
        return 1e-4 * max(1, clusters.k[0] * clusters.k[-1] / 50_000)

    def _fits(self, clusters: Clusters) -> bool:
        return all(wanted in (None, k) for wanted, k in zip(self.wanted, clusters.k, strict=True))


def _shown(clusters: Clusters) -> str:
    return f"{' × '.join(map(str, clusters.k))} clusters"
