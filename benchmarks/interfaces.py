"""The same job through each interface: function, estimator, widget and command line.

Run as `python -m benchmarks.interfaces`. Times are the median wall time of three runs, and include
the order. The widget's includes its static picture; the command's, Python's start and the reading.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from scipy.io import mmwrite

import relviz
from benchmarks.results import SHAPES
from benchmarks.timing import timed
from relviz.estimators import BlockBiclustering

SIZES = {
    "tiny": lambda: relviz.datasets.load("southern_women"),
    "80,000 ones": SHAPES["80k"],
    "a million ones": SHAPES["million"],
}


def shown(relation):
    view = relviz.explore(relation)
    view._repr_mimebundle_()
    view.close()


def seconds(work):
    return timed(work, 3, time.perf_counter)[0]


def measure(relation, path):
    mmwrite(path, relation.matrix, field="pattern")
    command = [sys.executable, "-m", "relviz", "decompose", path]
    return {
        "function": seconds(lambda: relviz.decompose(relation.matrix).row_clusters),
        "estimator": seconds(lambda: BlockBiclustering().fit(relation.matrix)),
        "widget": seconds(lambda: shown(relation)),
        "command": seconds(lambda: subprocess.run(command, check=True, capture_output=True)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        times = {size: measure(make(), Path(folder, "x.mtx")) for size, make in SIZES.items()}
    print(pd.DataFrame(times).round(3))
