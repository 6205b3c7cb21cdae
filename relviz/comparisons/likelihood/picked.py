"""Groups, when the questions were picked to set an item beside one of its kind.

Among triplets of anchor, positive and negative, two of many groups are seldom opposed, so the
answers alone let them be joined at no cost. What keeps them apart is that neither supplies the
other's positives. So here the pairs are modelled as drawn: a share of the winners from inside a
group, another share of the losers too, and the rest from anywhere else.
"""

from collections.abc import Callable
from operator import attrgetter

import numpy as np
from scipy.special import betainc, softmax, xlogy

from relviz.comparisons.geometry import one_hot
from relviz.comparisons.likelihood.groups import Groups, sharpness_of
from relviz.comparisons.likelihood.spectrum import FEW_VECTORS, Spectrum
from relviz.comparisons.likelihood.votes import Votes
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.progress import checkpoint

SUSPECT = 0.3  # between 0 for random questions and 1 for picked ones
PICKED = 2.2  # times chance. It takes five groups, and fewer are opposed often enough anyway.
BY_CHANCE, BORDERS = 0.05, 0.25  # borders a group: twice what chance gives, and what tiles have
AGAIN = 2.0  # times as many repeated wins as if all pairs over a border were alike
STEPS = 8  # of mean field, which move the beliefs half of the way so that no pair swaps for ever
ROUNDS = 2  # of moving items and joining groups, in turn


class PickedGroups(Groups):
    """A fit whose `evidence` counts which questions were asked, as well as their answers."""

    def refitted(self, votes: Votes) -> "PickedGroups":
        return Draws(votes).fit(self.labels, self.k)


def seem_picked(votes: Votes, spectrum: Spectrum) -> bool:
    """Whether the pairs that the spectrum puts together were asked about more, besides winning."""
    vectors = spectrum.vectors[:, : max(spectrum.likely_k - 1, FEW_VECTORS // 2)]
    asked, net = (votes.by_pair(f(*votes.records)) @ vectors for f in (np.add, np.subtract))
    return bool(np.vdot(vectors, asked) > SUSPECT * np.vdot(vectors, net))


def are_picked(unseen: Votes, fit: Groups) -> bool:
    """Whether pairs inside a group are asked about far more than by chance, group for group."""
    labels = fit.labels
    firsts, seconds = labels[unseen.rows.reshape(-1, 2).T]
    rarities = unseen.n / np.bincount(labels)[firsts[firsts == seconds]]
    return bool(rarities.sum() > PICKED * len(firsts))


def are_tiles(votes: Votes, labels: Ints) -> bool:
    """Whether the positives are merely near neighbours, which cut a cloud or a line into tiles.

    Tiles have borders, over which pairs win more than strays do. So have classes that look alike,
    but there any pair may win, and between tiles the same few win again and again.
    """
    k, sizes = labels.max() + 1, np.bincount(labels)
    between = np.triu_indices(k, 1)
    wins, losses = (table[between] for table in votes.tables(labels))
    usual = _share(wins.sum(), wins.sum() + losses.sum())
    borders = np.count_nonzero(betainc(wins + 1e-9, losses + 1, usual) < BY_CHANCE / k)
    i, j = labels[votes.pairs.items.T]
    strays = votes.records[0][i != j]
    evenly = wins * (wins - 1) / np.outer(sizes, sizes)[between].clip(1)
    return bool(borders > BORDERS * k and strays @ (strays - 1) > AGAIN * evenly.sum() + k)


class Draws:
    """How often each pair was drawn to win and to lose, if busy items are drawn the more."""

    def __init__(self, votes: Votes) -> None:
        self._votes, self._counts = votes, [votes.by_pair(x) for x in votes.records]
        self._activity = (votes.mentions + 1) / (votes.mentions + 1).sum()

    def find(self, cut: Callable[[int], Ints], room: int, most: int) -> PickedGroups:
        """The best groups from ever finer cuts, until there is twice the `room` that they need."""
        best = self._mended(cut(room))
        while room < min(2 * best.k, most):
            room = min((3 * room + 1) // 2, most)
            best = max(best, self._mended(cut(room)), key=attrgetter("score"))
        return best

    def fit(self, start: Ints, k: int) -> PickedGroups:
        """The `k` groups near the labels `start`."""
        beliefs = target = one_hot(start, k)
        for _ in range(STEPS):
            checkpoint()
            pulls, masses = np.log(beliefs.sum(axis=0) + 1e-9), self._activity @ beliefs
            for counts in self._counts:
                links = counts @ beliefs
                inside, outside = _log_rates(_share(np.vdot(links, beliefs), links.sum()), masses)
                pulls = pulls + links * (inside - outside)
            target = softmax(pulls, axis=1)
            beliefs = (beliefs + target) / 2
        labels = target.argmax(axis=1)
        evidence = self._evidence(labels)[0].sum()
        return PickedGroups(target, sharpness_of(self._votes.backing(labels)), float(evidence))

    def _mended(self, labels: Ints) -> PickedGroups:
        """The groups near these labels, which may have split some of them."""
        for _ in range(ROUNDS):
            labels = self._joined(self.fit(labels, int(labels.max()) + 1).occupied().labels)
        return self.fit(labels, int(labels.max()) + 1)

    def _joined(self, labels: Ints) -> Ints:
        """Join the groups that gain most by each other, for as long as any gain."""
        while True:
            alone, together = self._evidence(labels)
            gains = together - alone - alone[:, None] + np.diag(np.full(len(alone), -np.inf))
            partners, own = gains.argmax(axis=1), np.arange(len(alone))
            mutual = (partners[partners] == own) & (gains.max(axis=1) > 0)
            if not mutual.any():
                return labels
            renamed = np.where(mutual, np.minimum(own, partners), own)
            labels = np.unique(renamed, return_inverse=True)[1][labels]

    def _evidence(self, labels: Ints) -> tuple[Floats, Floats]:
        """The log evidence of each group, and of each two if they were one."""

        def united(x: Floats) -> Floats:
            return np.asarray(x + x[:, None] - np.diag(x))  # a group with itself stays as it is

        sizes, masses = (united(1.0 * np.bincount(labels, x)) for x in (None, self._activity))
        evidence = xlogy(sizes, sizes / len(labels))
        for table in self._votes.tables(labels):
            own = table.diagonal()
            kept, ends = united(own) + 2 * (table - np.diag(own)), united(table.sum(axis=0))
            inside, outside = _log_rates(_share(own.sum(), table.sum()), masses)
            evidence += (kept * inside + (ends - kept) * outside) / 2
        return evidence.diagonal(), evidence


def _share(part: float, whole: float) -> float:
    return (part + 1) / (whole + 2)


def _log_rates(share: float, masses: Floats) -> tuple[Floats, Floats]:
    """How much likelier than by chance a partner is inside a group of each mass, and outside it."""
    masses = masses.clip(1e-9, 1 - 1e-9)
    return np.log(share / masses), np.log((1 - share) / (1 - masses))
