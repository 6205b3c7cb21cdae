"""Many small groups, which are too faint for the spectrum and too many for messages.

Where many pairs have been compared, a group shows as a clique of pairs that nearly always win.
Gibbs sampling grows such cliques from the pairs' records, however many answers made those.
"""

from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, gammaln, softmax

from relviz.comparisons.geometry import one_hot
from relviz.comparisons.likelihood.groups import Groups, sharpness_of
from relviz.comparisons.likelihood.votes import Votes
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.kernels import kernel_with
from relviz.runtime.progress import checkpoint

QUIRKS = (0.02, 0.5)  # the least and most correlation between two results of one pair
FEWEST = 6  # fewer groups are large enough for the spectrum
SPARE = 2  # labels for each group that may be there: a clique forms far sooner in an empty one
PACE, DRAWS = 10, 5000  # the fewest sweeps with each number of labels, and the fewest draws
ROUNDS = 3  # of learning the rates inside the groups, and withdrawing labels again
COOL, COLD = 1.2, 10.0  # times the odds: for cliques to hold while labels are many, and to settle
PRICE = 2.0  # of a group, in log evidence, so that a near tie goes to fewer groups
SAMPLES = 20  # sweeps that are averaged into beliefs, after as many to forget the start
NEGLIGIBLE = -12.0  # the log of a label's chance, beside the likeliest's


class Rates(NamedTuple):
    """A beta distribution of the pairs' rates of wins, as wins and losses seen beforehand."""

    wins: float
    losses: float

    @classmethod
    def of(cls, wins: Floats, losses: Floats, pairs: Ints) -> "Rates":
        """By moments, from so many `pairs` with each record."""
        played = wins + losses
        mean = (pairs @ wins + 1) / (pairs @ played + 2)
        # The correlation between two results of one pair fixes the spread.
        excess = pairs @ ((wins - mean * played) ** 2 / (mean * (1 - mean)) - played)
        correlation = np.clip(excess / (pairs @ (played * (played - 1)).clip(0) + 1), *QUIRKS)
        return cls(mean * (1 / correlation - 1), (1 - mean) * (1 / correlation - 1))

    def log_chances(self, wins: Floats, losses: Floats) -> Floats:
        return np.asarray(betaln(self.wins + wins, self.losses + losses) - betaln(*self))


CLEAR = Rates(5.0, 0.5)  # inside a group, until groups are found to learn it from


class SmallGroups(Groups):
    """A fit to the pairs' records. Its `evidence` is that of the likeliest labels alone."""

    @property
    def score(self) -> float:
        return self.evidence  # no shares were fitted, so there is no price

    def refitted(self, votes: Votes) -> "SmallGroups":
        return Cliques(votes).fit(self.labels, self.k)


