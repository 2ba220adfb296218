import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import edgegauge as eg
from edgegauge.core import numba_internals

TINY_KERNEL = """
from edgegauge.constants import FACTOR
from edgegauge.core.kernel import kernel

@kernel
def scaled(value):
    return FACTOR * value
"""


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_cache_sees_an_imported_constant_and_outlives_damage(tmp_path):
    package, cache = tmp_path / "edgegauge", tmp_path / "cache"
    shutil.copytree(Path(eg.__file__).parent / "core", package / "core", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").touch()
    (package / "tiny.py").write_text(TINY_KERNEL)

    def run(factor):
        (package / "constants.py").write_text(f"FACTOR = {factor}")
        code = "from edgegauge.tiny import scaled; print(scaled(1), len(scaled._compiled.stats.cache_hits))"
        return python(code, PYTHONPATH=str(tmp_path), NUMBA_CACHE_DIR=str(cache), NUMBA_DISABLE_JIT="0")

    assert [run(2), run(3)] == ["2 0", "3 0"]
    for damaged in cache.rglob("*.nb?"):
        damaged.write_bytes(damaged.read_bytes()[:40])
    assert [run(3), run(3)] == ["3 0", "3 1"]


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is cached")
def test_a_full_cache_disk_costs_no_result(monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(numba_internals.FunctionCache, "_load_overload", lambda *arguments: None)
    monkeypatch.setattr(numba_internals.FunctionCache, "save_overload", full)
    assert numba_internals.compile_kernel(lambda value: value + 1)(1) == 2


def test_the_host_can_compile_a_function_that_has_no_module():
    eg.score([[1, 0]], [[1, 0]])
    generated = {}
    exec("def double(x): return 2 * x", generated)
    generated["double"].__module__ = None
    assert numba.njit(generated["double"])(4) == 8


def test_a_float32_threshold_raises_no_warning():
    assert eg.score([[1.0, 0.0]], [[1, 0]], threshold=np.float32(0.5)).eqs == 1
    assert eg.detect([[0.0, 0.0, 1.0, 1.0]] * 3, "sobel", threshold=np.float32(0.4)).sum() == 6


def test_private_numba_names_stay_in_one_file():
    package = Path(eg.__file__).parent
    users = [
        path.name
        for path in package.rglob("*.py")
        if "import numba\n" in (text := path.read_text()) or "from numba" in text
    ]
    assert users == ["numba_internals.py"]
