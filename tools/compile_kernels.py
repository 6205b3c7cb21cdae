"""Run each kind of solver once, so that numba compiles and caches its kernels."""

import relviz
from relviz.datasets import load, square_answers

if __name__ == "__main__":
    print("Compiling the solvers. The first time takes about a minute.", flush=True)
    relviz.decompose(load("zoo")).cut(2).surprises(kind="rows")
    for figure in map(load, ("figure5", "figure7")):
        relviz.decompose(figure, **figure.settings)
    relviz.cluster(square_answers().answers)
