"""Makes kernels: functions that numba compiles once, keeps on disk, and runs without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """Before it loads anything, numba's own imports its compiler and SciPy: 0.3 s a process."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return super().load_overload(sig, _Unrefreshed(target_context))


class _Unrefreshed:
    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return (lambda: None) if name == "refresh" else getattr(self._context, name)


def kernel(function: Function, **options: Any) -> Function:
    """Division by zero gives infinity or NaN, as in numpy."""
    made: Any = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    made._cache = _QuickCache(function)
    return made


def lean_kernel(function: Function) -> Function:
    """For one that allocates nothing. Counting references to arrays can take most of its time."""
    return kernel(function, _nrt=False)
