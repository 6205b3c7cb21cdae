"""Any result as the bytes of a picture, without touching pyplot's figures or its backend."""

from __future__ import annotations

import base64
import io
import textwrap
from typing import Any

from matplotlib.figure import Figure

from relviz.core.decomposition import Decomposition
from relviz.plots.matrix import plot_matrix
from relviz.plots.text import plain_text

SCREEN_DPI = 100
# With no date in it, the same result gives the same file.
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def picture(result: Decomposition, kind: str = "png", dpi: int = SCREEN_DPI) -> bytes:
    """What `result.plot()` draws, as a `"png"`, `"svg"` or `"pdf"` file."""
    figure = Figure(dpi=dpi)
    plot_matrix(result, figure=figure)
    return figure_bytes(figure, kind)


def figure_bytes(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    metadata = _UNDATED.get(kind)
    figure.savefig(buffer, format=kind, dpi="figure", bbox_inches="tight", metadata=metadata)
    return buffer.getvalue()


def notebook_display(result: Decomposition) -> dict[str, str]:
    """A notebook shows one form of a value, so the picture carries the summary as its caption."""
    figure, summary = Figure(dpi=SCREEN_DPI), result.summary()
    plot_matrix(result, figure=figure)
    caption = textwrap.fill(summary, 100)
    figure.text(0.02, 0, caption, va="top", size=9, linespacing=1.4, **plain_text())
    png = base64.b64encode(figure_bytes(figure, "png")).decode()
    return {"text/plain": summary, "image/png": png}
