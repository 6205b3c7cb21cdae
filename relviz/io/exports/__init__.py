"""One module for each format that a result can be exported to."""

from typing import TypeAlias

from relviz.core.clustering import Clustering
from relviz.core.decomposition import Decomposition

Result: TypeAlias = Decomposition | Clustering
