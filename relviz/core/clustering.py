"""The result of clustering items from comparisons."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relviz.core.comparisons import Comparisons
from relviz.core.methods import Parameter
from relviz.core.result import KINDS, Result
from relviz.explain.respondents import respondents
from relviz.intake import answer_tables
from relviz.models.sums import membership
from relviz.order.dendrogram import NO_TREE, Dendrogram, memberships_at
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.errors import InputError, LimitError
from relviz.runtime.wording import counted, texts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DENSE = 5_000
LISTED_CLUSTERS = 12
STOPS = 40  # on the slider, at most
SETTLED = 0.95  # steadiness
_K = Parameter("k", "integer", 1, "Number of clusters.", low=1)
_OF_THE_FIT = ("model", "dimensions", "held_out", "respondents", "A")  # true of every level


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Result):
    """Groups of items, with soft memberships and a map.

    Parameters
    ----------
    comparisons
        The answers.
    labels
        A cluster number for each item, in any numbering, with -1 for the unplaced.
    weights
        A column of memberships for each label.
    points
        Two or more coordinates for each item.
    tree
        How the placed items nest. Unless the labels are one of its levels, Ward's tree of the
        points takes its place.
    method, settings, notes, details
        As for `Decomposition`.

    Examples
    --------
    >>> groups = relviz.cluster(relviz.datasets.square_answers(60, 8).answers)
    >>> groups.clusters.shape, groups.memberships.shape, groups.coordinates.shape
    ((60,), (60, 4), (60, 2))
    """

    kind = KINDS["clustering"]

    comparisons: Comparisons
    labels: Ints
    weights: Floats
    points: Floats
    _: KW_ONLY
    tree: Dendrogram = NO_TREE
    method: str = "given"
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.tree.has_level(self.labels):
            object.__setattr__(self, "tree", Dendrogram.around(self.labels, self.points))

    @property
    def items(self) -> pd.Index:
        return self.comparisons.items

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self._sequence)

    @cached_property
    def _sequence(self) -> Ints:
        return self.tree.sequence(self.labels)

    @property
    def clusters(self) -> pd.Series:
        """Each item's cluster: 0, 1, ... in display order, and -1 if no answer places it."""
        numbers = pd.Index(self._sequence).get_indexer(pd.Index(self.labels))
        return pd.Series(numbers, index=self.items, name="cluster")

    @cached_property
    def order(self) -> Ints:
        """The items' positions in display order, with the unplaced last."""
        order = np.append(self.tree.order, np.flatnonzero(self.labels < 0))
        order.flags.writeable = False
        return order

    @property
    def memberships(self) -> pd.DataFrame:
        """Items × clusters. A row sums to 1, or is NaN for an unplaced item."""
        shares = np.where(self.labels[:, None] < 0, np.nan, self.weights[:, self._sequence])
        shares /= shares.sum(axis=1, keepdims=True)
        return pd.DataFrame(shares, self.items, pd.RangeIndex(self.k, name="cluster"))

    @property
    def embedding(self) -> pd.DataFrame:
        """Items × dimensions, the widest first. Of two pairs, the nearer is the more alike."""
        points = np.where(self.labels[:, None] < 0, np.nan, self.points)
        return pd.DataFrame(points, self.items).rename_axis(columns="dimension")

    @property
    def coordinates(self) -> pd.DataFrame:
        """A map in which alike items lie close: the first two dimensions of `embedding`."""
        return self.embedding.iloc[:, :2].set_axis(["x", "y"], axis=1)

    # The cluster tree

    @property
    def origin(self) -> "Clustering":
        """The result that this one was cut from, or else itself."""
        origin: Clustering = vars(self).get("_origin", self)
        return origin

    @property
    def levels(self) -> list[int]:
        """The numbers of clusters worth a stop on a slider, from coarse to fine."""
        found, placed = self.origin.k, len(self.tree.order)
        stops = np.geomspace(1, 3 * found + 10, STOPS).round().astype(int).clip(max=placed)
        return sorted({found, self.k, *stops.tolist()})

    @property
    def level(self) -> int:
        """Where this result stands in `levels`."""
        return self.levels.index(self.k)

    def cut(self, k: int) -> "Clustering":
        """The level with `k` clusters. Only the borders move, so the levels nest.

        Parameters
        ----------
        k
            The number of clusters.

        Examples
        --------
        >>> import relviz
        >>> groups = relviz.cluster(relviz.datasets.square_answers(60, 8).answers)
        >>> groups.k, groups.cut(2).k, groups.cut(2).cut(4) is groups
        (4, 2, True)
        """
        origin, tree = self.origin, self.tree
        if k == origin.k:
            return origin
        if (k := _K.check(k)) > len(tree.order):
            raise InputError(
                f"k asks for {k:,} clusters, but only {len(tree.order):,} items are placed. "
                "Ask for fewer."
            )
        labels = tree.labels(k, len(self.labels))
        level = replace(
            origin,
            labels=labels,
            weights=memberships_at(labels, origin.labels, origin.weights, origin.points),
            notes=(f"Cut from {counted(origin.k, 'cluster')}.",),
            details={name: origin.details[name] for name in _OF_THE_FIT if name in origin.details},
        )
        vars(level)["_origin"] = origin
        return level

    # How far to trust it

    @property
    def held_out(self) -> Mapping[str, float] | None:
        """`accuracy` and `log_loss` (bits per comparison) on `questions` that chose nothing."""
        return self.details.get("held_out")

    @property
    def steadiness(self) -> float | None:
        """How far half of the answers give the same result, from 0 to 1 (default method)."""
        return self.details.get("steadiness")

    @property
    def settled(self) -> bool:
        """Whether there are enough answers: more are unlikely to change this result."""
        return (self.steadiness or 0.0) >= SETTLED

    def advice(self) -> str:
        """A sentence on whether more answers are needed, or "" if the method cannot tell."""
        if self.steadiness is None:
            return ""
        if not self.steadiness:
            return "More answers are needed, unless there is nothing to find."
        verdict = "The answers are enough" if self.settled else "More answers are needed"
        return (
            f"{verdict}: half of them give a result that is {int(self.steadiness * 100)}% the same."
        )

    def respondents(self) -> pd.DataFrame:
        """A row for each respondent: how they answered, and whether they were `careless`.

        `agreement` is with what all the answers predict, and `reliability` is the weight that the
        fit gave them. `response_time` is a median, and `left_share` shows a bias to one side.

        Examples
        --------
        >>> import relviz
        >>> study = relviz.datasets.planted_answers(40, count=2000).with_respondents(10, guessers=1)
        >>> relviz.cluster(study.answers).respondents().query("careless").index.tolist()
        ['guesser 1']
        """
        trials = self.comparisons.trials()
        if trials["respondent"].isna().all():
            raise InputError("The answers do not say who gave them. Add a column 'respondent'.")
        if "model" not in self.details and len(self.comparisons):
            raise InputError(f"{self.method!r} does not judge respondents. Use the default method.")
        return respondents(trials, self.details.get("respondents"))

    @property
    def from_adjacency(self) -> bool:
        """Whether a known matrix was clustered, and not answers."""
        return "A" in self.details and not len(self.comparisons)

    def pile_names(self) -> pd.DataFrame:
        """What people called each cluster of a card sort: `cluster`, `name` and `respondents`.

        A pile counts if it shares at least half of the cards that are in it or in the cluster.

        Examples
        --------
        >>> import relviz
        >>> rows = [(1, "cat", "pets"), (1, "dog", "pets"), (1, "fig", "food")]
        >>> sorted(relviz.cluster(relviz.Comparisons.from_sorts(rows)).pile_names()["name"])
        ['food', 'pets']
        """
        return self.comparisons.piles.names_for(self.clusters.to_numpy())

    @cached_property
    def titles(self) -> list[str]:
        """Each cluster's number, and in a card sort its commonest names."""
        titles = [str(number) for number in range(self.k)]
        if self.comparisons.kind == "sorts":
            for number, names in self.pile_names().groupby("cluster")["name"]:
                titles[int(str(number))] += f" ({_some(names.tolist()[:2])})"
        return titles

    def contradictions(self) -> pd.DataFrame:
        """The answers that call a pair from two clusters more alike than a pair from one.

        The index is the answer's position, and the most confident contradictions come first.

        Examples
        --------
        >>> study = relviz.datasets.square_answers(60, 8, noise=0.1)
        >>> 0 < len(relviz.cluster(study.answers).contradictions()) < 0.1 * len(study.answers)
        True
        """
        answers = self.comparisons
        i, j, r, s = answers.quadruplets.T
        z = self.labels
        against = (z[i] != z[j]) & (z[r] == z[s]) & (z[answers.quadruplets] >= 0).all(axis=1)
        rows = np.flatnonzero(against)
        shares = self.memberships.to_numpy()
        won, lost = ((shares[a[rows]] * shares[b[rows]]).sum(axis=1) for a, b in ((i, j), (r, s)))
        source = rows // len(answer_tables.KINDS[answers.kind].implies)
        confidence = pd.Series(lost * (1 - won)).groupby(source).max()
        frame = answers[confidence.index.to_numpy(int)].to_frame().set_axis(confidence.index)
        frame = _beside(frame, confidence.to_frame("confidence"), first=False)
        return frame.iloc[np.argsort(-confidence.to_numpy(), kind="stable")].rename_axis("answer")

    def similarity(self, size: int | None = None) -> pd.DataFrame:
        """The share of its comparisons that each pair won, in display order. NaN if it had none.

        A result of `cluster_adjacency` has no answers, and gives the matrix that it clustered.

        Parameters
        ----------
        size
            The most rows to give. Beyond it, neighbours are pooled under the first one's name,
            each cluster's apart if there are rows enough.

        Examples
        --------
        >>> groups = relviz.cluster(relviz.datasets.square_answers(60, 8).answers)
        >>> groups.similarity().shape, groups.similarity(size=10).shape
        ((60, 60), (10, 10))
        """
        n = len(self.items)
        if size is not None and size < 1:
            raise InputError(f"size takes a whole number from 1 up, not {size!r}.")
        size = min(n, size or n)
        if size > MAX_DENSE:
            raise LimitError(
                f"similarity gives up to {MAX_DENSE:,} rows, not {size:,}. Give size=."
            )
        if not n:
            return pd.DataFrame()
        bins = _pools(self.clusters.to_numpy()[self.order], size)
        pool = membership(bins[np.argsort(self.order)])
        if self.from_adjacency:
            total = pool.T @ self.details["A"] @ pool
            count = np.outer(np.bincount(bins), np.bincount(bins))
        else:
            sums = self.comparisons.net_wins, self.comparisons.appearances
            net, count = ((pool.T @ matrix @ pool).toarray() for matrix in sums)
            total = (net + count) / 2
        names = self.items[self.order[np.searchsorted(bins, np.arange(size))]]
        return pd.DataFrame(total / np.where(count > 0, count, np.nan), names, names)

    def to_frame(self) -> pd.DataFrame:
        """A row per item in display order: its cluster, membership of it, place and annotations.

        Examples
        --------
        >>> groups = relviz.cluster(relviz.datasets.square_answers(60, 8).answers)
        >>> groups.to_frame()["cluster"].unique().tolist()
        [0, 1, 2, 3]
        """
        own = self.memberships.max(axis=1).rename("membership")
        found = pd.concat((self.clusters, own, self.coordinates), axis=1)
        return _beside(self.comparisons.annotations, found, first=True).iloc[self.order]

    @property
    def data(self) -> Comparisons:
        return self.comparisons

    def headline(self) -> str:
        answers = self.comparisons
        source = "" if self.from_adjacency else f" from {answers.amount}"
        found = f"{counted(self.k, 'cluster')} of {counted(len(self.items), 'item')}"
        return f"{found}{source} ({self.method})"

    def remarks(self) -> tuple[str, ...]:
        lines = list(self.notes)
        if score := self.held_out:
            lines.append(
                f"The model gets {score['accuracy']:.0%} of the answers to "
                f"{counted(int(score['questions']), 'held-out question')} right; chance gets 50%."
            )
        lines += filter(None, [self.advice()])
        if "respondents" in self.details and self.details["respondents"]["careless"].any():
            names = texts(self.respondents().query("careless").index)
            lines.append(
                f"Of {len(self.details['respondents']):,} respondents, {len(names):,} seemed "
                f"careless and counted for little: {_some(names)}."
            )
        if unplaced := int((self.labels < 0).sum()):
            lines.append(f"Unplaced for lack of evidence: {counted(unplaced, 'item')}.")
        if len(islands := self.comparisons.islands) > 1:
            sizes = ", ".join(map(str, islands[:6])) + ", ..." * (len(islands) > 6)
            lines.append(
                f"The items fall into {len(islands):,} sets that were never compared with each "
                f"other (sizes {sizes}), so nothing says how their clusters relate."
            )
        return tuple(lines)

    def summary(self) -> str:
        """What was found, how far to trust it, and who is in each cluster, in a few lines.

        Examples
        --------
        >>> print(relviz.cluster(relviz.datasets.square_answers(60, 8).answers).summary())
        4 clusters ...
        """
        lines, numbers = [self.headline(), *self.remarks()], self.clusters.to_numpy()
        names = np.array(self.comparisons.item_labels, object)
        for number in range(min(self.k, LISTED_CLUSTERS)):
            members = np.flatnonzero(numbers == number)
            lines.append(
                f"  {self.titles[number]}: {counted(len(members), 'item')}: {_some(names[members])}"
            )
        if self.k > LISTED_CLUSTERS:
            lines.append(f"  and {self.k - LISTED_CLUSTERS} more")
        return "\n".join(lines)

    def partition(self) -> pd.Series:
        return self.clusters

    def plot(self, *, pictures: Any = None, **options: Any) -> "Figure":
        """The ordered similarity matrix and its tree, beside a map of the items.

        Parameters
        ----------
        pictures
            Draws the items as their pictures: a folder, a list of files, or a dict by name.
        names
            Whether to write the items' names. By default, for up to 60 items.
        matrix
            False draws the map alone.
        title, width, height
            A title, and the size of the whole figure in millimetres.

        Examples
        --------
        >>> import relviz
        >>> groups = relviz.cluster(relviz.datasets.square_answers(20, 10, 800).answers)
        >>> figure = groups.plot(matrix=False, width=85)
        """
        from relviz.io.thumbnails import thumbnails
        from relviz.plots.clustering import plot_clustering

        if pictures is not None:
            options["pictures"] = thumbnails(self.items, pictures)
        return plot_clustering(self, **options)


def _some(names: Any) -> str:
    """The first few names, on one line."""
    return ", ".join(" ".join(name.splitlines()) for name in names[:5]) + ", ..." * (len(names) > 5)


def _pools(clusters: Ints, size: int) -> Ints:
    """A number below `size` for each item in display order, which changes at every border."""
    n, borders = len(clusters), np.append(0, np.diff(clusters) != 0).cumsum()
    if (runs := borders[-1] + 1) > size or runs == n:
        return np.arange(n) * size // n
    # Each run has one pool, and its share of the others.
    sizes = np.bincount(borders)
    ends = np.arange(1, runs + 1) + (sizes - 1).cumsum() * (size - runs) // (n - runs)
    counts, places = np.diff(ends, prepend=0), np.arange(n) - (sizes.cumsum() - sizes)[borders]
    return np.asarray((ends - counts)[borders] + places * counts[borders] // sizes[borders])


def _beside(theirs: pd.DataFrame, ours: pd.DataFrame, first: bool) -> pd.DataFrame:
    """Both frames side by side. A column of the user's that shares a name with ours is marked."""
    theirs = theirs.rename(columns={name: f"{name} (given)" for name in ours.columns})
    return pd.concat((ours, theirs) if first else (theirs, ours), axis=1)
