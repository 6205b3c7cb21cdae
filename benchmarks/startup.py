"""What a new process waits for: the import, its first small result, and compiling the first time.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from benchmarks.timing import timed

TABLE = """
import numpy as np
x = np.kron(np.eye(4), np.ones((15, 10))) * 0.7 + 0.1 > np.random.default_rng(0).random((60, 40))
"""
FIRST_RESULT = TABLE + "import relviz; relviz.decompose(x).row_clusters"
PAIRS = {
    "import, against pandas": ("import relviz", "import pandas"),
    "first result, against SpectralBiclustering": (
        FIRST_RESULT,
        TABLE + "from sklearn.cluster import SpectralBiclustering as S; S(4).fit(x * 1.0)",
    ),
}


def seconds(code, repeats, **variables):
    command, environment = [sys.executable, "-c", code], os.environ | variables
    run = partial(subprocess.run, command, check=True, env=environment)
    return timed(run, repeats, time.perf_counter)[0]


if __name__ == "__main__":
    for name, programs in PAIRS.items():
        ours, theirs = (seconds(code, 7) for code in programs)
        print(f"{name}: {ours:.2f} s and {theirs:.2f} s, ratio {ours / theirs:.2f}")
    with tempfile.TemporaryDirectory() as empty:
        print(f"first result ever: {seconds(FIRST_RESULT, 1, NUMBA_CACHE_DIR=empty):.0f} s")
