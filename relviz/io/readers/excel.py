"""Excel workbooks."""

import datetime
import io
import warnings
import zipfile
from typing import Any

from relviz.core.errors import InputError, one_of
from relviz.core.intake.limits import check_entries
from relviz.io.readers.files import File, check_size
from relviz.io.readers.grid import Grid


def read_excel(file: File, sheet: str | int | None) -> Grid:
    """The named sheet, or else the first visible one that has more than a column of notes."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            for page in _candidates(book, sheet):
                grid = _cells(page)
                if grid.filled.max(initial=0) > 1:
                    break
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"The file is not a workbook that can be read ({error}). Save it again as .xlsx."
        ) from None
    if sheet is None and len(book.worksheets) > 1:
        others = ", ".join(repr(other.title) for other in book.worksheets if other is not page)
        return grid.noting(f"Read the sheet {page.title!r}; sheet= picks another: {others}.")
    return grid


def _candidates(book: Any, sheet: str | int | None) -> list[Any]:
    pages = {page.title: page for page in book.worksheets}
    if sheet is None:
        return [page for page in pages.values() if page.sheet_state == "visible"] or [book.active]
    if sheet in pages:
        return [pages[sheet]]
    if isinstance(sheet, int) and 0 <= sheet < len(pages):
        return [book.worksheets[sheet]]
    raise InputError(f"There is no sheet {sheet!r}. {one_of(sheet, pages)}")


def _cells(page: Any) -> Grid:
    page.reset_dimensions()  # a sheet may claim any size
    rows, lines, count = [], [], 0
    for line, values in enumerate(page.iter_rows(values_only=True), start=1):
        check_entries(count := count + len(values))
        if any(value is not None for value in values):
            rows.append(["" if value is None else _text(value) for value in values])
            lines.append(line)
    grid = Grid.of_rows(rows, lines)
    # Unlike a line of text, a row of a sheet does not end early.
    return grid.padded()


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
