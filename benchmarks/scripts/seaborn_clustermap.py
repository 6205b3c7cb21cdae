"""seaborn's clustered heat map, drawn to a PNG as a notebook would have it."""

import io
import sys

import matplotlib

matplotlib.use("Agg")

import seaborn


def run(cells):
    sys.setrecursionlimit(100_000)  # the tree of a yes/no table is too deep for the default
    picture = io.BytesIO()
    seaborn.clustermap(cells).figure.savefig(picture, format="png", bbox_inches="tight")
    return {"bytes": picture.tell()}
