"""Runs work on a dask.distributed cluster. Fields travel as their recipes, and are opened there."""

import io
import itertools
import pickle
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from typing import Any

from skyslice.errors import ArgumentError, RequestError, install_command
from skyslice.fields.collection import Fields
from skyslice.fields.field import Field
from skyslice.fields.wind import Wind
from skyslice.io.fields.opening import open_fields
from skyslice.pipeline import cluster
from skyslice.recipes import Recipe, recipe_of
from skyslice.saving.vocabulary import STEPS

_PATIENCE = 20  # seconds, for the scheduler and for a first worker


@contextmanager
def use_cluster(client: Any) -> Iterator[None]:
    """Within this block, run ensemble statistics, parcels by member and films on a cluster.

    `client` is a `dask.distributed.Client`, or a scheduler's address. The workers need skyslice,
    and must see the same files under the same paths. The results are those of one process.
    """
    try:
        import distributed
    except ImportError:
        raise ArgumentError(f"A cluster needs dask: {install_command('distributed')}") from None
    with ExitStack() as stack:
        try:
            if isinstance(client, str):
                client = stack.enter_context(
                    distributed.Client(client, timeout=_PATIENCE, set_as_default=False)
                )
            client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError, AttributeError) as error:
            raise ArgumentError(f"The cluster {client!r:.80} cannot be used: {error}.") from None
        before, cluster.remote = cluster.remote, partial(_mapped, client)
        try:
            yield
        finally:
            cluster.remote = before


def _mapped(client: Any, task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Few results are ever under way, so memory does not grow with their number."""
    import distributed

    whole = client.submit(bytes, _packed(task), pure=False)
    submitted = (client.submit(_run, whole, item, pure=False) for item in items)
    ahead = deque(itertools.islice(submitted, 2 * sum(client.nthreads().values()) or 1))
    while ahead:
        try:
            result = ahead.popleft().result()
        except (
            distributed.KilledWorker,
            distributed.CancelledError,
            OSError,
            ImportError,
        ) as error:
            raise RequestError(f"The cluster failed: {error!r:.200}.") from None
        ahead.extend(itertools.islice(submitted, 1))
        yield result


def _run(task: bytes, item: Any) -> Any:
    import dask

    with dask.config.set(scheduler="synchronous"):  # a task that waited for tasks could deadlock
        return _unpacked(task)(item)


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Any:
    return pickle.loads(packed)


def _packed(value: object) -> bytes:
    import cloudpickle

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if not isinstance(value, Fields | Field | Wind):
                return super().reducer_override(value)
            if recipe := recipe_of(value):
                if isinstance(value, Fields):  # a worker opens them once, while these are in use
                    return _opened, (
                        vars(value).setdefault("_token", uuid.uuid4().hex),
                        _packed(recipe),
                    )
                return _made, (recipe,)
            return NotImplemented

    Packer(stored := io.BytesIO()).dump(value)
    return stored.getvalue()


@lru_cache(maxsize=4)
def _opened(token: str, recipe: bytes) -> Fields:
    return _made(pickle.loads(recipe))


def _made(recipe: Recipe) -> Any:
    return (STEPS | {"open_fields": open_fields})[recipe.step](*recipe.arguments, **recipe.options)
