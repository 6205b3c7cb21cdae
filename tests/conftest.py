import os
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")  # not through the environment, which the notebooks' kernels would inherit


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's data that RELVIZ_CORPUS names."""
    if not os.environ.get("RELVIZ_CORPUS"):
        pytest.skip("RELVIZ_CORPUS does not name a folder of public test data")
    return Path(os.environ["RELVIZ_CORPUS"])
