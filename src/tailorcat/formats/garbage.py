"""Keeping Python's garbage collector out of a reader's way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 100_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A reader makes millions of objects and hardly a cycle, and looking for those took a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(_RARELY)
    try:
        yield
    finally:
        if usual[0] != _RARELY:  # Otherwise an outer reader, or another thread's, will restore it.
            gc.set_threshold(*usual)
