"""A map of compared items: as dots, as dots with their names, or as their pictures."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from relviz.plots.keys import Swatches, draw_keys
from relviz.plots.layout import FRAME, Page, extent, from_corner, points
from relviz.plots.strips import MARKERS, PALETTE
from relviz.plots.text import TEXT, plain_text, uncrowded
from relviz.runtime.abbreviation import abbreviated
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.errors import LimitError

if TYPE_CHECKING:
    from relviz.core.clustering import Clustering

NAMED, MOST_LABELS = 60, 300  # items that are named by default, and when asked
MOST_LISTED = 24  # clusters in a legend
FILLED, LARGEST_PICTURE = 0.3, 44.0  # the share of a map that pictures take; a side in points
# Where a label is tried, the nearest first: right, left, above and below before the diagonals.
_ANGLES = np.pi / 8 * np.array([0, 8, 4, 12, 2, 6, 10, 14, *range(1, 16, 2)])
_DIRECTIONS = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))
_GAPS = np.append(0, np.geomspace(2, 300, 40))
_STYLES = [MarkerStyle(marker) for marker in MARKERS]
LEADER_FROM = 3.0  # points of gap


def plot_map(
    result: Clustering,
    ax: Axes,
    page: Page,
    names: bool | None = None,
    pictures: Sequence[Any] | None = None,
) -> Axes:
    """The placed items, coloured and shaped by cluster, and paler where they are unsure.

    `ax` must have its final size. `pictures` has an image or None for each item.
    """
    placed = np.flatnonzero(result.clusters >= 0)
    if (names or pictures) and len(placed) > MOST_LABELS:
        raise LimitError(
            f"A map shows up to {MOST_LABELS} names or pictures, not {len(placed):,}. "
            "Export a page, which can zoom: groups.export('x.html')."
        )
    if not len(placed):
        return ax
    clusters, places = result.clusters.to_numpy()[placed], result.coordinates.to_numpy()[placed]
    colours = cluster_colours(result.k)[clusters]
    colours[:, 3] = 0.15 + 0.75 * result.memberships.to_numpy()[placed, clusters] ** 2
    named = len(placed) <= NAMED if names is None else names
    area = float(np.clip(4000 / len(placed), 2, (0.6 * page.font) ** 2 if named else 50))
    x, y = places.T
    dots = ax.scatter(x, y, s=area, c=colours, linewidths=0, rasterized=len(placed) > 5000)
    shapes = [style.get_path().transformed(style.get_transform()) for style in _STYLES]
    dots.set_paths([shapes[cluster % len(shapes)] for cluster in clusters])
    middle, span = (places.min(0) + places.max(0)) / 2, np.ptp(places, axis=0).max() or 1.0
    # One scale holds for both axes, and labels have room beyond the outermost dots.
    halves = 0.62 * span * points(ax) / points(ax).min()
    xlim, ylim = np.column_stack((middle - halves, middle + halves))
    ax.set(xlim=xlim, ylim=ylim)
    if named or pictures:
        texts = np.array(abbreviated(result.comparisons.item_labels, page.letters), object)[placed]
        images = [pictures[item] if pictures else None for item in placed.tolist()]
        _label(ax, places, texts * named, images, colours, area**0.5, page)
        if 1 < result.k <= MOST_LISTED:
            draw_keys(ax, [_legend(result.k)], page.font - 1, below=True)
    elif result.k > 1:
        _number(ax, places, clusters, page.font)
    return ax


def cluster_colours(k: int) -> Floats:
    return np.asarray(to_rgba_array(PALETTE)[np.arange(k) % len(PALETTE)])


def _legend(k: int) -> Swatches:
    styles = zip(cluster_colours(k), cycle(MARKERS))
    marks = [Line2D([], [], color=tuple(hue), marker=shape, ms=3.5, ls="") for hue, shape in styles]
    return Swatches("cluster", [(str(n), mark) for n, mark in enumerate(marks)], rows=1 + k // 9)


def _number(ax: Axes, places: Floats, clusters: Ints, size: float) -> None:
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    numbers, counts = np.unique(clusters, return_counts=True)
    middles = np.array([np.median(places[clusters == number], axis=0) for number in numbers])
    shown = uncrowded((ax.transData - from_corner(ax, 0, 0)).transform(middles), counts, 1.8 * size)
    for number, (x, y) in zip(numbers[shown], middles[shown], strict=True):
        ax.text(x, y, str(number), ha="center", va="center", size=size, weight="bold", bbox=badge)


def _label(
    ax: Axes, places: Floats, texts: Any, images: list[Any], colours: Floats, dot: float, page: Page
) -> None:
    """Give each place its image, or else its text, where that covers no dot and no other label."""
    room = points(ax)
    side = min(LARGEST_PICTURE, float(np.sqrt(FILLED * room.prod() / len(places))))
    size = float(np.clip(np.sqrt(room.prod() / len(places)) / 5, 5, page.font - 1))
    labels: list[Any] = []
    for place, text, image, colour in zip(places, texts, images, colours, strict=True):
        if image is None:
            font = {"size": size, "color": TEXT, "ha": "center", "va": "center", **plain_text(text)}
            labels.append(ax.annotate(text, place, (0, 0), textcoords="offset points", **font))
        else:
            box = OffsetImage(image, zoom=side / max(image.shape[:2]))
            frame = {"edgecolor": colour[:3], "linewidth": 1}
            style: dict[str, Any] = {"boxcoords": "offset points", "pad": 0.05, "bboxprops": frame}
            labels.append(ax.add_artist(AnnotationBbox(box, place, xybox=(0, 0), **style)))
    to_points = ax.transData - from_corner(ax, 0, 0)
    spots = to_points.transform(places)
    halves = (
        np.nan_to_num(abs(np.array([extent(ax, label).size for label in labels])), posinf=0) / 2
    )
    offsets = _offsets(spots, halves + 0.5, dot / 2, room)
    for label, spot, half, offset in zip(labels, spots, halves, offsets, strict=True):
        label.xyann = tuple(offset)
        beyond = offset - offset.clip(-half, half)  # from the dot to the label's nearest point
        if half.all() and np.hypot(*beyond) > dot / 2 + LEADER_FROM:
            ends = to_points.inverted().transform([spot, spot + beyond])
            ax.plot(*ends.T, color=FRAME, linewidth=0.5, zorder=0.5)


def _offsets(spots: Floats, halves: Floats, radius: float, room: Floats) -> Floats:
    """For boxes of these half sizes, the nearest offsets from their spots at which they are free.

    Where none is, a box goes where it covers the least.
    """
    centres, extents = [*spots], [np.full(2, radius)] * len(spots)
    offsets = np.zeros_like(spots)
    # Those in the thick of a crowd choose first, or they would be left the longest leaders.
    crowding = np.exp(-np.linalg.norm(spots[:, None] - spots, axis=2) / 20).sum(axis=1)
    for at in np.argsort(-crowding, kind="stable"):
        touching = _DIRECTIONS / abs(_DIRECTIONS).max(axis=1, keepdims=True) * (halves[at] + radius)
        tried = spots[at] + (touching + _GAPS[:, None, None] * _DIRECTIONS).reshape(-1, 2)
        overlaps = (halves[at] + extents - abs(tried[:, None] - centres)).clip(min=0).prod(axis=2)
        outside = (abs(tried - room / 2) + halves[at] > room / 2).any(axis=1)
        best = tried[np.argmin(overlaps.sum(axis=1).round(3) + outside * room.prod())]
        offsets[at] = best - spots[at]
        centres.append(best)
        extents.append(halves[at])
    return offsets
