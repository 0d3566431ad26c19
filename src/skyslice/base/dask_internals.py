"""The private parts of dask that are relied on, each with its reason. dask is not imported."""

import sys


def empty_chunk_of(array: object) -> object:
    """Return an empty array of the kind in a dask array's chunks, or else the array itself.

    The public way is to compute a chunk, which reads it.
    """
    return getattr(array, "_meta", array)


def forget_threads() -> None:
    """Have dask start new threads. In a forked child it would wait for the parent's for ever."""
    if threaded := sys.modules.get("dask.threaded"):
        vars(threaded)["default_pool"] = None
