"""The built wheel, run from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import edgegauge as eg
from tests.helpers import save

COMMAND = [sys.executable, "-m", "edgegauge"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder, pip = tmp_path_factory.mktemp("wheel"), [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, Path(__file__).parents[2]], check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-compile", "--target", folder / "site", *folder.glob("*.whl")], check=True
    )
    return folder / "site"


@pytest.fixture
def outside(installed, tmp_path):
    made = eg.scene("circle", blur=1, snr=8)
    save(tmp_path / "image.png", made.image)
    save(tmp_path / "truth.png", made.truth)
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}, "text": True}


def test_the_wheel_holds_its_data_and_templates(installed, outside, tmp_path):
    assert subprocess.check_output(
        [sys.executable, "-c", "import edgegauge; print(edgegauge.__file__)"], **outside
    ).startswith(str(installed))
    assert (installed / "edgegauge/py.typed").exists()
    assert "non-commercial" in next(installed.glob("*.dist-info/licenses/NOTICE")).read_text()
    first = subprocess.run(
        [*COMMAND, "compare", "image.png", "truth.png", "--json"], capture_output=True, check=True, **outside
    )
    assert "Compiling" in first.stderr
    assert "learned" in [entry["name"] for entry in json.loads(first.stdout)["detectors"]]
    later = subprocess.run([*COMMAND, "predict", "image.png"], capture_output=True, check=True, **outside)
    assert ("canny" in later.stdout, later.stderr) == (True, "")
    subprocess.run([*COMMAND, "detect", "image.png", "--out", "edges"], check=True, **outside)
    assert (tmp_path / "edges/image.png").exists()
    eg.synth(tmp_path / "scenes", shapes=["circle"], size=64, count=3)
    learn = ["learn", "scenes/images", "scenes/truth", "--effort", "0.05", "--out", "model.npz"]
    subprocess.run([*COMMAND, *learn], check=True, **outside)
    assert eg.load_model(tmp_path / "model.npz").held_out["f"] > 0.9
    with subprocess.Popen(
        [*COMMAND, "grade", "--out", "grades.json", "--no-browser"], stderr=subprocess.PIPE, **outside
    ) as server:
        try:
            address = urlsplit(next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line))))
            for path in ("/", "/static/grade.js", "/static/grade.css"):
                connection = HTTPConnection(address.netloc)
                connection.request("GET", f"{path}?{address.query}")
                assert connection.getresponse().status == 200
        finally:
            server.kill()


def test_an_install_with_nowhere_to_cache_works(installed, outside, tmp_path):
    # Files in the place of folders stop even root, whom permissions would not.
    site = shutil.copytree(installed, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    blocked = str(tmp_path / "image.png/cache")
    outside["env"] |= {"PYTHONPATH": str(site), "HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": ""}
    assert (
        json.loads(subprocess.check_output([*COMMAND, "score", "truth.png", "truth.png", "--json"], **outside))["eqs"]
        == 1
    )
    assert not list(tmp_path.rglob("*.nbi"))
