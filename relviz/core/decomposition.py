"""The result of decomposing a relation."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relviz.core import scores
from relviz.core.arrays import Ints
from relviz.core.relation import Relation


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """Row and column clusters of a relation, and an order that shows them.

    `labels` holds a cluster number for each row and each column, in any numbering, with -1 for
    the unplaced. `order` holds the row and column positions for display where the method dictates
    them, with each cluster contiguous; otherwise a good order is found. `notes` are sentences for
    the summary. `details` holds what is particular to the method, as JSON values, arrays or frames.
    """

    relation: Relation
    labels: tuple[Ints, Ints]
    _: KW_ONLY
    order: tuple[Ints, Ints] | None = None
    method: str = "given"
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    cluster_names: tuple[Mapping[int, str], Mapping[int, str]] = ({}, {})
    edits: tuple[str, ...] = ()

    @cached_property
    def _order(self) -> tuple[Ints, ...]:
        return self.order or tuple(
            np.argsort(np.where(s < 0, s.max() + 1, s), kind="stable") for s in self.labels
        )

    @property
    def row_order(self) -> Ints:
        return self._order[0]

    @property
    def column_order(self) -> Ints:
        return self._order[1]

    def _clusters(self, side: int, names: pd.Index) -> pd.Series:
        labels, order = self.labels[side], self._order[side]
        numbers = np.full(len(labels), -1)
        placed = order[labels[order] >= 0]
        numbers[placed] = pd.factorize(labels[placed])[0]
        return pd.Series(numbers, index=names, name="cluster")

    @cached_property
    def row_clusters(self) -> pd.Series:
        return self._clusters(0, self.relation.rows)

    @cached_property
    def column_clusters(self) -> pd.Series:
        return self._clusters(1, self.relation.columns)

    @property
    def k(self) -> tuple[int, int]:
        """The numbers of row and column clusters."""
        rows, columns = (len(np.unique(side[side >= 0])) for side in self.labels)
        return rows, columns

    @cached_property
    def bits(self) -> float:
        return scores.bits(self.relation, *self.labels)

    @cached_property
    def entropy(self) -> float:
        return scores.entropy(self.relation, *self.labels)
