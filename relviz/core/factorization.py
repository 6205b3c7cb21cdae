"""The result of factorising a relation."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from relviz.core.methods import Parameter
from relviz.core.relation import Relation
from relviz.core.result import KINDS, Result
from relviz.explain.factors import Cover
from relviz.explain.surprises import CELL_KINDS
from relviz.intake.draft import canonical
from relviz.intake.limits import check_entries
from relviz.models.side import position_of
from relviz.order.overlaps import gray_order
from relviz.runtime.arrays import Ints
from relviz.runtime.errors import InputError
from relviz.runtime.wording import a_table, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KIND = Parameter("kind", "word", "cells", "What to rank.", words=CELL_KINDS)
_N = Parameter("n", "integer", None, "How many to list; None lists all.", low=0)
_K = Parameter("k", "integer", 1, "How many factors to keep.", low=0)


@dataclass(frozen=True, eq=False, repr=False)
class Factorization(Result):
    """A relation as a union of factors: rectangles of rows and columns that may overlap.

    Parameters
    ----------
    relation
        The table.
    holders, contents
        Rows × factors and columns × factors, both sparse arrays of bool.
    lower_bound
        A number of factors that every exact cover is proved to need, or None.
    method, settings, notes, details
        As for `Decomposition`.

    Examples
    --------
    >>> found = relviz.factorize([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "exact")
    >>> found.row_factors.sum(axis=1).tolist()
    [1, 2, 1]
    """

    kind = KINDS["factorization"]

    relation: Relation
    holders: sparse.csr_array
    contents: sparse.csr_array
    _: KW_ONLY
    lower_bound: int | None = None
    method: str = "given"
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("holders", "contents"):
            object.__setattr__(
                self, name, canonical(sparse.csr_array(getattr(self, name), dtype=bool))
            )
        if [self.holders.shape, self.contents.shape] != [(n, self.k) for n in self.relation.shape]:
            raise InputError(
                "holders takes rows × factors, and contents columns × factors, for a table of "
                f"{self.relation.shape}; not {self.holders.shape} and {self.contents.shape}."
            )

    @classmethod
    def ranked(cls, relation: Relation, holders: Any, contents: Any, **rest: Any) -> Factorization:
        """With the factors numbered so that each covers the most that the earlier ones leave."""
        cover = Cover(relation, holders, contents)
        order = np.array([factor for factor in cover.ranking() if len(cover.ones[factor])], int)
        return cls(relation, holders[:, order], contents[:, order], **rest)

    @property
    def data(self) -> Relation:
        return self.relation

    @property
    def k(self) -> int:
        """The number of factors."""
        return int(self.holders.shape[1])

    @property
    def row_factors(self) -> pd.DataFrame:
        """Rows × factors, of bool: who holds which."""
        return self._frame(self.holders, self.relation.rows)

    @property
    def column_factors(self) -> pd.DataFrame:
        """Columns × factors, of bool: what each contains."""
        return self._frame(self.contents, self.relation.columns)

    @cached_property
    def cover(self) -> Cover:
        """The sparse arrays `cover.cells`, `cover.extra` and `cover.missing`, and more."""
        return Cover(self.relation, self.holders, self.contents)

    @cached_property
    def orders(self) -> tuple[Ints, Ints]:
        """The positions of the rows and of the columns, as they are drawn."""
        return gray_order(self.holders), gray_order(self.contents)

    def top(self, k: int) -> Factorization:
        """The first `k` factors alone. What only the others covered is then extra.

        Parameters
        ----------
        k
            How many factors to keep.

        Examples
        --------
        >>> found = relviz.factorize([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "exact")
        >>> found.k, found.top(1).k
        (2, 1)
        """
        if (k := _K.check(k)) >= self.k:
            return self
        kept: dict[str, Any] = {"holders": self.holders[:, :k], "contents": self.contents[:, :k]}
        return replace(self, **kept, notes=(f"These are the first of {self.k:,}.",), details={})

    def describe(self) -> pd.DataFrame:
        """A line for each factor.

        `rows` and `columns` count its `holders` and its `contents`, which are lists of names.
        `covers` is the share of all ones that lie in it, `only` the share in no other factor, and
        `cumulative` the share in it or an earlier one. `contains` lists the factors whose columns
        are all among its own.

        Examples
        --------
        >>> found = relviz.factorize([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "exact")
        >>> found.describe()["cumulative"].round(2).tolist()
        [0.57, 1.0]
        """
        cover, relation = self.cover, self.relation
        table = {
            "rows": self.holders.sum(axis=0),
            "columns": self.contents.sum(axis=0),
            **cover.coverage(),
            "contains": cover.contained(),
            "contents": [relation.columns[each].tolist() for each in cover.columns],
            "holders": [relation.rows[each].tolist() for each in cover.rows],
        }
        return pd.DataFrame(table, pd.RangeIndex(self.k, name="factor"))

    def surprises(
        self, row: Hashable = None, *, kind: str = "cells", n: int | None = 20
    ) -> pd.DataFrame:
        """The cells that the factors get wrong, the most surprising first, with reasons.

        Parameters
        ----------
        row
            The one row whose cells to list. By default, all rows.
        kind
            "extra" for ones outside every factor, "missing" for zeros inside one, or "cells" for
            both.
        n
            How many to give. None lists them all.

        Examples
        --------
        >>> found = relviz.factorize([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "exact")
        >>> len(found.surprises()), found.top(1).surprises()["kind"].tolist()
        (0, ['extra', 'extra', 'extra'])
        """
        position = None if row is None else position_of(self.relation.rows, row)
        return self.cover.named(self.cover.exceptions(_KIND.check(kind), position, _N.check(n)))

    def headline(self) -> str:
        (rows, columns), ones = self.relation.shape, self.relation.matrix.nnz
        extra, missing = self.cover.extra.nnz, self.cover.missing.nnz
        table = f"in {a_table(rows, columns)} with {counted(ones, 'one')}"
        if not self.k:
            return f"No factors {table}."
        fit = f"{extra:,} extra and {missing:,} missing" if extra or missing else "an exact cover"
        return f"{counted(self.k, 'factor')} {table}: {fit}."

    def remarks(self) -> tuple[str, ...]:
        if not self.lower_bound:
            return self.notes
        if self.lower_bound == self.k and not self.cover.extra.nnz:
            return (*self.notes, "It is proved that no fewer will do.")
        return (*self.notes, f"An exact cover is proved to need at least {self.lower_bound:,}.")

    def plot(self, **options: Any) -> Figure:
        """The table, framed by who holds which factor and what each contains.

        Parameters
        ----------
        options
            Those of `relviz.plots.factors.plot_factors`, such as `title` and `width`.

        Examples
        --------
        >>> found = relviz.factorize([[1, 1, 0], [1, 1, 1], [0, 1, 1]], "exact")
        >>> drawn = found.plot(title="Two roles")
        """
        from relviz.plots.factors import plot_factors

        return plot_factors(self, **options)

    def _frame(self, cells: sparse.csr_array, names: pd.Index) -> pd.DataFrame:
        check_entries(len(names) * self.k)
        return pd.DataFrame(cells.toarray(), names, pd.RangeIndex(self.k, name="factor"))
