"""A clustering as its ordered similarity matrix and dendrogram, beside a map of the items."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from relviz.plots.layout import Page, draw_title, extent, from_corner, new_figure, points
from relviz.plots.maps import cluster_colours, plot_map
from relviz.plots.text import plain_text, uncrowded
from relviz.runtime.abbreviation import abbreviated

if TYPE_CHECKING:
    from relviz.core.clustering import Clustering

UNPOOLED = 60  # so few items each keep a row, however sparse the answers
MOST_CELLS, MOST_PIXELS = 200, 600
SIDE = 300.0  # of the matrix in points, unless a width is given
TREE = 0.3  # the room for the dendrogram, as a share of that
SHADES = mpl.colormaps["Greys"].with_extremes(bad="#e3ecf4")


def plot_clustering(
    result: Clustering,
    *,
    names: bool | None = None,
    pictures: Sequence[Any] | None = None,
    matrix: bool = True,
    title: str | None = None,
    width: float | None = None,
    height: float | None = None,
    figure: Figure | None = None,
) -> Figure:
    """Size and fill `figure`, or else a new pyplot figure. `Clustering.plot` lists the options."""
    page, figure = Page.of(width, height), new_figure(figure)
    # In sides of the matrix: it and its tree take the first, and a map beside them the second.
    across = (1 + TREE) * matrix + (not (matrix and page.narrow))

    def draw(area: Axes) -> None:
        area.set_axis_off()
        if matrix:
            left = area.inset_axes((0, 0, 1 / across, 1))
            plot_similarity(result, left, page, names)
            plot_dendrogram(result, left.inset_axes((1.01, 0, TREE - 0.06, 1)))
        if matrix and page.narrow:
            taken = extent(area)
            side = taken.width - 2
            box = taken.x0 + 1, taken.y0 - 2.5 * page.font - side, side, side
            ax = area.inset_axes(box, transform=from_corner(area, 0, 0))
        else:
            ax = area.inset_axes((1 - 1 / across, 0, 1 / across, 1))
        ax.set(xticks=[], yticks=[])
        ax.set_title("Map: alike items lie close", size=page.font)
        plot_map(result, ax, page, names, pictures)
        draw_title(area, title, page)

    side = SIDE if matrix else 1.4 * SIDE
    page.filled(None, figure, draw, (across * side, side), 1 / across)
    return figure


def plot_similarity(result: Clustering, ax: Axes, page: Page, names: bool | None) -> Axes:
    """How often each pair won, with a box round each cluster. Uncompared pairs are pale blue."""
    n, compared = len(result.items), result.comparisons.appearances.nnz
    # Sparse answers would be specks, so items are pooled until a cell has a few pairs.
    dense = n <= UNPOOLED or compared > n * n / 2
    size = MOST_CELLS if dense else int(np.clip(np.sqrt(compared / 8), 20, MOST_CELLS))
    title, top = "Share of its comparisons that a pair won", 1.0
    if result.comparisons.kind == "sorts":
        title = "Share of people who put two cards on one pile"
    if result.from_adjacency:
        size, title, top = MOST_CELLS, "Adjacency", result.details["A"].max() or 1.0
    ax.set(xticks=[], yticks=[])
    ax.set_title(title, size=page.font)
    if not n:
        return ax
    shares = result.similarity(max(size, result.k + 1))
    # Pools stop at the clusters' borders, so they differ in size.
    starts, pixels = result.items[result.order].get_indexer(shares.index), min(n, MOST_PIXELS)
    pools = np.searchsorted(starts, (np.arange(pixels) + 0.5) * n / pixels) - 1
    cells = shares.to_numpy()[np.ix_(pools, pools)]
    image = ax.imshow(cells, SHADES, vmin=0, vmax=top, extent=(0, n, n, 0), interpolation="none")
    ax.set_aspect("auto")
    key = ax.figure.colorbar(image, cax=ax.inset_axes((0, -0.05, 0.35, 0.03)), location="bottom")
    key.ax.tick_params(labelsize=page.font - 1.5)
    sizes = np.bincount(result.clusters[result.clusters >= 0], minlength=result.k)
    room, ends = points(ax)[1] / n, sizes.cumsum()
    for end, side, colour in zip(ends, sizes, cluster_colours(result.k), strict=True):
        line = {"edgecolor": colour, "lw": np.clip(side * room / 6, 0.5, 1.8)}
        ax.add_patch(Rectangle((end - side,) * 2, side, side, fill=False, **line))
    if names or (names is None and room >= page.least_room):
        labels = abbreviated(np.array(result.comparisons.item_labels)[result.order], page.letters)
        font = {"size": min(page.font, 0.9 * room), **plain_text(*labels)}
        ax.set_yticks(np.arange(n) + 0.5, labels, **font)
    else:
        middles = ends - sizes / 2
        shown = uncrowded(room * middles[:, None], sizes, page.font)
        ax.set_yticks(middles[shown], map(str, shown), size=page.font - 1)
    ax.tick_params(length=0)
    return ax


def plot_dendrogram(result: Clustering, ax: Axes) -> Axes:
    """The tree of the levels, with the items from the top down, and a line where it is cut."""
    links, clusters, cut = result.tree.drawn(result.k, MOST_CELLS // 2)
    paths = np.stack((links[:, [1, 4, 4, 3]], links[:, [0, 0, 2, 2]]), axis=2)
    colours = np.vstack((cluster_colours(result.k), to_rgba_array("0.45")))[clusters]
    ax.add_collection(LineCollection(list(paths), colors=colours, linewidths=1))
    ax.axvline(cut, color="0.6", linewidth=0.7, linestyle="--")
    ax.set(xlim=(0, 1.06 * links[:, 4].max(initial=1e-9)), ylim=(len(result.items) or 1, 0))
    ax.set_axis_off()
    return ax
