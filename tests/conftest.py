from pathlib import Path

import numpy as np
import pytest

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files, which is not part of the project."""
    if not CORPUS.is_dir():
        pytest.skip("the folder of real data files is absent")
    return CORPUS


@pytest.fixture
def random():
    return np.random.default_rng(20260101)
