"""`grade`: serve the page until its user saves the weights."""

import logging
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import filelock
import waitress

from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike
from edgegauge.core.notes import LOGGER
from edgegauge.core.stored import load_json
from edgegauge.datasets.dataset import Dataset, Reading
from edgegauge.grading.app import make_app
from edgegauge.grading.samples import generated_views, tasks_of, views_of
from edgegauge.grading.session import Session
from edgegauge.io.outputs import check_outputs
from edgegauge.weight_fitting.fitting import Fit


def grade(
    images: Any = None,
    truth: Any = None,
    *,
    out: PathLike,
    weights_out: PathLike | None = None,
    port: int = 0,
    browser: bool | Callable[[str], Any] = True,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Fit:
    """Serve the grading page on 127.0.0.1, and return the weights once they are saved there.

    Grades go to `out` as they are given; if it exists, grading resumes. With no images, generated ones are used.
    `browser` opens the page; a function in its place is called with the address.
    """
    require_number("the port", port, 0, 65535)
    require_number("the seed", seed, 0)
    if (images is None) != (truth is None):
        raise InputError("give both the images and their truth, or neither for generated ones")
    grades_path = Path(out)
    weights_path = Path(weights_out or grades_path.with_name(f"{grades_path.stem}-weights.json"))
    if weights_path.resolve() == grades_path.resolve():
        raise InputError("the weights need a file other than the grades'")
    dataset = None if images is None else Dataset.of_images(images, truth, **reading)
    check_outputs([grades_path, weights_path], dataset.paths() if dataset else ())
    if weights_path.exists():
        load_json(weights_path, "weights")  # only earlier weights may be replaced
    with ExitStack() as cleanup:
        _claim(grades_path, cleanup)
        session = Session(
            tasks_of(views_of(dataset, seed) if dataset else generated_views(seed)), grades_path, weights_path
        )
        if dataset:
            dataset.notes()
        _serve(session, port, webbrowser.open if browser is True else browser or None)
    assert session.fitted is not None
    return replace(session.fitted, settings={"out": weights_path, "grades": grades_path, "seed": seed})


def _claim(grades_path: Path, cleanup: ExitStack) -> None:
    """Two sessions on one file would each overwrite the other's grades."""
    resolved = grades_path.resolve()
    try:
        cleanup.enter_context(filelock.FileLock(resolved.with_name(f".{resolved.name}.lock"), timeout=0))
    except filelock.Timeout as error:
        raise InputError(f"{grades_path}: is open in another edgegauge grade. Use that one, or stop it.") from error


def _serve(session: Session, port: int, open_page: Callable[[str], Any] | None) -> None:
    token, finished, channels = secrets.token_urlsafe(24), threading.Event(), dict[int, Any]()
    # The page loads a dozen pictures at once, and a short queue is nothing to warn of.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(make_app(session, token, finished.set), channels, host="127.0.0.1", port=port)
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({error.strerror}). Leave out --port to take a free one."
        ) from error
    address = f"http://127.0.0.1:{server.effective_port}/?token={token}"
    LOGGER.info("Grade at %s", address)
    LOGGER.info(
        "Each grade is saved at once (%d so far). Ctrl-C stops; the same command resumes.", len(session.records)
    )
    if open_page:
        threading.Thread(target=open_page, args=[address], daemon=True).start()
    try:
        while not finished.is_set() or any(getattr(channel, "total_outbufs_len", 0) for channel in channels.values()):
            server.asyncore.loop(timeout=0.2, map=channels, count=1)
    finally:
        server.task_dispatcher.shutdown()
        server.asyncore.close_all(channels)
