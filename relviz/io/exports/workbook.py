"""An Excel workbook: the reordered matrix, and a sheet for each of the result's tables."""

import datetime
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from xlsxwriter import Workbook

from relviz.core.clustering import Clustering
from relviz.core.decomposition import Decomposition
from relviz.core.errors import LimitError
from relviz.core.progress import checkpoint, progress_shown
from relviz.core.side import run_starts
from relviz.io.exports import Result
from relviz.io.exports.tables import tables, texts

# The first three are Excel's own limits, less the names.
MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_575, 16_383, 32_767
MAX_VALUES = 5_000_000
# Zeros are written up to this many cells. Beyond it they are left blank, which is far quicker.
FULL_CELLS = 100_000
SIMILARITY_ITEMS = 300

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INK, _GREY, _ORANGE = "#1B3A5C", "#BDBDBD", "#D9730D"
_TOP, _LEFT = {"top": 2, "top_color": _ORANGE}, {"left": 2, "left_color": _ORANGE}
_BOLD = {"bold": True}

# A row of a grid: its values by sheet column. None is an unknown cell.
Line: TypeAlias = dict[int, float | None]


def write_workbook(result: Result, path: Path) -> None:
    with progress_shown(), TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if isinstance(result, Decomposition):
            _check(result.relation.shape, result.relation.matrix.nnz + result.relation.unknown.nnz)
        frames = {name: make() for name, make in tables(result).items()}
        for frame in frames.values():
            _check(frame.shape, frame.size)
        about = [*result.summary().splitlines(), f"Method: {result.method}"]
        about += [f"{k} = {'a function' if callable(v) else v}" for k, v in result.settings.items()]

        options = {"constant_memory": True, "tmpdir": folder, "default_date_format": "yyyy-mm-dd"}
        with path.open("wb") as file:
            book = Workbook(file, options)
            if isinstance(result, Decomposition):
                _add_matrix(book, result)
            for name, frame in frames.items():
                _add_table(book, name.replace("_", " ").capitalize(), frame)
            if isinstance(result, Clustering) and 0 < len(result.items) <= SIMILARITY_ITEMS:
                _add_similarity(book, result)
            _add_table(book, "About", pd.DataFrame({"Made with relviz": about}))
            book.close()


def _check(shape: tuple[int, int], values: int) -> None:
    if shape[0] > MAX_ROWS or shape[1] > MAX_COLUMNS or values > MAX_VALUES:
        raise LimitError(
            f"A sheet holds at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_VALUES:,} "
            f"values, not {shape[0]:,} × {shape[1]:,} with {values:,}. Export a .csv file, "
            "whose table= chooses what it holds."
        )


def _add_matrix(book: Any, result: Decomposition) -> None:
    relation, rows, columns = result.relation, result.row_order, result.column_order
    counts = relation.matrix if relation.values is None else relation.values
    values, unknown = (cells[rows][:, columns] for cells in (counts, relation.unknown))
    sheet = _add_grid(
        book,
        "Matrix",
        (texts(relation.rows[rows]), texts(relation.columns[columns])),
        (result.row_clusters.to_numpy()[rows], result.column_clusters.to_numpy()[columns]),
        _lines(values.astype(float), unknown),
        width=2.5 if relation.values is None else 4.8,
    )
    yes = relation.matrix.multiply(counts).data  # under a threshold, not every count is a yes
    rules: list[tuple[str, Any, str, str]] = [("==", '"?"', _GREY, "black")]
    if yes.any():
        rules.append((">=", float(yes[yes > 0].min()), _INK, "white"))
    for criteria, value, fill, text in [*rules, ("==", 0, "white", _GREY)]:
        style = book.add_format({"bg_color": fill, "font_color": text})
        rule = {"criteria": criteria, "value": value, "format": style, "stop_if_true": True}
        sheet.conditional_format(1, 1, *relation.shape, {"type": "cell", **rule})


