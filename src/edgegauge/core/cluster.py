"""A Dask cluster as an executor, on which every failure is one clear message, and soon."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import Any

from edgegauge.core.errors import InputError
from edgegauge.core.notes import LOGGER
from edgegauge.core.version import __version__

#: How long a scheduler may stay silent, or a cluster go on without the workers that it had.
PATIENCE_SECONDS = 9.0
_POLL_SECONDS = 1.0
_DEATHS_ALLOWED = 2
_WHICH_ADDRESS = "Give the address that `dask scheduler` prints."
_KILLED = (
    "the workers died while running a task. It may need more memory than they have, or a detector may crash. "
    "See their logs, or run without --cluster."
)


class Cluster(Executor):
    """Runs tasks on the workers of the scheduler at `address`."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--cluster needs Dask. Run: pip install distributed") from error
        # Dask logs a traceback for each failure that is reported here in a line.
        self._dask_log = logging.getLogger("distributed")
        self._log_level = self._dask_log.level
        self._dask_log.setLevel(logging.CRITICAL + 1)
        self._address = address
        self._pending: dict[Future[Any], Any] = {}
        self._failure: Exception | None = None
        self._ended, self._progressed = threading.Event(), threading.Event()
        try:
            self._workers = self._first_workers()
            connect = partial(Client, address, timeout=PATIENCE_SECONDS, set_as_default=False)
            self._client = _within(PATIENCE_SECONDS, connect)
        except BaseException:
            self._dask_log.setLevel(self._log_level)
            raise
        if not self._workers:
            LOGGER.warning("the cluster has no workers yet; waiting for some.")
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Send a task, as bytes, so that only the workers need the modules that it uses."""
        import cloudpickle  # type: ignore[import-untyped]

        payload = cloudpickle.dumps(partial(fn, *args, **kwargs))
        future: Future[Any] = Future()
        if self._failure or self._client.status != "running":
            raise self._failure or self._lost()
        self._pending[future] = remote = self._client.submit(_runner(__version__), payload, pure=False)
        remote.add_done_callback(partial(self._deliver, future))
        if self._failure:
            raise self._failure
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster, which drops any task that is still ours."""
        self._ended.set()
        with suppress(Exception):
            _within(1 if self._failure else PATIENCE_SECONDS, self._client.close)
        if self._failure is None:
            self._dask_log.setLevel(self._log_level)

    def _first_workers(self) -> set[str]:
        try:
            identity = _identity(self._address)
        except Exception as error:
            cause = "it did not reply" if isinstance(error, OSError) else str(error) or type(error).__name__
            raise InputError(f"no Dask scheduler answers at {self._address} ({cause}). {_WHICH_ADDRESS}") from error
        if "workers" not in identity:
            raise InputError(
                f"{self._address} is a Dask {str(identity.get('type')).lower()}, not a scheduler. " + _WHICH_ADDRESS
            )
        return set(identity["workers"])

    def _deliver(self, future: Future[Any], remote: Any) -> None:
        with suppress(InvalidStateError):
            try:
                outcome = remote.result()
            except BaseException as error:
                future.set_exception(self._explained(error))
            else:
                self._progressed.set()
                future.set_result(outcome)
        self._pending.pop(future, None)

    def _explained(self, error: BaseException) -> BaseException:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return ChildProcessError(_KILLED)
        if isinstance(error, ImportError):
            return InputError(f"the cluster's workers cannot run this: {error}. Install it on every worker.")
        return self._lost() if isinstance(error, CancelledError) or self._client.status != "running" else error

    def _lost(self) -> Exception:
        self._failure = self._failure or ConnectionError(
            f"lost the Dask scheduler at {self._address}. Start it again, and rerun the command."
        )
        return self._failure

    def _watch(self) -> None:
        """Fail every task if the scheduler falls silent, or if the workers all die and no task finishes."""
        working, seen, last_staffed = self._workers, set(self._workers), time.monotonic()
        while not self._ended.wait(_POLL_SECONDS) and self._failure is None:
            try:
                workers = set(_identity(self._address)["workers"])
            except Exception:
                self._lost()
                break
            if not seen or (workers and self._progressed.is_set()):
                self._progressed.clear()
                working, seen = workers, set(workers)
            seen |= workers
            last_staffed = time.monotonic() if workers or not seen or not self._pending else last_staffed
            wiped_out = not workers & working and len(seen - workers) > _DEATHS_ALLOWED
            if self._pending and (wiped_out or time.monotonic() - last_staffed > PATIENCE_SECONDS):
                self._failure = ChildProcessError(_KILLED)
        for future in list(self._pending) if self._failure else ():
            with suppress(InvalidStateError):
                future.set_exception(self._failure)


def _runner(version: str) -> Callable[[bytes], Any]:
    """A function that travels whole, so that a worker without edgegauge can still say so."""

    def run(payload: bytes) -> Any:
        import pickle

        from edgegauge.core.version import __version__ as theirs

        if theirs != version:
            raise ImportError(f"they have edgegauge {theirs}, and not {version}")
        return pickle.loads(payload)()

    return run


def _identity(address: str) -> dict[str, Any]:
    """What the server at an address says that it is."""
    import asyncio

    from distributed.core import rpc

    async def ask() -> dict[str, Any]:
        async with rpc(address, timeout=PATIENCE_SECONDS, connection_args=_security()) as server:
            return await server.identity()

    return _within(PATIENCE_SECONDS, lambda: asyncio.run(ask()))


def _security() -> dict[str, Any]:
    from distributed import Security

    return Security().get_connection_args("client")


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    """Dask's own timeouts do not cover a server that accepts a connection and then says nothing."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)