class Cliques:
    """What the pairs' records say about partitions, with each pair as one piece of evidence."""

    def __init__(self, votes: Votes) -> None:
        self._votes, (self._kinds, self._records) = votes, votes.distinct_records
        self._everywhere = np.bincount(self._kinds)
        self._usual = Rates.of(*self._records, self._everywhere).log_chances(*self._records)

    def support(self, fit: Groups) -> float:
        """How much likelier the records are with the fit's partition than with none, as a log."""
        inside = self._inside(fit.labels)
        parts = inside, self._everywhere - inside
        gain = sum(pairs @ self._log_odds(Rates.of(*self._records, pairs)) for pairs in parts)
        return float(gain - np.log1p(inside.sum()))  # BIC's price for a second distribution

    def evidence(self, fit: Groups) -> float:
        """The log Bayes factor of the fit's partition against none."""
        return self.support(fit) + _log_prior(fit.labels)

    def choose(self, fits: Iterable[Groups]) -> Groups:
        """Needless groups pay by catching the pairs' quirks, unless each pair counts once."""
        return max(fits, key=lambda fit: self.support(fit) + _thrifty_prior(fit.labels))

    def find(self, counts: range, rng: np.random.Generator) -> SmallGroups:
        """The best groups in one of these `counts`."""
        n = self._votes.n
        count = max(min(SPARE * counts[-1], n // 2), counts[-1])
        labels = Chain(self._ties(CLEAR), rng.integers(count, size=n), count, rng).best(counts)
        for _ in range(ROUNDS):
            # Groups that are less than clear have come out in pieces, which their own rates join.
            count = max(int(labels.max()) + 1, counts[0])
            labels = self._chain(labels, count, rng).best(counts)
            if labels.max() + 1 >= count:
                break
        return self.fit(labels, max(int(labels.max()) + 1, counts[0]))

    def fit(self, start: Ints, k: int) -> SmallGroups:
        """The `k` groups near the labels `start`."""
        beliefs = self._chain(start, k, np.random.default_rng(0)).beliefs()
        backing = self._votes.backing(labels := beliefs.argmax(axis=1))
        sharpness = sharpness_of(backing)
        evidence = np.log1p(sharpness * backing).sum() + _log_prior(labels)
        return SmallGroups(beliefs, sharpness, float(evidence))

    def _chain(self, start: Ints, k: int, rng: np.random.Generator) -> "Chain":
        return Chain(self._ties(Rates.of(*self._records, self._inside(start))), start, k, rng)

    def _inside(self, labels: Ints) -> Ints:
        """How many of the pairs that share a label have each record."""
        i, j = self._votes.pairs.items.T
        kinds = self._kinds[labels.take(i) == labels.take(j)]
        return np.bincount(kinds, minlength=len(self._usual))

    def _log_odds(self, rates: Rates) -> Floats:
        """How much likelier each record is at these rates than among pairs at large."""
        return rates.log_chances(*self._records) - self._usual

    def _ties(self, inside: Rates) -> Floats:
        """The log odds that each two items share a group."""
        ties, (i, j) = np.zeros((self._votes.n,) * 2, np.float32), self._votes.pairs.items.T
        ties[i, j] = ties[j, i] = self._log_odds(inside).astype(np.float32)[self._kinds]
        return ties


class Chain:
    """Gibbs sampling of `k` labels. `pulls` has each label's summed `ties` with each item."""

    def __init__(self, ties: Floats, labels: Ints, k: int, rng: np.random.Generator) -> None:
        self.ties, self.labels, self.k, self.rng = ties, labels.copy(), k, rng
        self.pulls = one_hot(labels, k).T.astype(np.float32) @ ties

    def best(self, counts: range) -> Ints:
        """The best partition in one of these `counts`, as the labels are withdrawn one by one."""
        found = []
        while self.k >= counts[0]:
            checkpoint("looking for small groups")
            self._run(max(PACE, DRAWS // len(self.labels)))
            if self.k in counts:
                found.append(self._settled())
            self._withdraw()
        return np.unique(max(found, key=itemgetter(0))[1], return_inverse=True)[1]

    def beliefs(self) -> Floats:
        """Each item's chance of each label, averaged over the later sweeps."""
        self._run(SAMPLES)
        total = np.zeros((len(self.labels), self.k))
        for _ in range(SAMPLES):
            self._run(1)
            total += softmax(COOL * self.pulls.T.astype(float), axis=1)
        return total / SAMPLES

    def _run(self, sweeps: int) -> None:
        draws = self.rng.random((sweeps, len(self.labels)))
        resample(self.ties, self.pulls, self.labels, self.k, COOL, draws)

    def _settled(self) -> tuple[float, Ints]:
        """The evidence of the best partition nearby, and its labels. The chain stays as it is."""
        pulls, labels, n = self.pulls.copy(), self.labels.copy(), len(self.labels)
        resample(self.ties, pulls, labels, self.k, COLD, self.rng.random((2, n)))
        return float(pulls[labels, np.arange(n)].sum() / 2 + _thrifty_prior(labels)), labels

    def _withdraw(self) -> None:
        """Give the smallest group the last label, which is not drawn again."""
        swap = np.array([np.bincount(self.labels, minlength=self.k).argmin(), self.k - 1])
        renamed = np.arange(self.k)
        renamed[swap], self.pulls[swap] = swap[::-1], self.pulls[swap[::-1]]
        self.labels, self.k = renamed[self.labels], self.k - 1


def _log_prior(labels: Ints) -> float:
    """Of the partition, when each item takes any of its labels with equal chance."""
    k = np.count_nonzero(np.bincount(labels))
    return float(gammaln(k + 1) - len(labels) * np.log(k))


def _thrifty_prior(labels: Ints) -> float:
    return _log_prior(labels) - PRICE * np.count_nonzero(np.bincount(labels))


@kernel_with(fastmath=True)
def resample(
    ties: Floats, pulls: Floats, labels: Ints, k: int, chill: float, draws: Floats
) -> None:
    """Redraw each item's label in turn, once for each row of uniform `draws`.

    A label's chance is in proportion to the exponential of `chill` times its pull on the item.
    Items may start with a label from `k` on, which is never drawn.
    """
    totals = np.empty(k, np.float32)
    for sweep in range(len(draws)):
        for item in range(len(labels)):
            top, total = pulls[0, item], np.float32(0.0)
            for label in range(k):
                top = max(top, pulls[label, item])
            for label in range(k):
                lag = np.float32(chill) * (pulls[label, item] - top)
                if lag > NEGLIGIBLE:
                    total += np.exp(lag)
                totals[label] = total
            old, new = labels[item], 0
            while totals[new] < draws[sweep, item] * total:
                new += 1
            if new != old:
                labels[item] = new
                for other in range(len(labels)):
                    pulls[old, other] -= ties[item, other]
                for other in range(len(labels)):
                    pulls[new, other] += ties[item, other]