def _lines(values: sparse.csr_array, unknown: sparse.csr_array) -> Iterator[Line]:
    height, width = values.shape
    zeros: Line = dict.fromkeys(range(1, width + 1) if height * width <= FULL_CELLS else (), 0)
    for span, gaps in zip(pairwise(values.indptr), pairwise(unknown.indptr), strict=True):
        at, found = values.indices[slice(*span)] + 1, values.data[slice(*span)]
        line = zeros | dict(zip(at.tolist(), found.tolist(), strict=True))
        yield line | dict.fromkeys((unknown.indices[slice(*gaps)] + 1).tolist())


def _add_similarity(book: Any, result: Clustering) -> None:
    shares = result.similarity().round(2)
    names, clusters = texts(shares.index), result.clusters.to_numpy()[result.order]
    lines: Iterator[Line] = (
        {at: share for at, share in enumerate(line, 1) if np.isfinite(share)}
        for line in shares.to_numpy().tolist()
    )
    sheet = _add_grid(book, "Similarity", (names, names), (clusters, clusters), lines, width=4.3)
    shades = {"type": "2_color_scale", "min_color": "white", "max_color": "#6F9CC6"}
    sheet.conditional_format(1, 1, *shares.shape, shades)


def _add_grid(
    book: Any,
    title: str,
    names: tuple[list[str], list[str]],
    clusters: tuple[Any, Any],
    lines: Iterable[Line],
    width: float,
) -> Any:
    """A new sheet that holds a matrix, with frozen names and borders between clusters."""
    rows, columns = names
    tops, lefts = (set((run_starts(side) + 1).tolist()) for side in clusters)
    top, left, corner, bold, bold_top = map(
        book.add_format, (_TOP, _LEFT, _TOP | _LEFT, _BOLD, _BOLD | _TOP)
    )
    turned = book.add_format(_BOLD | {"rotation": 90, "align": "center"})
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 1)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _width(rows))
    sheet.set_row(0, 6 * _width(columns) + 4)
    # A border is set on its whole row or column, so that blank cells need not be written.
    for at, name in enumerate(columns, 1):
        sheet.set_column(at, at, width, left if at in lefts else None)
        _write_text(sheet, 0, at, name, turned)

    crossings = len(tops) * len(lefts) <= FULL_CELLS
    for row, (name, line) in enumerate(zip(rows, lines, strict=True), 1):
        checkpoint(f"writing row {row:,} of {len(rows):,}" if row % 500 == 0 else None)
        _write_text(sheet, row, 0, name, bold_top if row in tops else bold)
        corners = {}
        if row in tops:
            sheet.set_row(row, None, top)
            corners = dict.fromkeys(lefts if crossings else (), corner)
        for at in corners:
            sheet.write_blank(row, at, None, corner)
        for at, value in line.items():
            if value is None:
                sheet.write_string(row, at, "?", corners.get(at))
            else:
                sheet.write_number(row, at, value, corners.get(at))
    return sheet


def _add_table(book: Any, title: str, frame: pd.DataFrame) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format(_BOLD)
    sheet.freeze_panes(1, 1)
    if frame.shape[1] > 1:
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    for at, (name, column) in enumerate(frame.head(200).items()):
        sheet.set_column(at, at, _width([f"{name}  ", *texts(column)]))  # room for the filter
        _write_text(sheet, 0, at, str(name), bold)
    lines = frame.astype(object).where(frame.notna(), None).itertuples(False, None)
    for row, line in enumerate(lines, 1):
        checkpoint()
        for at, value in enumerate(line):
            if _is_plain(value):
                sheet.write(row, at, value)
            else:
                _write_text(sheet, row, at, str(value))


def _is_plain(value: Any) -> bool:
    if isinstance(value, datetime.date):
        return getattr(value, "tzinfo", None) is None and value.year >= 1900
    return value is None or (isinstance(value, int | float) and abs(value) < 1e15)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    """A cell that stays text, where `sheet.write` would make "=SUM(A1)" a formula."""
    text = _NOT_XML.sub(" ", text)
    text = text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, column, text, *style)


def _width(values: list[str]) -> float:
    return min(max(map(len, values)) * 1.1 + 2, 45)
