"""From the winning model to clusters, a map, and how far to trust them."""

from typing import Any, NamedTuple

import numpy as np

from relviz.comparisons.geometry import principal_axes
from relviz.comparisons.likelihood import holding
from relviz.comparisons.likelihood.checks import groups_are_real
from relviz.comparisons.likelihood.cliques import Cliques
from relviz.comparisons.likelihood.contest import Contest, climb
from relviz.comparisons.likelihood.groups import Groups
from relviz.comparisons.likelihood.mixture import find_mixture, main_axes
from relviz.comparisons.likelihood.picked import PickedGroups
from relviz.comparisons.likelihood.points import Points
from relviz.comparisons.likelihood.valleys import join_tiles
from relviz.comparisons.likelihood.votes import Votes
from relviz.order.dendrogram import NO_TREE, Dendrogram, centres, memberships_at
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.progress import checkpoint
from relviz.runtime.wording import counted

PLENTY = 20_000  # with more comparisons, those held out are not missed in choosing k
MORE = 1.4  # times the small groups in the training votes, that all the votes may show
FEW_AXES = 8  # that are always kept, since outliers stand out along the later ones
ELONGATED = 0.7  # a cloud with this share of its variance along one axis is a gradient
SHAPELESS = 0.5  # a map that is less steady tells neither of a cloud nor of a gradient
NO_CLUSTERS = "The answers support no clusters"
NOTHING_SHOWS = f"{NO_CLUSTERS}: they are too few, too noisy, or there are none."
UNSUPPORTED = "The answers give no clear support for {} clusters"


class Found(NamedTuple):
    """What the winning model says about the items."""

    weights: Floats
    points: Floats
    tree: Dendrogram
    notes: tuple[str, ...]
    details: dict[str, Any]
    finest: int = 1  # the most clusters that there were signs of


def from_points(contest: Contest, tuned: Points) -> Found:
    k, rng, fit = contest.k, contest.rng, tuned.refitted(contest.votes)
    points, tree = main_axes(fit.positions), NO_TREE
    notes = [f"The items are best described as points in {counted(fit.dimensions, 'dimension')}."]
    mixture = find_mixture(points, None, contest.most, rng)
    if (telling := _telling_axes(points, mixture.k)).size < points.size:
        mixture = find_mixture(telling, None, mixture.k, rng)
    weights = join_tiles(telling, mixture)
    found, variances = weights.shape[1], points.var(axis=0)
    gradient = mixture.k > 1 or variances[0] > ELONGATED * variances.sum()
    shape = "lie along a gradient, with no clear gap" if gradient else "form one cloud"
    if k:
        given = find_mixture(_telling_axes(points, k), k, k, rng)
        weights = given.weights
        if given.catch_all:
            notes.append("One cluster holds the items that are like none of the others.")
        if found < k - given.catch_all:
            why = f"the items {shape}" if found == 1 else f"only {found} stand apart"
            notes.append(f"{UNSUPPORTED.format(k)}: {why}.")
    elif found == 1:
        notes.append(f"{NO_CLUSTERS}: the items {shape}. Give k to cut it.")
    else:
        finest = weights.argmax(axis=1)
        tree = Dendrogram.around(finest, points)
        if (level := holding.level_that_holds(telling, tree, found, mixture.k, rng)) < found:
            weights = memberships_at(tree.labels(level), finest, weights, points)
            notes.append(f"There are signs of {found} finer clusters, which hold less well.")
    half = fit.refitted(_half(contest)).positions
    details: dict[str, Any] = {"model": "points", "dimensions": fit.dimensions, "lapse": fit.lapse}
    details["steadiness"] = holding.same_places(weights.argmax(axis=1), fit.positions, half, rng)
    if weights.shape[1] == 1 and not k and details["steadiness"] < SHAPELESS:
        notes = [NOTHING_SHOWS]
    return Found(weights, principal_axes(fit.positions), tree, tuple(notes), details, found)


