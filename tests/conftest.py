import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of outside networks and outbreaks."""
    if not os.environ.get("BACKTRAIL_DATA"):
        pytest.skip("set BACKTRAIL_DATA to the folder of outside data; see docs/data.md")
    return Path(os.environ["BACKTRAIL_DATA"])
