"""Notes for the user. The library never prints: it logs, and the command line listens."""

import logging
from collections.abc import Iterable

LOGGER = logging.getLogger("edgegauge")
LOGGER.addHandler(logging.NullHandler())


def announce(notes: Iterable[str]) -> tuple[str, ...]:
    """Log each distinct note once, and return them for the result to keep."""
    distinct = tuple(dict.fromkeys(notes))
    for note in distinct:
        LOGGER.warning("%s", note)
    return distinct
