import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

import relviz
from relviz.datasets import diagonal_blocks
from relviz.relations.methods import METHODS

RELATION = diagonal_blocks(3, (8, 6), noise=0.02).relation


def test_a_row_for_each_combination_with_that_settings_result():
    table = relviz.sweep(RELATION, "rough", exponent=[0.2, 1, 3], tolerance=np.array([0, 0.3]))
    assert table["exponent"].tolist() == [0.2, 0.2, 1, 1, 3, 3]
    for row in table.itertuples():
        result = relviz.decompose(RELATION, "rough", exponent=row.exponent, tolerance=row.tolerance)
        assert (row.row_clusters, row.column_clusters) == result.k
        assert (row.entropy, row.bits) == (result.entropy, result.bits)


@pytest.mark.parametrize("method", METHODS)
def test_any_method_can_be_swept(method):
    assert len(relviz.sweep(np.tri(6), method)) == 1


def test_a_pair_is_one_value_and_a_range_is_several():
    assert relviz.sweep(RELATION, k=(2, 3))[
        ["row_clusters", "column_clusters"]
    ].values.tolist() == [[2, 3]]
    assert relviz.sweep(RELATION, k=range(1, 4))["row_clusters"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_workers_give_the_same_table(backend):
    grid = {"conversion": [lambda x: 2 * x - 1, lambda x: x - 0.1]}
    with parallel_config(backend=backend):
        parallel = relviz.sweep(RELATION, "rough", n_jobs=2, **grid)
    serial = relviz.sweep(RELATION, "rough", **grid)
    pd.testing.assert_frame_equal(parallel.iloc[:, 1:], serial.iloc[:, 1:])


def test_a_bad_value_anywhere_in_the_grid_is_refused():
    with pytest.raises(relviz.InputError, match="exponent takes"):
        relviz.sweep(RELATION, "rough", exponent=[1, -1])
