"""Timing, tables and data that the sections share. Functions run on one core, and commands on all."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgegauge.datasets.dataset import Dataset

# A small go-between, because a child's peak memory is never less than its parent's was.
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000, file=sys.stderr)
"""


class Ran(NamedTuple):
    seconds: float
    megabytes: float
    result: dict


def data(path=""):
    if "EDGEGAUGE_DATA" not in os.environ:
        sys.exit("Set EDGEGAUGE_DATA to the folder of outside data; docs/performance.md lists what it holds.")
    return Path(os.environ["EDGEGAUGE_DATA"]).absolute() / path


def bsds(part):
    return data(f"bsds500/images/{part}"), data(f"bsds500/groundTruth/{part}")


@cache
def examples(images, truth):
    return list(Dataset.of_images(images, truth, subset=True).map(lambda example: example, ""))


def seconds(work, repeats=7):
    """The median time of a call that has run once before."""
    if repeats > 1:
        work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


@cache
def one_thread():
    return ThreadPoolExecutor(1)


@cache
def _scratch():
    return tempfile.TemporaryDirectory()


def scratch():
    return Path(_scratch().name)


def program(*words, **environment):
    command = [sys.executable, "-c", _MEASURED, sys.executable, *map(str, words)]
    done = subprocess.run(command, cwd=scratch(), env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Ran(*map(float, done.stderr.split()[-2:]), json.loads(done.stdout) if "--json" in words else {})


def command(*words, **environment):
    return program("-m", "edgegauge", *words, *["--json"] * ("--help" not in words), **environment)


def table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value):
    if not isinstance(value, float | np.floating):
        return "" if value is None else str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{value:.3f}"
