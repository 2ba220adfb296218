"""Clusters that fail, each started here on loopback. Every failure is one line, and comes soon."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest

from edgegauge.core import cluster
from tests.helpers import save

# One process holds the scheduler, and another the worker, so that each can be ended alone.
SERVER = """
import asyncio, sys
from distributed import Scheduler, Worker
async def serve():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    server = Worker(sys.argv[1], nthreads=1, **options) if sys.argv[1:] else Scheduler(port=0, **options)
    async with server:
        print(server.address, flush=True)
        await server.finished()
asyncio.run(serve())
"""
DETECTORS = """
import os, pathlib, threading
def crash(image):
    os._exit(1)
def stall(image):
    pathlib.Path(__file__).with_name("started").touch()
    threading.Event().wait()
"""


@pytest.fixture
def start(tmp_path):
    """Start a scheduler, or given its address a worker. Returns the process and its own address."""
    with ExitStack() as cleanup:

        def started(*scheduler, folder=tmp_path):
            process = subprocess.Popen(
                [sys.executable, "-c", SERVER, *scheduler],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                cwd=folder,
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return process, process.stdout.readline().strip()

        yield started


@pytest.fixture
def detect(cli, tmp_path, monkeypatch):
    """Run `detect` on a cluster, and return its one line of error."""
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 3.0)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "unruly", raising=False)
    (tmp_path / "unruly.py").write_text(DETECTORS)
    save(tmp_path / "images/a.png", np.zeros((9, 9), np.uint8))

    def run(address, detector, status):
        done = cli("detect", "images", "--out", "out", "--detector", detector, "--cluster", address, status=status)
        (line,) = done.err.splitlines()
        assert not (tmp_path / "out").exists()
        return line

    return run


def test_an_address_that_listens_and_never_answers(detect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "no Dask scheduler answers" in detect(f"127.0.0.1:{silent.getsockname()[1]}", "sobel", 2)


def test_a_workers_address_a_missing_module_and_a_task_that_kills_workers(start, detect, tmp_path):
    _, scheduler = start()
    lacking, address = start(scheduler, folder=tmp_path / "images")
    assert "is a Dask worker, not a scheduler" in detect(address, "sobel", 2)
    assert "No module named 'unruly'" in detect(scheduler, "unruly:crash", 2)
    lacking.kill()
    start(scheduler)
    assert "the workers died" in detect(scheduler, "unruly:crash", 1)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["ends", "freezes"])
def test_a_lost_scheduler(start, detect, tmp_path, blow):
    scheduler, address = start()
    start(address)

    def strike():
        while not (tmp_path / "started").exists():
            time.sleep(0.05)
        os.kill(scheduler.pid, blow)

    threading.Thread(target=strike, daemon=True).start()
    assert "lost the Dask scheduler" in detect(address, "unruly:stall", 1)
