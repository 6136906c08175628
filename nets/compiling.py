"""Compiles a kernel on its first use, and keeps the result on disk.

Loading numba takes a second, and compiling several more. So importing a kernel does neither.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from . import interpreting

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Decorate a function so that numba compiles it on first use and caches the result."""
    # Sums may be regrouped, or no loop would be vectorised.
    return cast(F, _Kernel(function, fastmath={"reassoc", "contract"}))


def interpretable(function: F) -> F:
    """Like `compiled`, but a short job may run the function as Python. See `interpreting`.

    Both ways must give the same bits, so its arithmetic is compiled just as it is written.
    """
    return cast(F, _Interpretable(function))


class _Kernel:
    """Stands in for numba's dispatcher, to Python and to the kernels that call it."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.py_func, self._options = function, options

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.dispatcher(*arguments, **named)

    @cached_property
    def dispatcher(self) -> Any:
        import numba

        # A check for division by zero would keep a loop from being vectorised.
        kernel = numba.njit(error_model="numpy", **self._options)(self.py_func)
        # numba sets this module's attributes at run time, where a type checker cannot see them.
        config: Any = numba.config
        if not (config.DISABLE_JIT or _cache_as_usual(kernel, config)):
            _cache_elsewhere(kernel, config)
        return kernel

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_


class _Interpretable(_Kernel):
    def __call__(self, *arguments: Any) -> Any:
        return (self.py_func if interpreting.active else self.dispatcher)(*arguments)


def _cache_as_usual(kernel: Any, config: Any) -> bool:
    """Keep a kernel beside its code or in the user's home, if numba can write to either."""
    from .caches import has_home

    # Without a home, numba would make a folder called `~` wherever the user is.
    if has_home() or config.CACHE_DIR:
        with suppress(RuntimeError):
            kernel.enable_caching()
            return True
    return False


def _cache_elsewhere(kernel: Any, config: Any) -> None:
    """Keep a kernel in goldspan's own cache. With none, each process compiles it anew."""
    from .caches import cache_folder

    usual = config.CACHE_DIR
    with suppress(OSError, RuntimeError):
        config.CACHE_DIR = str(cache_folder() / "kernels")
        kernel.enable_caching()
    config.CACHE_DIR = usual
