import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """A study without a report keeps its progress in the current folder."""
    monkeypatch.chdir(tmp_path)
