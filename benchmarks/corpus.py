"""Public relations from the folder that RELVIZ_CORPUS names, and what is known about them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import relviz

# The shortest descriptions from up to 30 runs of an earlier, independent search, as rounded there.
FEWEST_BITS = {
    "townships": 93.8,
    "southern_women": 221.9,
    "finches": 168.8,
    "zoo": 1095.3,
    "munsingen": 1277.9,
    "memmott1999": 991.4,
    "house_votes_1984": 5035.2,
    "now_fossils": 10147.1,
    "hp_firewall1": 6202.3,
    "cstr": 81892,
    "robertson1929": 65629,
    "groceries": 236471,
    "hp_americas_small": 32473,
    "classic3": 1150765,
    "retail": 8128157,
}
HOMOGENEOUS = {"football", "polblogs", "email_eu_core", "sklearn_imports"}


def shuffled(name, seed):
    """A relation and its rows' known classes, if any. Several files are sorted by class."""
    folder = Path(os.environ["RELVIZ_CORPUS"], "relations")
    table, classes = folder / f"{name}.csv", folder / f"{name}.classes.csv"
    path, homogeneous = table if table.exists() else folder / f"{name}.mtx.gz", name in HOMOGENEOUS
    matrix = relviz.read(path, homogeneous=homogeneous).matrix
    rng = np.random.default_rng(seed)
    rows = rng.permutation(matrix.shape[0])
    columns = rows if homogeneous else rng.permutation(matrix.shape[1])
    known = pd.read_csv(classes)["class"].to_numpy()[rows] if classes.exists() else None
    return relviz.Relation(matrix[rows][:, columns], homogeneous=homogeneous), known
