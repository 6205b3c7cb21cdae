"""The search for the groups that go into the contest.

Messages serve a few groups, cliques many small ones, and draws the groups behind picked questions.
"""

from functools import cached_property
from operator import attrgetter

import numpy as np

from relviz.comparisons.likelihood.checks import Folds
from relviz.comparisons.likelihood.cliques import FEWEST, Cliques
from relviz.comparisons.likelihood.groups import (
    FEW_MESSAGES,
    MAX_MESSAGES,
    Groups,
    fit_groups,
    half_sure,
    link,
)
from relviz.comparisons.likelihood.picked import Draws, are_picked, are_tiles, seem_picked
from relviz.comparisons.likelihood.points import HOPE
from relviz.comparisons.likelihood.spectrum import Starts
from relviz.comparisons.likelihood.votes import Votes
from relviz.runtime.arrays import Ints
from relviz.runtime.progress import checkpoint

SMALL_GAIN = 0.2  # the most that six groups or more gain on a random question, in log likelihood
SCARCE = 3  # comparisons an item that each further group needs, for any search to find cliques
LIKING = 2.5  # net wins of the pairs between two groups, in standard errors, to try them as one
SHARP = 0.9  # the sharpness to start from, for groups whose pairs nearly always win


class Candidates:
    """Fits to the training votes, for `k` groups or else up to `most`. Each is made once."""

    def __init__(
        self, votes: Votes, folds: Folds, k: int | None, most: int, rng: np.random.Generator
    ) -> None:
        self._folds, self._k, self._most, self._rng = folds, k, most, rng
        self.train, self.trial = votes[folds.train], votes[folds.trial]
        self.starts = Starts(self.train, k or 0, most, rng)
        self.most_by_messages = min(MAX_MESSAGES // len(votes), max(most, k or 0))
        self.by_messages: dict[int, Groups] = {}
        self.small: Groups | None = None
        self._graph = link(self.train)

    def of(self, k: int) -> Groups:
        if k not in self.by_messages:
            checkpoint(f"fitting {k} groups")
            self.by_messages[k] = fit_groups(self._graph, half_sure(self.starts.labels(k), k))
        return self.by_messages[k]

    @cached_property
    def first(self) -> Groups:
        """The likeliest number of groups, by messages unless they are too many or would be lost."""
        spectrum = self.starts.spectrum
        k = max(self._k or min(spectrum.likely_k, self._most), 2)
        if k > self.most_by_messages:
            return self.find_small() or self.of(self.most_by_messages)
        costly = len(self.train) * FEWEST > FEW_MESSAGES
        return (costly and spectrum.blank and self.find_small()) or self.of(k)

    def best(self, to_beat: float) -> Groups:
        """The best of the three kinds, with less effort once there is no hope of `to_beat`."""
        if picked := self._from_draws():
            return picked
        best = self.first
        if not self._k and best is not self.small:
            best = self._counted(best, to_beat)
        if to_beat > (SMALL_GAIN - np.log(2)) * np.sum(self.trial.shares):
            return best
        if not (small := self.find_small()) or small.score <= best.score:
            return best
        if not self._k:
            small = self._joined(small)
        if self.train.show_quirks:
            return Cliques(self.train).choose((best, small))
        return max(best, small, key=attrgetter("score"))

    def _counted(self, best: Groups, to_beat: float) -> Groups:
        """Join groups if that pays, and then add some while a few more such gains might win."""
        best = self._joined(best)
        while best.k < self.most_by_messages:
            if (gain := self.of(best.k + 1).score - best.score) <= 0:
                break
            best = self.of(best.k + 1)
            if self.trial.score(best) + HOPE * gain * len(self.trial) / len(self.train) < to_beat:
                break
        return best

    def _joined(self, fit: Groups) -> Groups:
        """Questions asked in batches cut each group into pieces, which like each other."""
        labels = joined_by_wins(self.train, fit.labels)
        if not 1 < (k := int(labels.max()) + 1) < min(fit.k, self.most_by_messages + 1):
            return fit
        fewer = fit_groups(self._graph, half_sure(labels, k), fit.sharpness)
        if fewer.score <= fit.score:
            return fit
        self.by_messages[k] = fewer
        return fewer

    def find_small(self) -> Groups | None:
        self.small = self.small or self.from_cliques(self.train, self._most)
        return self.small

    def from_cliques(self, votes: Votes, most: int) -> Groups | None:
        """None if the groups asked for are too few, or the answers too sparse."""
        most = self._k or min(most, self._most, FEWEST + len(votes) // (SCARCE * votes.n))
        counts = range(max(self._k or 0, FEWEST), most + 1)
        if not counts or not (votes.dense or (self._k or 0) > self.most_by_messages):
            return None
        small = Cliques(votes).find(counts, self._rng)
        if votes.show_quirks or len(votes) * small.k > FEW_MESSAGES:
            return small
        polished = fit_groups(link(votes), half_sure(small.labels, small.k), SHARP)
        return polished if self._k else polished.occupied()

    @property
    def tiled(self) -> bool:
        """Whether picked questions show tiles of a space, and not groups."""
        return (
            not self._k and self._picked is not None and are_tiles(self.train, self._picked.labels)
        )

    @cached_property
    def _picked(self) -> Groups | None:
        """The groups that the choice of questions shows, if it shows any."""
        if not seem_picked(self.train, self.starts.spectrum):
            return None
        room = min(max(self.starts.spectrum.likely_k, FEWEST), self._most)
        best = Draws(self.train).find(self.starts.labels, room, self._most)
        return best if are_picked(self.trial, best) else None

    def _from_draws(self) -> Groups | None:
        """The picked groups, unless messages predict the trial better."""
        best, k = self._picked, self._k
        if not best or self._folds.lead_on_trial(self.trial, self.first, best) > 1:
            return None
        return Draws(self.train).fit(self.starts.labels(k), k) if k and k != best.k else best


def joined_by_wins(votes: Votes, labels: Ints) -> Ints:
    """Join the two groups whose pairs with each other win most clearly, for as long as any do."""
    (wins, losses), renamed = votes.tables(labels), np.arange(labels.max() + 1)
    while (liking := np.triu((wins - losses) / np.sqrt(wins + losses + 1), 1)).max() > LIKING:
        kept, gone = np.unravel_index(liking.argmax(), liking.shape)
        renamed[renamed == gone] = kept
        for table in wins, wins.T, losses, losses.T:
            table[kept] += table[gone]
            table[gone] = 0
    return np.unique(renamed[labels], return_inverse=True)[1]
