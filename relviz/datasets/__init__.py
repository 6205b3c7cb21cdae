"""Bundled data sets, and generators of data whose true clusters are known."""

from relviz.datasets.planted import Planted, diagonal_blocks, planted_blocks
from relviz.datasets.shipped import load, names

__all__ = ["Planted", "diagonal_blocks", "load", "names", "planted_blocks"]
