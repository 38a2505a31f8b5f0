"""How every kernel is compiled: serial, without the interpreter lock, and cached on disk.

Kernels fill arrays that their callers make. They compile faster so, and NumPy gets large arrays
from the system faster than numba does. A read-only array is a type of its own, for which a kernel
would be compiled again, so callers pass copies of a model's small arrays.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import codegen, config, event
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Full fastmath would delete the guards against infinities.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
# Unlike processors that compile at once into a shared cache could get each other's code, since
# numba numbers its files without a lock. So each kind of processor has files of its own.
_PROCESSOR = (
    config.CPU_NAME or get_host_cpu_name(),
    codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES,
)
_DIGEST = sha256(b"".join([*map(Path.read_bytes, _SOURCES), repr(_PROCESSOR).encode()])).hexdigest()


def kernel(function: _Function) -> _Function:
    """Compile on first use."""
    # numba files the code under this name, and would miss a change to a callee in another file.
    function.__qualname__ += f"_{_DIGEST[:8]}"
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        return cast(_Function, numba.njit(nogil=True, **_OPTIONS)(function))


def part(function: _Function) -> _Function:
    """A short function that kernels call in several places. It is compiled once for all."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A step of one kernel. Compiled by itself, it would be optimised twice."""
    return cast(_Function, numba.njit(inline="always")(function))


@contextmanager
def on_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever a kernel is not in the cache and has to be compiled."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            announce()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
