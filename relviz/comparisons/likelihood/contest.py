"""The contest between groups and points: both are fitted to most answers and tried on others."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from relviz.comparisons.geometry import correlation
from relviz.comparisons.likelihood.candidates import Candidates
from relviz.comparisons.likelihood.checks import CONVINCING, Folds
from relviz.comparisons.likelihood.cliques import Cliques
from relviz.comparisons.likelihood.groups import Groups
from relviz.comparisons.likelihood.mixture import CLEARLY
from relviz.comparisons.likelihood.points import Points, fit_points
from relviz.comparisons.likelihood.spectrum import find_spectrum
from relviz.comparisons.likelihood.votes import Votes

T = TypeVar("T")

FIRST_ROOM, MOST_ROOM = 6, 128  # dimensions that points may use
FULL = 0.6  # points that keep more than this share of their room are tried in twice as much
RETRIALS = 4  # further parts of the questions that may be left out, to settle a close contest
BY_HEART = 1.25  # the price of a coordinate, in log likelihood: on mere noise it gains 0.75


class Contest:
    """The best groups against the best points, for `k` clusters or else up to `most`."""

    def __init__(
        self, votes: Votes, folds: Folds, k: int | None, most: int, rng: np.random.Generator
    ) -> None:
        self.votes, self.folds, self.k, self.most, self.rng = votes, folds, k, most, rng
        self.groups = Candidates(votes, folds, k, most, rng)
        self._train, self._trial = self.groups.train, self.groups.trial
        self.starts = self.groups.starts
        self.hidden: Groups | None = None  # groups that lost only to quirks

    def winner(self, model: str) -> Groups | Points:
        """Groups, unless `model` asks for points or they clearly beat both groups and chance."""
        room = max(2 * self.starts.spectrum.likely_k - 2, FIRST_ROOM)
        if model == "groups" or (model == "auto" and not len(self._trial)):
            return self.groups.best(-np.inf)
        if model == "points" or self.groups.tiled:
            return self._roomier(self._straighter(self._points(room)), room)
        points = self._points(room, self._trial.score(self.groups.first))
        groups = self.groups.best(self._trial.score(points))
        if self.folds.lead_on_trial(self._trial, points, groups) < -CONVINCING:
            return groups
        points = self._straighter(points)
        if not self._points_beat(points, groups):
            return groups
        self.hidden = self._groups_behind_quirks(points, groups)
        return self.hidden or self._roomier(points, room)

    def _points(self, room: int, to_beat: float = -np.inf) -> Points:
        start = self.starts.positions(min(room, MOST_ROOM, self.votes.n))
        return fit_points(self._train, self._trial, start, to_beat)

    def _straighter(self, fit: Points) -> Points:
        """In a plane a line may curl into a horseshoe, which no dropping of axes straightens."""
        return self._better(fit, 1) if 1 < fit.dimensions <= FIRST_ROOM else fit

    def _roomier(self, fit: Points, room: int) -> Points:
        """With twice the room, for as long as the fit fills most of it and the trial gains."""
        while FULL * room < fit.dimensions and room < min(MOST_ROOM, self.votes.n):
            room *= 2
            if (larger := self._better(fit, room)) is fit:
                break
            fit = larger
        return fit

    def _better(self, fit: Points, room: int) -> Points:
        other = self._points(room, self._trial.score(fit))
        return max(fit, other, key=self._trial.score)

    def _points_beat(self, points: Points, groups: Groups) -> bool:
        """A small study's trial is too short to tell, so while in doubt other parts take its place.

        The points then start afresh, since they do not forget an answer that they have seen.
        """
        folds, dimensions = self.folds, points.dimensions
        held, (gains, hits) = folds.trial, np.zeros((2, len(self.votes)))
        for part in range(RETRIALS + 1):
            if part:
                held = folds.train & (folds.numbers % RETRIALS == part - 1)
                rest = self.votes[~held & ~folds.test]
                start = find_spectrum(rest, dimensions, self.rng).positions(dimensions)
                points = points._replace(positions=start).refitted(rest)
                groups = groups.refitted(rest)
            unseen = self.votes[held]
            ours, theirs = points.predict(unseen.rows), groups.predict(unseen.rows)
            gains[held] = unseen.log_chances(ours) - unseen.log_chances(theirs)
            hits[held] = unseen.verdicts * (ours - 0.5)
            lead, informed = folds.lead(gains), folds.lead(hits) > CONVINCING
            if lead < -1 or (informed and lead > CONVINCING):
                break
        return informed and lead > 1

    def _groups_behind_quirks(self, winner: Points, rival: Groups) -> Groups | None:
        """The groups that lost, if the points won only by learning each pair's quirks by heart.

        That takes many answers a pair, and it lets needless groups pay too. So here each pair's
        rate of wins counts once. The best number of groups must explain the rates better than
        nothing does, and than the few dimensions that stand out of the noise, each at its price.
        """
        room = max(self.starts.spectrum.likely_k - 1, 2)
        if not self._train.show_quirks or winner.dimensions <= room + 1:
            return None  # nothing was learnt by heart
        few = self._points(room)
        (wins, losses), (i, j) = self._train.records, self._train.pairs.items.T
        rates, places = (wins - losses) / (wins + losses + 1), few.positions
        fit = correlation(rates, np.linalg.norm(places[i] - places[j], axis=1))
        bar = -len(rates) / 2 * np.log(1 + 1e-9 - fit**2) - BY_HEART * places.size
        cliques, small = Cliques(self._train), self.groups.find_small()
        fits = [rival, small] if small else [rival]
        if max(map(cliques.support, fits)) < bar:  # fewer groups would explain still less
            return None
        if not self.k:  # the groups gave up early, once they had no hope of winning
            most = min(max(self.groups.by_messages, default=0) + 1, self.groups.most_by_messages)
            fits = [*map(self.groups.of, range(2, most + 1)), *fits]
        best = cliques.choose(fits)
        return best if cliques.evidence(best) > max(bar, CLEARLY) else None


def climb(fit: Callable[[int], tuple[float, T]], ladder: Sequence[int], first: int) -> T:
    """The best fit on going up from the rung `first`, or else down, while the score gains."""
    at, best = ladder.index(first), fit(first)
    for onward in (ladder[at + 1 :], ladder[:at][::-1]):
        before = best
        for rung in onward:
            if (tried := fit(rung))[0] <= best[0]:
                break
            best = tried
        if best is not before:
            break
    return best[1]
