"""CSV: the reordered matrix, its ones as pairs, or one of the result's other tables."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from relviz.core.decomposition import Decomposition
from relviz.core.errors import InputError, LimitError, one_of
from relviz.io.exports import Result
from relviz.io.exports.tables import tables, texts

MAX_CELLS = 500_000_000
CHUNK_CELLS = 500_000
# Without a byte order mark, Excel garbles every name that is not ASCII.
ENCODING = "utf-8-sig"
_FORMULA = re.compile(r"(?![+-]?[\d.]*\Z)\s*[=+\-@]")


def write_csv(result: Result, path: Path, table: str | None = None) -> None:
    """`table` is `"matrix"`, `"pairs"`, or the name of a workbook's sheet in lower case."""
    choices = tables(result)
    names = list(choices)
    if isinstance(result, Decomposition):
        if table in (None, "matrix"):
            return _write_matrix(result, path)
        choices["pairs"], names = lambda: _pairs(result), ["matrix", "pairs", *names]
    if table is not None and table not in choices:
        raise InputError(f"There is no table {table!r}. {one_of(table, names)}")
    frame = choices[table or names[0]]()
    for at, (_, column) in enumerate(frame.items()):
        if table != "pairs" and not pd.api.types.is_numeric_dtype(column):
            frame.isetitem(at, column.astype(object).map(inert, na_action="ignore"))  # type: ignore[arg-type]
    frame.columns = pd.Index(map(inert, frame.columns))
    return frame.to_csv(
        path, index=False, encoding=ENCODING, errors="replace", lineterminator="\r\n"
    )


def inert(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _pairs(result: Decomposition) -> pd.DataFrame:
    relation, rows, columns = result.relation, result.row_order, result.column_order
    i, j = relation.matrix[rows][:, columns].sorted_indices().nonzero()
    names = [np.array([*map(inert, texts(n))], object) for n in (relation.rows, relation.columns)]
    return pd.DataFrame({"row": names[0][rows[i]], "column": names[1][columns[j]]}, dtype=object)


def _write_matrix(result: Decomposition, path: Path) -> None:
    relation, rows, columns = result.relation, result.row_order, result.column_order
    if len(rows) * len(columns) > MAX_CELLS:
        raise LimitError(
            f"A CSV matrix holds at most {MAX_CELLS:,} cells, not {len(rows):,} × "
            f'{len(columns):,}. Export table="pairs" for the ones, or "rows" for the clusters.'
        )
    ones, unknown = (cells[rows][:, columns] for cells in (relation.matrix, relation.unknown))
    names = texts(relation.rows[rows])
    step = max(CHUNK_CELLS // len(columns), 1)
    blank = np.frombuffer(b",0" * len(columns) + b"\r\n", np.uint8)
    with path.open("wb") as file:
        header = [relation.rows.name or "", *texts(relation.columns[columns])]
        file.write(_fields(header).encode(ENCODING, "replace") + b"\r\n")
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            lines = np.tile(blank, (len(names[part]), 1))
            for cells, mark in ((ones, "1"), (unknown, "?")):
                i, j = cells[part].nonzero()
                lines[i, 2 * j + 1] = ord(mark)
            for name, line in zip(names[part], lines, strict=True):
                file.writelines((_fields([name]).encode(errors="replace"), line))


def _fields(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(inert, values))
    return line.getvalue()[:-2]
