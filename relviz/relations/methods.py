"""The table of methods for relations. The first is the default."""

from relviz.core.methods import RANDOM_STATE, Method, Parameter

METHODS = {
    method.name: method
    for method in (
        Method(
            "blocks",
            "The clusters, and their number, that describe the table in the fewest bits.",
            "relviz.relations.blocks:solve",
            (
                Parameter(
                    "k", "counts", None, "Number of row clusters, or (rows, columns).", low=1
                ),
                Parameter(
                    "correct_degrees",
                    "switch",
                    False,
                    "Group by pattern, not by how active a row is.",
                ),
                Parameter(
                    "n_init", "integer", 1, "Searches to run; the best is kept.", low=1, high=1000
                ),
                RANDOM_STATE,
            ),
            handles_unknown=True,
        ),
    )
}
