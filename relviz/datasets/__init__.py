"""Bundled data sets, and generators of data whose true clusters are known."""

from relviz.datasets.planted import Planted, diagonal_blocks, planted_blocks

__all__ = ["Planted", "diagonal_blocks", "planted_blocks"]
