import pytest

from tests.engine.running import Calls


@pytest.fixture
def calls(tmp_path, monkeypatch):
    return Calls(tmp_path / "calls", monkeypatch)
