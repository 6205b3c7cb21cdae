"""Users' names in a picture."""

from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font

from relviz.runtime.abbreviation import abbreviated
from relviz.runtime.arrays import Floats, Ints

TEXT = "#222222"


def plain_text(*texts: str) -> dict[str, Any]:
    """Properties under which `$x$` is neither mathtext nor TeX, and `texts` have their glyphs."""
    families = list(mpl.rcParams["font.family"])
    wanted = [ord(letter) for letter in {*"".join(texts)} if not letter.isascii()]
    lacking = np.setdiff1d(wanted, _glyphs(fontManager.findfont(FontProperties())))
    while len(lacking):
        has = {family: np.isin(lacking, _glyphs(path)) for family, path in _installed().items()}
        best = max(has, key=lambda family: has[family].sum())
        if not has[best].any():
            break
        families.append(best)
        lacking = lacking[~has[best]]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def heading(text: str) -> dict[str, Any]:
    """Plain text in bold, unless it needs another font, which may have no such weight."""
    font = plain_text(text)
    return font | {"weight": "bold" if font == plain_text() else "normal"}


def name_items(axis: Axis, names: Any, room: float, largest: float, length: int) -> None:
    """Write a name at 0, 1, ..., with `room` points for each: turned, if not side by side."""
    texts, size = abbreviated(names, length), float(np.clip(0.85 * room, 1, largest))
    level_size = min(size, room / (0.7 * max([1, *map(len, texts)]) + 0.3))
    along = axis is axis.axes.xaxis
    turned = along and level_size < 0.8 * size
    font = {"size": level_size if along and not turned else size, **plain_text(*texts)}
    axis.set_ticks(range(len(texts)), texts, color=TEXT, rotation=90 * turned, **font)


def uncrowded(spots: Floats, sizes: Ints, gap: float) -> Ints:
    """Which clusters to number at their `spots`, the largest first, with none within `gap`."""
    kept: list[int] = []
    for at in np.argsort(-sizes, kind="stable").tolist():
        if (np.linalg.norm(spots[kept] - spots[at], axis=1) >= gap).all():
            kept.append(at)
    return np.sort(np.array(kept, np.intp))


@cache
def _glyphs(path: str) -> Ints:
    """The characters that a font has. It has none if it was removed since matplotlib listed it."""
    with suppress(OSError, RuntimeError):
        return np.fromiter(get_font(path).get_charmap(), np.int64)
    return np.empty(0, np.int64)


@cache
def _installed() -> dict[str, str]:
    """A file for each family of upright fonts, with the sans-serif ones first."""
    # matplotlib lists the fonts once, on its first run ever, and so misses those installed since.
    for path in sorted({*findSystemFonts()} - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):  # such as emoji that are only bitmaps
            fontManager.addfont(path)
    files: dict[str, str] = {}
    for font in sorted(fontManager.ttflist, key=lambda f: ("Sans" not in f.name, f.name, f.fname)):
        # A last resort has a box for every character.
        if font.style == "normal" and "lastresort" not in font.name.replace(" ", "").lower():
            files.setdefault(font.name, font.fname)
    return files