def from_groups(contest: Contest, trial: Groups, recount: bool) -> Found:
    """With `recount`, all the votes may change the number of the `trial`'s groups."""
    k, votes = contest.k, contest.votes
    best, trained = _best_groups(contest, trial, recount)
    checkpoint("checking the groups on unseen pairs")
    real = k != 1 and best.score > 0
    real = real and groups_are_real(votes, best, contest.folds.train, trained, contest.rng)
    spread = contest.starts.spectrum.positions(2)
    if k == 1 or not (k or real):
        notes: tuple[str, ...] = () if k else (NOTHING_SHOWS,)
        details: dict[str, Any] = {"model": "none", "steadiness": 0.0}
        return Found(np.ones((votes.n, 1)), spread, NO_TREE, notes, details)
    labels, notes = best.labels, (f"{UNSUPPORTED.format(k)}, so these may be chance.",)
    details = {"model": "groups", "sharpness": best.sharpness, "steadiness": 0.0}
    if real:
        notes = ("The items are best described as separate groups.",)
        if k and (found := np.count_nonzero(np.bincount(labels) > 1)) < k:
            notes += (f"{UNSUPPORTED.format(k)}: only {found} have more than one item.",)
        details["steadiness"] = holding.same_clusters(labels, best.refitted(_half(contest)).labels)
    spread -= centres(spread, labels, best.k)[labels]
    spread /= spread.std(axis=0) + 1e-9
    tree = Dendrogram.around(labels, np.hstack((_affinities(votes, labels)[labels], spread / 100)))
    return Found(best.beliefs, _ring(best.beliefs, tree, spread), tree, notes, details, best.k)


def _telling_axes(points: Floats, k: int) -> Floats:
    """`k` clusters differ along few axes, and the many further ones would only blur them."""
    return points[:, : max(2 * k, FEW_AXES)]


def _half(contest: Contest) -> Votes:
    """Half of the questions. Their fit differs from the whole's about as much as that errs."""
    return contest.votes[contest.folds.numbers % 2 == 0]


def _best_groups(contest: Contest, trial: Groups, recount: bool) -> tuple[Groups, Groups]:
    """The best groups in all the votes, and their like in the training votes."""

    def fitted(k: int) -> tuple[float, tuple[Groups, Groups]]:
        fit = contest.groups.of(k).refitted(contest.votes)
        return fit.score, (fit, contest.groups.of(k))

    if trial is contest.groups.small:  # they are at the edge of sight, so every answer counts
        anew = contest.groups.from_cliques(contest.votes, int(MORE * trial.k))
        fits = filter(None, (trial.refitted(contest.votes), anew))
        return Cliques(contest.votes).choose(fits), trial
    if isinstance(trial, PickedGroups):
        return trial.refitted(contest.votes), trial
    ladder = range(2, contest.groups.most_by_messages + 1) if recount else [trial.k]
    if len(contest.votes) > PLENTY:
        trial = climb(lambda k: (contest.groups.of(k).score, contest.groups.of(k)), ladder, trial.k)
        ladder = [trial.k]
    return climb(fitted, ladder, trial.k)


def _affinities(votes: Votes, labels: Ints) -> Floats:
    """Groups × groups: the share of their comparisons that the pairs between them won."""
    wins, losses = votes.tables(labels)
    return (wins + 1) / (wins + losses + 2)


def _ring(beliefs: Floats, tree: Dendrogram, spread: Floats) -> Floats:
    """A map for groups, in the order of their tree: a ring, with the unsure items inside it."""
    k = beliefs.shape[1]
    places = centres(np.argsort(tree.order)[:, None] * 1.0, beliefs.argmax(axis=1), k)[:, 0]
    angles = np.pi - 0.3 - 2 * np.pi * np.argsort(np.argsort(places)) / k
    ring = np.column_stack((np.cos(angles), np.sin(angles)))
    return np.asarray(beliefs @ ring + min(0.12, 0.6 / k) * spread)
