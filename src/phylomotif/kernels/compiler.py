"""How every kernel is compiled: serial, without the interpreter lock, and cached on disk.

Kernels fill arrays that their callers make, since NumPy's functions are slow to compile. A
read-only array is a type of its own, for which a kernel would be compiled again, so callers pass
copies of a model's small arrays.
"""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from numba.extending import register_jitable

from phylomotif.cache import survive_cache_faults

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
    numba.config.CPU_NAME or get_host_cpu_name(),
    numba.config.CPU_FEATURES or get_host_cpu_features().flatten(),
)
_DIGEST = sha256(b"".join([*map(Path.read_bytes, _SOURCES), repr(_PROCESSOR).encode()])).hexdigest()
_KERNELS: list[Any] = []


def kernel(function: _Function, **options: bool) -> _Function:
    """Compile on first use."""
    # numba files the code under this name, and would miss a change to a callee in another file.
    function.__qualname__ += f"_{_DIGEST[:8]}"
    options = {"nogil": True, **_OPTIONS, **options}
    try:
        compiled = numba.njit(cache=True, **options)(function)
        survive_cache_faults(compiled)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        compiled = numba.njit(**options)(function)
    _KERNELS.append(compiled)
    return cast(_Function, compiled)


def part(function: _Function) -> _Function:
    """A short function that kernels call in several places. It is compiled once for all."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A step of one kernel. Compiled by itself, it would be optimised twice."""
    return cast(_Function, numba.njit(inline="always")(function))


def compilations() -> int:
    """How many kernels this process did not find in the cache."""
    return sum(len(one.stats.cache_misses) for one in _KERNELS)
