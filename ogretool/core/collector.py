"""A pause for Python's cycle collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large tree makes no garbage, yet the collector would spend half of the time searching it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            # This moves the new objects to the oldest generation, sparing them a search in each younger one.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
