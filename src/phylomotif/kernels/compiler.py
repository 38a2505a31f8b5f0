"""How every kernel is compiled: serial, without the interpreter lock, and cached on disk.

Kernels fill arrays that their callers make, and `vectors.scratch` gives them small ones on the
stack. So numba need not count references, which is a quarter of its time to compile. A read-only
array is a type of its own, for which a kernel would be compiled again, so callers pass copies of a
model's small arrays.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import caching, codegen, compiler, config, event
from numba.core.runtime import rtsys
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Full fastmath would delete the guards against infinities.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
# These find nothing to do in plain loops, which have no closures and no arrays to free.
_IDLE_PASSES = {
    "dead_branch_prune", "find_literally", "inline_closure_likes", "inline_overloads",
    "ir_legalization", "literal_unroll", "LiteralPropagation", "nopython_rewrites",
    "nopython_supported_feature_validation", "rewrite_semantic_constants", "with_lifting",
}  # fmt: skip
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
# Unlike processors that compile at once into a shared cache could get each other's code, since
# numba numbers its files without a lock. So each kind of processor has files of its own.
_PROCESSOR = (
    config.CPU_NAME or get_host_cpu_name(),
    codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES,
)
_DIGEST = sha256(b"".join([*map(Path.read_bytes, _SOURCES), repr(_PROCESSOR).encode()])).hexdigest()


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimises a kernel once, where numba would do so three times, and again in its wrapper."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # it only unpacks the arguments
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        if not (self.state.flags.nrt or self.state.func_id.code.co_cellvars):
            pipeline.passes = [one for one in pipeline.passes if one[0].name() not in _IDLE_PASSES]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing all that numba needs to compile."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._allocates:
            rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: _Function, allocates: bool = False, **options: bool) -> _Function:
    """Compile on first use. It cannot make or return an array, unless it `allocates`."""
    # numba files the code under this name, and would miss a change to a callee in another file.
    function.__qualname__ += f"_{_DIGEST[:8]}"
    options |= _OPTIONS
    compiled = numba.njit(nogil=True, pipeline_class=_Compiler, _nrt=allocates, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled._cache = _Cache(function, allocates)
    return cast(_Function, compiled)


def allocating_kernel(function: _Function) -> _Function:
    """One that makes arrays with NumPy's functions, and so compiles and loads more slowly."""
    return kernel(function, allocates=True)


def part(function: _Function) -> _Function:
    """A short function that kernels call in several places. It is compiled once for all."""
    return cast(
        _Function, register_jitable(_nrt=False, pipeline_class=_Compiler, **_OPTIONS)(function)
    )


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
