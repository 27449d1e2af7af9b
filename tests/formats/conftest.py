import pytest


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes exactly as given, and returns the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
