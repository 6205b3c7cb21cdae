"""Methods that group items from comparisons."""

from relviz.comparisons.ca2.adjacency import cluster_adjacency
from relviz.comparisons.questions import next_questions

__all__ = ["cluster_adjacency", "next_questions"]
