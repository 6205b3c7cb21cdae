"""A yes/no table with named rows and columns."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse


class Relation:
    """A sparse yes/no table. `matrix` and `unknown` are canonical CSR arrays that never overlap."""

    def __init__(
        self,
        data: Any,
        *,
        rows: Any = None,
        columns: Any = None,
        homogeneous: bool | None = None,
    ) -> None:
        if isinstance(data, pd.DataFrame):
            data, rows, columns = data.to_numpy(), data.index, data.columns
        cells = sparse.csr_array(data if sparse.issparse(data) else np.asarray(data, dtype=float))
        self.matrix = sparse.csr_array(cells > 0)
        self.unknown = sparse.csr_array(cells != cells)
        self.rows = pd.Index(range(cells.shape[0]) if rows is None else rows)
        self.columns = pd.Index(range(cells.shape[1]) if columns is None else columns)
        self.homogeneous = bool(homogeneous)
        self.annotations = pd.DataFrame(index=self.rows)
        self.values: Any = None
        self.notes: tuple[str, ...] = ()
        self.settings: Mapping[str, Any] = {}

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @cached_property
    def symmetric(self) -> bool:
        """Whether the relation is homogeneous and every cell equals its mirror image."""
        return self.homogeneous and not any((m != m.T).nnz for m in (self.matrix, self.unknown))

    @cached_property
    def counts_diagonal(self) -> bool:
        """False in a homogeneous relation where no item relates to itself."""
        return not self.homogeneous or bool(self.matrix.diagonal().any())

    def replace(self, **attributes: Any) -> Self:
        """A copy with other attributes, which the caller keeps consistent."""
        other = copy.copy(self)
        for cached in ("symmetric", "counts_diagonal"):
            vars(other).pop(cached, None)
        vars(other).update(attributes)
        return other
