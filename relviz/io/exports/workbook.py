"""An Excel workbook: the reordered matrix, and a sheet for each of the result's tables."""

import datetime
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from scipy import sparse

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
_LINE = Side("medium", color="D9730D")
_BORDERS = [[Border(top=top, left=left) for left in (None, _LINE)] for top in (None, _LINE)]
_BOLD, _TURNED = Font("Calibri", 11, bold=True), Alignment(text_rotation=90, horizontal="center")
_INK, _GREY = "1B3A5C", "BDBDBD"


def write_workbook(result: Result, path: Path) -> None:
    book = Workbook(write_only=True)
    with progress_shown():
        if isinstance(result, Decomposition):
            _check_size(result)
        frames = {name: make() for name, make in tables(result).items()}
        for frame in frames.values():
            _check(frame.shape, frame.size)
        if isinstance(result, Decomposition):
            _add_matrix(book.create_sheet("Matrix"), result)
        for name, frame in frames.items():
            _add_table(book.create_sheet(name.title()), frame)
        if isinstance(result, Clustering) and 0 < len(result.items) <= SIMILARITY_ITEMS:
            _add_similarity(book.create_sheet("Similarity"), result)
        about = [*result.summary().splitlines(), f"Method: {result.method}"]
        about += [f"{k} = {'a function' if callable(v) else v}" for k, v in result.settings.items()]
        _add_table(book.create_sheet("About"), pd.DataFrame({"Made with relviz": about}))
        book.save(path)


def _check_size(result: Decomposition) -> None:
    _check(result.relation.shape, result.relation.matrix.nnz + result.relation.unknown.nnz)


def _check(shape: tuple[int, int], values: int) -> None:
    if shape[0] > MAX_ROWS or shape[1] > MAX_COLUMNS or values > MAX_VALUES:
        raise LimitError(
            f"A sheet holds at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_VALUES:,} "
            f"values, not {shape[0]:,} × {shape[1]:,} with {values:,}. Export a .csv file, "
            "whose table= chooses what it holds."
        )


def _add_matrix(sheet: Any, result: Decomposition) -> None:
    relation, rows, columns = result.relation, result.row_order, result.column_order
    counts = relation.matrix if relation.values is None else relation.values
    values, unknown = (cells[rows][:, columns] for cells in (counts, relation.unknown))
    borders = result.row_clusters.to_numpy()[rows], result.column_clusters.to_numpy()[columns]
    area = _add_grid(
        sheet,
        texts(relation.rows[rows]),
        texts(relation.columns[columns]),
        borders,
        _lines(values.astype(float), unknown),
        width=3.2 if relation.values is None else 5.5,
    )
    yes = relation.matrix.multiply(counts).data  # under a threshold, not every count is a yes
    rules = [("equal", '"?"', _GREY, "000000")]
    rules += (
        [("greaterThanOrEqual", repr(float(yes[yes > 0].min())), _INK, "FFFFFF")]
        if yes.any()
        else []
    )
    for operator, value, fill, text in [*rules, ("equal", "0", "FFFFFF", _GREY)]:
        style = {"fill": PatternFill(bgColor=fill), "font": Font(color=text)}
        sheet.conditional_formatting.add(area, CellIsRule(operator, [value], True, **style))


def _lines(values: sparse.csr_array, unknown: sparse.csr_array) -> Iterator[list[Any]]:
    height, width = values.shape
    for row in range(height):
        line: list[Any] = [0 if height * width <= FULL_CELLS else None] * width
        span = slice(*values.indptr[row : row + 2])
        for at, value in zip(
            values.indices[span].tolist(), values.data[span].tolist(), strict=True
        ):
            line[at] = value
        for at in unknown.indices[slice(*unknown.indptr[row : row + 2])]:
            line[at] = "?"
        yield line


def _add_similarity(sheet: Any, result: Clustering) -> None:
    shares = result.similarity().round(2)
    names, clusters = texts(shares.index), result.clusters.to_numpy()[result.order]
    lines = shares.astype(object).where(shares.notna(), None).to_numpy().tolist()
    area = _add_grid(sheet, names, names, (clusters, clusters), lines, width=5)
    shades = ColorScaleRule("min", None, "FFFFFF", end_type="max", end_color="6F9CC6")
    sheet.conditional_formatting.add(area, shades)


def _add_grid(
    sheet: Any,
    rows: list[str],
    columns: list[str],
    clusters: tuple[Any, Any],
    lines: Iterable[list[Any]],
    width: float,
) -> str:
    """Write a matrix with frozen names and borders between clusters, and return its cell range."""
    tops, lefts = (set(run_starts(side).tolist()) for side in clusters)
    sheet.freeze_panes = "B2"
    sheet.sheet_view.showGridLines = False
    sheet.column_dimensions["A"].width = _width(rows)
    sheet.row_dimensions[1].height = 6 * _width(columns) + 4
    # A border is set on its whole row or column, so that blank cells need not be written.
    for at in range(len(columns)):
        column = sheet.column_dimensions[get_column_letter(at + 2)]
        column.width, column.border = width, _BORDERS[0][at in lefts]
    for at in tops:
        sheet.row_dimensions[at + 2].border = _BORDERS[1][0]

    header = [_cell(sheet, name, font=_BOLD, alignment=_TURNED) for name in columns]
    sheet.append([None, *header])
    crossings = len(tops) * len(lefts) <= FULL_CELLS
    for row, (name, line) in enumerate(zip(rows, lines, strict=True)):
        checkpoint(f"writing row {row:,} of {len(rows):,}" if row % 500 == 0 else None)
        top = row in tops
        for at in range(len(line)) if top else lefts:
            if line[at] is not None or (top and crossings and at in lefts):
                line[at] = _cell(sheet, line[at], border=_BORDERS[top][at in lefts])
        sheet.append([_cell(sheet, name, font=_BOLD, border=_BORDERS[top][0]), *line])
    return f"B2:{get_column_letter(len(columns) + 1)}{len(rows) + 1}"


def _add_table(sheet: Any, frame: pd.DataFrame) -> None:
    sheet.freeze_panes = "B2"
    for at, (title, column) in enumerate(frame.head(200).items()):
        shown = [str(title), *texts(column)]
        sheet.column_dimensions[get_column_letter(at + 1)].width = _width(shown)
    sheet.append([_cell(sheet, str(title), font=_BOLD) for title in frame.columns])
    for line in frame.astype(object).where(frame.notna(), None).itertuples(False, None):
        sheet.append([value if _is_plain(value) else _cell(sheet, str(value)) for value in line])


def _is_plain(value: Any) -> bool:
    if isinstance(value, datetime.date):
        return getattr(value, "tzinfo", None) is None
    return value is None or (isinstance(value, int | float) and abs(value) < 1e15)


def _cell(sheet: Any, value: Any, **style: Any) -> Any:
    cell = WriteOnlyCell(sheet)
    if isinstance(value, str) and value:
        text = _NOT_XML.sub(" ", value)
        cell.value = text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"
        cell.data_type = "s"  # or else "=SUM(A1)" would be a formula, and "#N/A" an error
    else:
        cell.value = None if value == "" else value
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _width(values: list[str]) -> float:
    return min(max(map(len, values)) * 1.1 + 2, 45)
