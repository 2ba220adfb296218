import json
import os
import shutil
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


@pytest.fixture(scope="module")
def browser():
    """Chromium: the one that EDGEGAUGE_CHROMIUM names, else the one on the PATH, else Playwright's own."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("EDGEGAUGE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-component-update"]
        )
