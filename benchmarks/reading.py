"""Reading a million pairs, against pandas.read_csv on the same file; and other large inputs.

Run as `python -m benchmarks.reading`. Times are the least of five runs, by the clock and in CPU.
"""

import csv
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import relviz

PAIRS = 1_000_000


def seconds(work):
    times = []
    for _ in range(5):
        clock, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
    return np.min(times, axis=0)


def both(figures, digits):
    return "".join(f"{figure:7.{digits}f}" for figure in figures)


def by_hand(path):
    """The same job in pandas alone: names kept as typed, numbered, and put in a sparse matrix."""
    frame = pd.read_csv(path, dtype=str, na_filter=False)
    places = tuple(pd.factorize(frame.iloc[:, side])[0] for side in (0, 1))
    return sparse.csr_array((np.ones(len(frame)), places))


def files(rng):
    """A title, a frame and its options for `to_csv`. The pairs are in no order."""
    numbers = pd.DataFrame(
        {"user": rng.integers(50_000, size=PAIRS), "item": rng.zipf(1.2, PAIRS) % 20_000}
    )
    names = pd.DataFrame({title: title + column.astype(str) for title, column in numbers.items()})
    edges = pd.DataFrame(rng.integers(100_000, size=(PAIRS, 2)), columns=["source", "target"])
    yield "pairs of numbers", numbers, {}
    yield "pairs of names", names, {}
    yield "pairs of quoted names", names, {"quoting": csv.QUOTE_ALL}
    yield "pairs with counts", names.assign(count=rng.integers(1, 6, PAIRS)), {}
    yield "edges among 100,000 numbers", edges, {}
    table = pd.DataFrame((rng.random((2000, 2000)) < 0.25).astype(int)).add_prefix("c")
    yield "table of 2000 × 2000", table.add_prefix("r", axis=0), {"index": True}


def main():
    rng = np.random.default_rng(0)
    titles = "relviz", "pandas", "ratio", "by hand", "ratio"
    print(f"{'seconds: clock, then CPU':30}" + "".join(f"{title:>14}" for title in titles))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for title, frame, options in files(rng):
            frame.to_csv(path, **{"index": False} | options)
            ours, theirs = (seconds(partial(read, path)) for read in (relviz.read, pd.read_csv))
            line = f"{title:30}{both(ours, 3)}{both(theirs, 3)}{both(ours / theirs, 2)}"
            if len(frame) == PAIRS:
                whole = seconds(partial(by_hand, path))
                line += both(whole, 3) + both(ours / whole, 2)
            print(line)

    cells = rng.random((2000, 2000)) < 0.25
    print(f"\n{'a million ones in memory':30}{'relviz':>14}")
    for title, data in {
        "array": cells,
        "frame of integers": pd.DataFrame(cells.astype(int)),
        "sparse matrix": sparse.csr_array(cells),
        "frame of pairs": pd.DataFrame(np.argwhere(cells), columns=["user", "item"]),
    }.items():
        print(f"{title:30}{both(seconds(partial(relviz.Relation, data)), 3)}")


if __name__ == "__main__":
    main()
