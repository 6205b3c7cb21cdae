"""Finding the rows and columns that only add up the others."""

import re

import numpy as np
import pandas as pd

from relviz.core.arrays import Flags, Floats
from relviz.core.intake.words import is_binary

TOTAL = re.compile(
    r"(?i)(\w+[ _-])?(sub-?)?(totals?|totale|totaal|sums?|summe|gesamt|σ|∑|合计|合計)([ _:(].*)?"
)
_PERHAPS_TOTAL = re.compile(r"(?i)all|count|n|degree|richness|margin|")


def find_totals(numbers: Floats, names: pd.Index) -> Flags:
    """Which rows are totals. A name alone is not enough, since a firm may be called Total."""
    totals = np.zeros(len(names), dtype=bool)
    if len(names) < 2 or not numbers.size or names.dtype.kind in "biufM":
        return totals
    labels = [str(name).strip() for name in names.tolist()]
    named = np.array([bool(TOTAL.fullmatch(label)) for label in labels])
    if named.all():
        return totals
    last = len(names) - 1
    # Next to the last row may stand a second summary, such as a percentage.
    suspects = sorted({0, last - 1, last, *np.flatnonzero(named).tolist()}, reverse=True)
    for at in suspects:
        row = numbers[at]
        hinted = named[at] or _PERHAPS_TOTAL.fullmatch(labels[at])
        if not hinted and (is_binary(row) or len(row) < 3 or len(names) < 3):
            continue
        others = ~(named | totals)
        others[at] = False
        rest = numbers[others]
        totals[at] = (
            _adds_up(row, rest)
            or (bool(hinted) and _adds_up(row, rest > 0))
            or (named[at] and _stands_out(row, rest))
        )
    return totals


def _adds_up(row: Floats, rest: Floats) -> bool:
    """Whether `row` holds the sums of `rest`."""
    if len(rest) < 2 or not (row > 0).any():
        return False
    # The corner where two kinds of total meet need not agree.
    cells = len(row) - int(len(row) > 4 and not is_binary(row))
    return bool(np.isclose(np.nan_to_num(row), np.nansum(rest, axis=0))[:cells].all())


def _stands_out(row: Floats, rest: Floats) -> bool:
    """Whether a row that is called a total, but is stale or partial, is unlike the data."""
    if np.isnan(row).all():
        return True
    if is_binary(row):
        return False
    return is_binary(rest[:, :-1]) or not (rest > row).any()
