import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from edgegauge.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def data():
    """The folder of outside data."""
    if not os.environ.get("EDGEGAUGE_DATA"):
        pytest.skip("set EDGEGAUGE_DATA to run the tests that need outside data")
    return Path(os.environ["EDGEGAUGE_DATA"])


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def call(*words, status=0):
        capsys.readouterr()
        returned = run([str(word) for word in words])
        out, err = capsys.readouterr()
        assert returned == status, err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in words and not status else None)

    return call
