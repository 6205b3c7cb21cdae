"""The table of methods for comparisons. The first is the default."""

from relviz.core.methods import RANDOM_STATE, Method, Parameter

K = Parameter("k", "integer", None, "Number of clusters.", low=1, high=100, slider=(1, 12))
N_INIT = Parameter(
    "n_init", "integer", 20, "Restarts; the best is kept.", low=1, high=1000, slider=(1, 50)
)
MAX_CYCLES = Parameter(
    "max_cycles", "integer", 60, "Most cycles in a restart.", low=1, high=10_000, slider=(1, 200)
)
CA2_PARAMETERS = (
    K,
    Parameter(
        "init",
        "word",
        "comparisons",
        "Start from how often each pair won, or at random as in the paper.",
        words=("comparisons", "random"),
    ),
    Parameter(
        "solver",
        "word",
        "kernel",
        "What solves the A-step; cvxpy is the slow reference.",
        words=("kernel", "cvxpy"),
    ),
    N_INIT,
    MAX_CYCLES,
    RANDOM_STATE,
)

METHODS = {
    method.name: method
    for method in (
        Method(
            "likelihood",
            "The clusters, and their number, under the model that best predicts unseen answers.",
            "relviz.comparisons.likelihood.search:solve",
            (
                K,
                Parameter(
                    "model",
                    "word",
                    "auto",
                    "Separate groups, points in a space, or whichever predicts better.",
                    words=("auto", "groups", "points"),
                ),
                RANDOM_STATE,
            ),
        ),
        Method(
            "ca2-hard",
            "Naimipour and Soltanalian's program, with each item in one cluster.",
            "relviz.comparisons.ca2.programs:solve_hard",
            CA2_PARAMETERS,
            stepper="relviz.comparisons.ca2.programs:hard_steps",
        ),
        Method(
            "ca2-soft",
            "Naimipour and Soltanalian's program, with items shared among clusters.",
            "relviz.comparisons.ca2.programs:solve_soft",
            CA2_PARAMETERS,
            stepper="relviz.comparisons.ca2.programs:soft_steps",
        ),
    )
}

ADJACENCY = Method(
    "cluster_adjacency",
    "The same programs for a known adjacency matrix.",
    "relviz.comparisons.ca2.adjacency:solve",
    (
        K,
        Parameter("soft", "switch", False, "Share items among clusters."),
        N_INIT,
        MAX_CYCLES,
        RANDOM_STATE,
    ),
)
