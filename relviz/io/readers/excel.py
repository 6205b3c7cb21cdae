"""Excel workbooks."""

import datetime
import io
import zipfile
from typing import Any

from python_calamine import (
    CalamineError,
    CellError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from relviz.core.errors import InputError, LimitError, one_of
from relviz.io.readers.files import File, check_size
from relviz.io.readers.grid import Grid


def read_excel(file: File, sheet: str | int | None) -> Grid:
    """The named sheet, or else the first visible one that has more than a column of notes."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        book = load_workbook(io.BytesIO(file.data))
        pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
        for title in _candidates(pages, sheet):
            grid = _cells(book.get_sheet_by_name(title, load_merged_cells=False))
            if grid.filled.max(initial=0) > 1:
                break
    except (zipfile.BadZipFile, NotImplementedError, CalamineError) as error:
        if str(error).startswith("Cell limit"):
            raise LimitError(
                f"The sheet spans too many cells ({error}). Delete any stray cell far from the "
                "table, or save the ones as pairs."
            ) from None
        raise InputError(
            f"The file is not a workbook that can be read ({error}). Save it again as .xlsx."
        ) from None
    if sheet is None and len(pages) > 1:
        others = ", ".join(repr(page.name) for page in pages if page.name != title)
        return grid.noting(f"Read the sheet {title!r}; sheet= picks another: {others}.")
    return grid


def _candidates(pages: list[SheetMetadata], sheet: str | int | None) -> list[str]:
    titles = [page.name for page in pages]
    if not titles:
        raise InputError("The workbook has no sheet of cells.")
    if sheet is None:
        return [page.name for page in pages if page.visible == SheetVisibleEnum.Visible] or titles
    if isinstance(sheet, int) and 0 <= sheet < len(titles):
        return [titles[sheet]]
    if sheet not in titles:
        raise InputError(f"There is no sheet {sheet!r}. {one_of(sheet, titles)}")
    return [str(sheet)]


def _cells(page: Any) -> Grid:
    rows, lines = [], []
    for line, values in enumerate(page.iter_rows(preserve_errors=True) if page.height else (), 1):
        if values.count("") < len(values):
            rows.append([value if type(value) is str else _text(value) for value in values])
            lines.append(line)
    # Unlike a line of text, a row of a sheet does not end early.
    return Grid.of_rows(rows, lines).padded()


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return value.value if isinstance(value, CellError) else str(value)
