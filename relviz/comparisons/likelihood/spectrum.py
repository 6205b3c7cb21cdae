"""The leading eigenvectors of the net wins, from which both models start."""

from typing import NamedTuple

import numpy as np

from relviz.comparisons.geometry import Cutter, leading_eigenpairs, unit_rows
from relviz.comparisons.likelihood.votes import Votes
from relviz.runtime.arrays import Floats, Ints

FEW_VECTORS = 8
EDGE, SLOPE = 1.03, 1.15  # of noise: its highest eigenvalue, and that over its eighth


class Spectrum(NamedTuple):
    """Eigenvalues, in units of the largest that noise would give, and their vectors."""

    values: Floats
    vectors: Floats

    @property
    def likely_k(self) -> int:
        """k clusters lift k − 1 eigenvalues out of the noise."""
        return max(int((self.values > 1).sum()) + 1, 2)

    @property
    def blank(self) -> bool:
        """Whether nothing stands out, so that messages would have nothing to start from."""
        return bool(self.values[0] < min(EDGE, SLOPE * self.values[:FEW_VECTORS][-1]))

    def labels(self, k: int, rng: np.random.Generator) -> Ints:
        vectors = self.vectors[:, : k - 1]
        return Cutter(unit_rows(vectors) if k > 2 else vectors, rng).labels(k)

    def positions(self, dimensions: int) -> Floats:
        return np.asarray(self.vectors[:, :dimensions] * np.sqrt(len(self.vectors)) / 2)


class Starts:
    """Labels and positions from a spectrum that grows as needed, from `least` vectors on."""

    def __init__(self, votes: Votes, least: int, most: int, rng: np.random.Generator) -> None:
        self._votes, self._rng, count = votes, rng, max(least, FEW_VECTORS)
        self.spectrum = find_spectrum(votes, count, rng)
        while count < most and self.spectrum.likely_k > count - 2:
            self.spectrum = find_spectrum(votes, count := min(4 * count, most), rng)

    def labels(self, k: int) -> Ints:
        return self._with(k).labels(k, self._rng)

    def positions(self, dimensions: int) -> Floats:
        return self._with(dimensions).positions(dimensions)

    def _with(self, count: int) -> Spectrum:
        if self.spectrum.vectors.shape[1] < min(count, self._votes.n):
            self.spectrum = find_spectrum(self._votes, 2 * count, self._rng)
        return self.spectrum


def find_spectrum(votes: Votes, count: int, rng: np.random.Generator) -> Spectrum:
    """Of the centred net wins, scaled so that much-asked items do not take over."""
    n, net = votes.n, votes.by_pair(np.subtract(*votes.records))
    energy = net.power(2).sum(axis=1) + 1e-9
    scale = (energy + energy.mean())[:, None] ** -0.5
    level = np.full((n, 1), n**-0.5)

    def times(v: Floats) -> Floats:
        w = scale * (net @ (scale * (v - level * (level.T @ v))))
        return np.asarray(w - level * (level.T @ w))

    values, vectors = leading_eigenpairs(times, n, count, rng)
    return Spectrum(values * np.sqrt(energy.mean()), vectors)
