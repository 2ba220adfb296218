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
from edgegauge.core.notes import LOGGER, announce
from edgegauge.datasets.dataset import Dataset, Reading
from edgegauge.grading.app import make_app
from edgegauge.grading.samples import generated_samples, samples_of
from edgegauge.grading.session import Session
from edgegauge.grading.tasks import tasks_of
from edgegauge.io.outputs import check_out_file
from edgegauge.quality.settings import ScoreSettings
from edgegauge.weight_fitting.result import Fit, answers_text


def grade(
    images: Any = None,
    truth: Any = None,
    *,
    out: PathLike,
    weights_out: PathLike | None = None,
    reach_px: float | None = None,
    port: int = 0,
    browser: bool | Callable[[str], Any] = True,
    seed: int = 0,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> Fit:
    """Serve a page on 127.0.0.1 on which you grade edges, and return the score's weights once you save them there.

    Parameters
    ----------
    images, truth : folder, file, pattern, array or list, optional
        Your images and their true edges. With neither, generated ones are used.
    out : path
        The grades file. Each grade goes there as it is given. If it exists, grading resumes.
    weights_out : path, optional
        Where to save the weights; by default beside the grades, ending in ``-weights.json``.
    reach_px : float, optional
        How far from the truth a detection can still count as that edge. The default is 5.
    port : int
        The port; 0 takes any free one.
    browser : bool or function
        Open the page. A function in its place is called with the address.
    seed : int
        Another seed gives other samples.
    overwrite : bool
        Let `weights_out` replace a file that is not weights. The grades file is only ever added to.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Fit
        The weights that fit all the grades in the file, of every method.

    Examples
    --------
    >>> import edgegauge as eg
    >>> fitted = eg.grade("images", "truth", out="grades.json")  # doctest: +SKIP
    >>> eg.compare("images", "truth", weights=fitted)  # doctest: +SKIP
    """
    require_number("the port", port, 0, 65535)
    require_number("the seed", seed, 0)
    settings, dataset = ScoreSettings(reach_px=reach_px), None
    if (images is None) != (truth is None) and not reading.get("pairs"):
        raise InputError("give both the images and their truth, or neither for generated ones")
    if images is not None or reading.get("pairs"):
        dataset = Dataset.of_images(images, truth, **reading)
    elif reading.get("ignore") is not None or reading.get("within") is not None:
        raise InputError("--ignore and --within mask your own images. Give those and their truth too.")
    grades_path, weights_path = _checked_paths(out, weights_out, list(dataset.paths()) if dataset else [], overwrite)
    with ExitStack() as cleanup:
        _claim(grades_path, cleanup)
        samples = samples_of(dataset, seed, settings) if dataset else generated_samples(seed, settings)
        session = Session(tasks_of(samples), settings.reach_px, grades_path, weights_path, overwrite)
        notes = dataset.notes() if dataset else ()
        _serve(session, port, webbrowser.open if browser is True else browser or None)
    fitted = session.fitted
    assert fitted is not None
    own = {"out": weights_path, "grades": grades_path, "seed": seed, **(dataset.settings if dataset else {})}
    return replace(fitted, settings=fitted.settings | own, notes=(*notes, *announce(fitted.notes)))


def _checked_paths(
    out: PathLike, weights_out: PathLike | None, inputs: list[Path], overwrite: bool
) -> tuple[Path, Path]:
    grades_path = Path(out)
    # A file that is there is read and resumed, or else refused; it is never replaced.
    check_out_file(grades_path, "grades", inputs=inputs, overwrite=True)
    weights_path = Path(weights_out or grades_path.with_name(f"{grades_path.stem}-weights.json"))
    if weights_path.resolve() == grades_path.resolve():
        raise InputError("the weights need a file other than the grades'. Choose another --weights-out.")
    check_out_file(weights_path, "weights", inputs=[grades_path, *inputs], overwrite=overwrite)
    return grades_path, weights_path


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
        "Each grade is saved at once. So far: %s. Ctrl-C stops; the same command resumes.",
        answers_text(session.answers()),
    )
    if open_page:
        threading.Thread(target=open_page, args=[address], daemon=True).start()
    try:
        while not finished.is_set() or any(getattr(channel, "total_outbufs_len", 0) for channel in channels.values()):
            server.asyncore.loop(timeout=0.2, map=channels, count=1)
    finally:
        server.task_dispatcher.shutdown()
        server.asyncore.close_all(channels)
