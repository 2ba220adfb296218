"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import edgegauge as eg
from edgegauge.core.parallel import progress_listener
from tests.helpers import load

SCENES = ["scenes/images", "scenes/truth"]
TIMINGS = ("seconds_per_image", "speed_up")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def scenes(cli):
    cli("synth", "--out", "scenes", "--size", 64, "--snr", 4)


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(entry) for key, entry in value.items() if key not in TIMINGS}
    return list(map(untimed, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", *SCENES, "--detector", "sobel", "--detector", "learned"],
        ["bench", SCENES[1], SCENES[1], "--against", SCENES[0], "--no-nms", "--no-invert"],
        ["tune", *SCENES, "--detector", "dog-1.4"],
        ["study", "--detector", "log", "--blur", 1, 2, "--snr", 4, "--noise", 1, 3],
        ["cues", *SCENES],
        ["detect", SCENES[0], "--detector", "auto"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_cluster_gives_the_local_result(client, cli, scenes, tmp_path, arguments):
    def run(*options):
        result = untimed(cli(*arguments, "--out", "out", "--json", *options).json)
        return (
            result,
            [load(path).tolist() for path in sorted((tmp_path / "out").glob("*seed*.png"))],
            [path.read_bytes() for path in (tmp_path / "out").glob("*.npz")],
        )

    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_done()
    remote = run("--cluster", client.scheduler.address)
    assert tasks_done() > before
    assert remote == run("--jobs", 1)


def test_a_worker_may_die_part_way(client):
    scenes = [eg.scene("clutter", snr=4, seed=seed) for seed in range(200)]
    arguments = [made.image for made in scenes], [made.truth for made in scenes], ["canny", "sobel"]
    victim, killed = next(iter(client.run(os.getpid).values())), []

    def kill_once(label, done, total):
        if label == "Scoring" and done == 5:
            killed.append(os.kill(victim, signal.SIGKILL))

    listening = progress_listener.set(kill_once)
    remote = eg.compare(*arguments, executor=client.get_executor(pure=False))
    progress_listener.reset(listening)
    with ThreadPoolExecutor(1) as executor:
        assert killed
        assert untimed(remote.to_dict()) == untimed(eg.compare(*arguments, executor=executor).to_dict())


def test_a_bad_file_is_named_from_the_cluster(client, cli, scenes, tmp_path):
    next((tmp_path / SCENES[1]).iterdir()).write_bytes(b"")
    assert "corrupt" in cli("compare", *SCENES, "--cluster", client.scheduler.address, status=2).err
