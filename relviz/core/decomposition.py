"""The result of decomposing a relation."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relviz.core.methods import Parameter
from relviz.core.relation import Relation
from relviz.core.result import KINDS, Result
from relviz.explain.descriptions import describe, profile, shares, titles
from relviz.explain.fit import Fit
from relviz.explain.memberships import Fallback, Memberships
from relviz.explain.oddities import folded, odd_items, tiny_clusters
from relviz.explain.recommendations import recommend
from relviz.explain.surprises import CELL_KINDS, surprising_cells
from relviz.models import scores
from relviz.models.blocks import Blocks
from relviz.models.mixture import Mixture
from relviz.models.model import BERNOULLI, LATENT_CLASSES, Model
from relviz.models.side import Side, both_sides, numbered, renumbered
from relviz.order.display import display_order
from relviz.order.tree import ClusterTree
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.errors import InputError, LimitError
from relviz.runtime.progress import progress_shown
from relviz.runtime.wording import a_table, counted, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME_CELLS = 500_000_000
LISTED_GROUPS, TITLED_GROUPS = 10, 24  # the most in a summary, and in a picture
_K = Parameter("k", "counts", 1, "Number of row clusters, or (rows, columns).", low=1)
_N = Parameter("n", "integer", None, "How many to list; None lists all.", low=0)
_SIDE = Parameter("side", "word", "rows", "Whose clusters.", words=("rows", "columns"))
_OF = Parameter("of", "word", "cluster", "What the shares are of.", words=("cluster", "row"))
_KIND = Parameter(
    "kind", "word", "cells", "What to rank.", words=(*CELL_KINDS, "rows", "columns", "clusters")
)


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Result):
    """Row and column clusters of a relation, and an order that shows them.

    `relviz.decompose` returns one. Make one yourself to look at clusters of your own.

    Parameters
    ----------
    relation
        The table.
    labels
        A cluster number for each row and each column, in any numbering, with -1 for the unplaced.
    order
        The row and column positions for display where the method dictates them, with each cluster
        contiguous. Otherwise a good order is found.
    model
        How the cells of a block come about. The order and the explanations ask it.
    parts, mixture
        For main groups: the labels of the finest level, and what the rows were assigned by.
    supported
        How many row clusters the data support, if known.
    method, settings, notes, details
        What made it, sentences for the summary, and what is particular to the method, as JSON
        values, arrays or frames.
    cluster_names, edits
        For each side, the names given by hand to display numbers; and the hand edits.

    Examples
    --------
    >>> relviz.Decomposition(relviz.Relation([[1, 1, 0], [0, 0, 1]]), ([0, 1], [0, 0, 1])).k
    (2, 2)
    """

    kind = KINDS["decomposition"]

    relation: Relation
    labels: tuple[Ints, Ints]
    _: KW_ONLY
    order: tuple[Ints, Ints] | None = None
    model: Model = BERNOULLI
    parts: tuple[Ints, Ints] | None = None
    mixture: Mixture | None = None
    supported: int | None = None
    method: str = "given"
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    cluster_names: tuple[Mapping[int, str], Mapping[int, str]] = ({}, {})
    edits: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        labels = tuple(map(np.asarray, self.labels))
        shapes = [(size,) for size in self.relation.shape]
        if [side.shape for side in labels if side.dtype.kind == "i"] != shapes:
            raise InputError(
                "labels takes two arrays of signed whole numbers: a cluster for each of the "
                f"{shapes[0][0]:,} rows, and one for each of the {shapes[1][0]:,} columns."
            )
        object.__setattr__(self, "labels", labels)

    # Clusters and order

    @property
    def row_order(self) -> Ints:
        """The rows' positions in the input, from the top of the picture down."""
        return self._order[0]

    @property
    def column_order(self) -> Ints:
        return self._order[1]

    @property
    def row_clusters(self) -> pd.Series:
        """Each row's cluster, in input order: 0 is the top one, and -1 is unplaced."""
        return self._by_item(0, self._sides[0].labels, "cluster")

    @property
    def column_clusters(self) -> pd.Series:
        return self._by_item(1, self._sides[1].labels, "cluster")

    @cached_property
    def k(self) -> tuple[int, int]:
        """The numbers of row and column clusters."""
        return _counts(self.labels)

    @cached_property
    def shared(self) -> bool:
        """Whether the rows and the columns are the same items, in the same clusters and order."""
        same = [self._input_numbers, self.order or (0, 0)]
        return self.relation.homogeneous and all(np.array_equal(*pair) for pair in same)

    @cached_property
    def bits(self) -> float:
        """The length of a code for the table that uses these clusters. Shorter is better."""
        return self.model.bits(self.relation, *self._input_numbers)

    @cached_property
    def entropy(self) -> float:
        """How mixed the blocks are, from 0 (each all ones or all zeros) to 1."""
        return scores.entropy(self.relation, *self._input_numbers)

    @property
    def blocks(self) -> pd.DataFrame:
        """Each block's size, known cells, ones and density, by row cluster and column cluster."""
        return self._blocks[0].to_frame()

    def to_frame(self) -> pd.DataFrame:
        """The reordered table of 0 and 1, with its names. Unknown cells are `pd.NA`.

        Examples
        --------
        >>> result = relviz.decompose([[1, 0, 1], [0, 1, 0], [1, 0, 1]], "difunctional")
        >>> result.to_frame().to_numpy().tolist()
        [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
        """
        relation, (rows, columns) = self.relation, self._order
        if len(rows) * len(columns) > FRAME_CELLS:
            raise LimitError(
                f"A frame holds at most {FRAME_CELLS:,} cells, not {len(rows):,} × "
                f"{len(columns):,}. Use the sparse relation.matrix[row_order][:, column_order]."
            )
        ones, unknown = (cells[rows][:, columns] for cells in (relation.matrix, relation.unknown))
        names = relation.rows[rows], relation.columns[columns]
        if not unknown.nnz:
            return pd.DataFrame(ones.toarray().view(np.int8), *names, copy=False)
        by_column = ones.toarray("F").T.view(np.int8), unknown.toarray("F").T
        arrays = dict(enumerate(map(pd.arrays.IntegerArray, *by_column)))
        return pd.DataFrame(arrays, names[0], copy=False).set_axis(names[1], axis=1)

    # The cluster tree

    @property
    def origin(self) -> Decomposition:
        """The result that this one was cut from, or else itself."""
        origin: Decomposition = vars(self).get("_origin", self)
        return origin

    @cached_property
    def finest(self) -> Decomposition:
        """The level of this result's tree that takes the fewest bits."""
        if self.origin is not self:
            return self.origin.finest
        finest = self._found
        # Nesting the parts in the groups may have left a few that do not pay.
        between = [k for k in self.levels if self.k < k < finest.k] if finest.k > self.k else []
        for k in reversed(between):
            level = self.at_level(self._tree.labels(k))
            # A level that leaves out the rows with no ones does not pay for them.
            if level.bits >= finest.bits or level.labels[0].min() < finest.labels[0].min():
                break
            finest = level
        return finest

    @cached_property
    def without_loners(self) -> Decomposition:
        """With each row that a search left in a cluster by itself in the nearest larger one.

        Only there do its odd cells stand out.
        """
        rows = folded(self._fits[0]) if self.supported and not self.shared else None
        if rows is None:
            return self
        order = np.arange(len(rows)), np.arange(len(self.labels[1]))  # spares finding one
        return Decomposition(self.relation, (rows, self.labels[1]), order=order, model=self.model)

    @property
    def levels(self) -> list[tuple[int, int]]:
        """The (row clusters, column clusters) worth a stop on a slider, from coarse to fine."""
        return sorted({*self.origin._tree.levels, self.k})

    @property
    def level(self) -> int:
        """Where this result stands in `levels`."""
        return self.levels.index(self.k)

    def cut(self, k: int | tuple[int, int]) -> Decomposition:
        """A coarser or a finer level. Only the borders move.

        Parameters
        ----------
        k
            The number of row clusters, or `(rows, columns)`.

        Examples
        --------
        >>> result = relviz.decompose(relviz.datasets.load("zoo"))
        >>> result.cut(2).k[0], result.cut((6, 3)).k
        (2, (6, 3))
        """
        origin = self.origin
        if isinstance(k, tuple) and 0 in k and k == origin.k:
            return origin  # nothing is placed
        k = origin._tree.resolve(_K.check(k))
        given = {level.k: level for level in (origin._found, origin.finest, origin)}
        return given.get(k) or origin.at_level(origin._tree.labels(k))

    def at_level(self, labels: tuple[Ints, Ints]) -> Decomposition:
        """The level of this result's tree that has these labels. `cut` finds them."""
        rows, columns = (
            side.surviving(names, new)
            for side, names, new in zip(self._sides, self.cluster_names, labels, strict=True)
        )
        # Below main groups lies a plain block model, whatever they were found by.
        plain = self.parts and self.model.corrects_degrees and _counts(labels) > self.k
        level = replace(
            self,
            model=BERNOULLI if plain else self.model,
            labels=labels,
            order=self._order,
            parts=self.parts or self.labels,
            notes=(f"Cut from {self._in_words}.",),
            details={},
            cluster_names=(rows, columns),
        )
        vars(level)["_origin"] = self
        return level

    def as_origin(self) -> Decomposition:
        """This level as a result in its own right, with the same finest level."""
        return replace(
            self, notes=(), parts=self.parts if _are_nested(self.labels, self.parts) else None
        )

    # Explanations

    def describe(self, side: str = "rows", n: int | None = 10) -> pd.DataFrame:
        """What each cluster is, in names and in shares.

        Parameters
        ----------
        side
            "rows" or "columns": whose clusters to describe.
        n
            The most `marks` and `lacks` to list: the columns that most set a cluster apart, by
            being there or by not being there. `typical` holds all that most of its members have.

        Examples
        --------
        >>> import relviz
        >>> about = relviz.decompose(relviz.datasets.load("zoo")).describe()
        >>> about["description"][0].split("; ")[0]
        'milk: 100% here, 0% elsewhere'
        """
        axis = _SIDE.words.index(_SIDE.check(side))
        directed = self.shared and not self.relation.symmetric and not axis
        blocks, incoming = self._blocks[axis], self._blocks[1] if directed else None
        return describe(blocks, self._order[axis], self.cluster_names[axis], _N.check(n), incoming)

    def shares(self) -> pd.DataFrame:
        """Clusters × columns, in input order: the share of each cluster's rows with each column.

        Unknown cells are left out, so a cluster's shares of one question's answers add up to 1.

        Examples
        --------
        >>> table = Relation([[1, 0], [1, 1], [0, 1]], columns=["a", "b"])
        >>> result = Decomposition(table, ([0, 0, 1], [0, 1]), order=([0, 1, 2], [0, 1]))
        >>> result.shares()["b"].tolist()
        [0.5, 1.0]
        """
        return shares(self._blocks[0])

    def partition(self) -> pd.Series:
        return self.row_clusters

    @property
    def titles(self) -> dict[int, str]:
        """What the row clusters are called: a name given by hand, or else a number and marks."""
        return {**self._marked, **self.cluster_names[0]}

    def profile(self, of: str = "cluster") -> pd.DataFrame:
        """Rows × column clusters: what each row is interested in.

        Parameters
        ----------
        of
            "cluster" gives the share of each column cluster that the row has, and "row" the share
            of the row's ones that lies in each.

        Examples
        --------
        >>> result = relviz.decompose([[1, 1, 0], [1, 0, 0], [0, 0, 1]], "difunctional")
        >>> result.profile().iloc[1].tolist(), result.profile("row").iloc[1].tolist()
        ([0.5, 0.0], [1.0, 0.0])
        """
        return profile(self._blocks[0], _OF.check(of))

    def recommend(self, row: Hashable, n: int | None = 10) -> pd.DataFrame:
        """The columns that a row lacks and is likeliest to have, the best first.

        Parameters
        ----------
        row
            Its name, or its position where names repeat.
        n
            How many to give. None ranks them all.

        Examples
        --------
        >>> result = relviz.decompose(relviz.datasets.load("zoo"))
        >>> result.recommend("platypus", n=1).index.tolist()
        ['toothed']
        """
        position = self._sides[0].position(row)
        return recommend(self._found._blocks, self._sides, position, _N.check(n))

    def surprises(
        self, row: Hashable = None, *, kind: str = "cells", n: int | None = 20
    ) -> pd.DataFrame:
        """The things that fit worst, the most surprising first.

        They draw on the `finest` level, and give the numbers of this result's clusters.

        Parameters
        ----------
        row
            The one row whose cells to list. By default, all rows.
        kind
            "extra" for ones in sparse blocks, "missing" for zeros in dense blocks, or "cells" for
            both. "rows" and "columns" rank those that are unlike their cluster, and "clusters"
            ranks the tiny clusters.
        n
            How many to give.

        Examples
        --------
        >>> result = relviz.decompose(relviz.datasets.load("zoo"))
        >>> result.surprises("platypus", kind="extra", n=1)["column"].tolist()
        ['eggs']
        """
        kind, n = _KIND.check(kind), _N.check(n)
        if kind in CELL_KINDS:
            position = None if row is None else self._sides[0].position(row)
            return surprising_cells(
                self._found.without_loners._blocks, self._sides, kind, position, n
            )
        if row is not None:
            raise InputError(f"kind={kind!r} ranks them all, and takes no row. Leave one out.")
        if kind == "clusters":
            return tiny_clusters(self._found._fits[: 2 - self.shared], self._sides, n)
        axis = kind == "columns"
        return odd_items(self._found._fits[axis], self._memberships[axis], n)

    @property
    def row_confidence(self) -> pd.Series:
        """For each row, the probability that its cells come from its cluster and not another."""
        return self._by_item(0, self._memberships[0].confidence, "confidence")

    @property
    def column_confidence(self) -> pd.Series:
        return self._by_item(1, self._memberships[1].confidence, "confidence")

    @property
    def memberships(self) -> pd.DataFrame:
        """Rows × clusters: the probability that each row belongs to each. A row's add up to 1."""
        return self._as_frame(self._memberships[0].of(), self.relation.rows)

    def place(self, new_rows: Any) -> pd.Series:
        """The likeliest cluster for each new row, or -1 where nothing speaks for any.

        Parameters
        ----------
        new_rows
            Raw answers: a frame, or a dict or Series for one row; or else an array or a relation.
            Columns go by name, and those that are absent count as unknown.

        Examples
        --------
        >>> result = relviz.decompose(relviz.datasets.load("zoo"))
        >>> bool(result.place({"milk": 1, "hair": 1}).iloc[0] == result.row_clusters["bear"])
        True
        """
        new = self.relation.read_alike(new_rows)
        return pd.Series(self._memberships[0].likeliest(new), new.rows, name="cluster")

    def memberships_of(self, new_rows: Any) -> pd.DataFrame:
        """New rows × clusters: the probability that each row belongs to each.

        Parameters
        ----------
        new_rows
            As for `place`.

        Examples
        --------
        >>> result = relviz.decompose(relviz.datasets.load("zoo"))
        >>> shares = result.memberships_of({"feathers": 1, "milk": 0}).iloc[0]
        >>> bool(shares.idxmax() == result.row_clusters["wren"])
        True
        """
        new = self.relation.read_alike(new_rows)
        return self._as_frame(self._memberships[0].of(new), new.rows)

    # Showing and keeping

    @property
    def data(self) -> Relation:
        return self.relation

    def headline(self) -> str:
        (rows, columns), ones = self.relation.shape, self.relation.matrix.nnz
        parts = [
            f"{self._in_words} in {a_table(rows, columns)} with {counted(ones, 'one')}: "
            f"{self.bits:,.1f} bits, entropy {self.entropy:.3f}."
        ]
        lost = [int((side < 0).sum()) for side in self.labels]
        nouns = ("item",) if self.shared else ("row", "column")
        if unplaced := [counted(n, noun) for n, noun in zip(lost, nouns, strict=False) if n]:
            parts.append(f"Unplaced: {' and '.join(unplaced)}.")
        if self.edits:
            parts.append(f"{counted(len(self.edits), 'edit')} by hand.")
        return " ".join(parts)

    def remarks(self) -> tuple[str, ...]:
        found = list(self.notes)
        if self.supported and self.k[0] > self.supported:
            found.append(
                f"The data support {counted(self.supported, 'group')} of rows, so further borders "
                "may be chance, or steps along a gradient."
            )
        elif self.origin is self and 1 < self.k[0] < self.finest.k[0]:
            lead = "The" if self.edits else "These are the main groups, and the"
            found.append(f"{lead} finest level has {self.finest._in_words}.")
        if self._marked and len(self.titles) <= LISTED_GROUPS:
            sizes = self._sides[0].sizes
            listed = (f"{title} ({sizes[number]:,})" for number, title in self.titles.items())
            found.append(f"Groups: {'; '.join(map(printable, listed))}.")
        return (*found, *self.relation.cautions)

    def plot(
        self, ax: Axes | None = None, *, web: bool = False, profile: bool = False, **options: Any
    ) -> Axes:
        """Draw the reordered table, and return the axes.

        Parameters
        ----------
        ax
            Where to draw. By default a new figure is sized to suit.
        web
            Draw a small two-mode table as two rows of bars, joined by bands.
        profile
            Draw each cluster's `shares` of the answers to each question.
        options
            Such as `title`, `names`, `annotations` and `width`. `relviz.plots.matrix.plot_matrix`
            lists them all.

        Examples
        --------
        >>> ax = relviz.decompose(relviz.datasets.load("southern_women")).plot(names=False)
        """
        from relviz.plots.matrix import plot_matrix
        from relviz.plots.profiles import plot_profiles
        from relviz.plots.web import plot_web

        if web and profile:
            raise InputError("web= and profile= are two pictures. Leave one out.")
        return (plot_web if web else plot_profiles if profile else plot_matrix)(self, ax, **options)

    # What the above is made from

    def _by_item(self, axis: int, values: Floats | Ints, name: str) -> pd.Series:
        return pd.Series(values, self._sides[axis].names, name=name, copy=True)

    def _as_frame(self, memberships: Floats, rows: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(memberships, rows, pd.RangeIndex(self.k[0], name="cluster"))

    @cached_property
    def _input_numbers(self) -> tuple[Ints, Ints]:
        rows, columns = map(renumbered, self.labels)
        return rows, columns

    def _sides_with(self, labels: tuple[Ints, Ints]) -> tuple[Side, Side]:
        return both_sides(self.relation, labels, self.shared, self.model)

    @cached_property
    def _order(self) -> tuple[Ints, Ints]:
        rows, columns = self.order or self._found_order()
        rows, columns = np.array(rows, np.int64), np.array(columns, np.int64)
        rows.flags.writeable = columns.flags.writeable = False
        return rows, columns

    @progress_shown()
    def _found_order(self) -> tuple[Ints, Ints]:
        sides = self._sides_with(self._input_numbers)
        if self.parts is None:
            return display_order(sides)
        rows, columns = map(renumbered, self.parts)
        return display_order(
            sides, both_sides(self.relation, (rows, columns), self.shared, BERNOULLI)
        )

    @cached_property
    def _sides(self) -> tuple[Side, Side]:
        rows, columns = map(numbered, self.labels, self._order)
        return self._sides_with((rows, columns))

    @cached_property
    def _blocks(self) -> tuple[Blocks, Blocks]:
        return Blocks(self._sides[0]), Blocks(self._sides[1])

    @cached_property
    def _fits(self) -> tuple[Fit, Fit]:
        rows, columns = self._blocks
        if not self.shared:
            return Fit(rows), Fit(columns)
        both = Fit(rows) if self.relation.symmetric else Fit(rows, columns)
        return both, both

    @cached_property
    def _found(self) -> Decomposition:
        """The level of the origin's `parts`, which explanations draw on."""
        if self.origin is not self:
            return self.origin._found
        if self.parts is None or _counts(self.parts) == self.k:
            return self
        return self.at_level(self.parts)

    @cached_property
    def _tree(self) -> ClusterTree:
        *above, lowest = sorted({self, self._found}, key=lambda level: level.k)
        return ClusterTree(lowest._sides, self._order, *(level.labels for level in above))

    @cached_property
    def _memberships(self) -> tuple[Memberships, Memberships]:
        rows, columns = self._fits
        fallback = None
        if self.supported and self.k[0] > self.supported:
            level = self.cut(self.supported)
            fallback = Fallback(level._memberships[0], level.bits - self.bits)
        finer = self._found._fits[0] if self._found.k > self.k else None
        sources = tuple(source for source in (self.mixture, finer) if source)
        down = Memberships(rows, sources, fallback)
        return down, down if self.shared else Memberships(columns)

    @cached_property
    def _marked(self) -> dict[int, str]:
        """Titles for a few groups that a search found, where the columns have names."""
        named = not isinstance(self.relation.columns, pd.RangeIndex)
        if not (self.supported and named and 1 < self.k[0] <= TITLED_GROUPS):
            return {}
        return titles(self.describe(n=3))

    @property
    def _in_words(self) -> str:
        rows, columns = self.k
        if self.shared:
            return counted(rows, "cluster")
        if self.model == LATENT_CLASSES:
            return "One latent class" if rows == 1 else f"{rows:,} latent classes"
        return "One block" if self.k == (1, 1) else f"{rows:,} × {columns:,} clusters"


def _counts(labels: tuple[Ints, Ints]) -> tuple[int, int]:
    rows, columns = (len(pd.unique(side[side >= 0])) for side in labels)
    return rows, columns


def _are_nested(labels: tuple[Ints, Ints], others: tuple[Ints, Ints] | None) -> bool:
    """Whether, of two levels of one tree, the same one is the finer on both sides."""
    return bool(others and np.prod(np.subtract(_counts(labels), _counts(others))) >= 0)
