"""How kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: infinity means "never reached".
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile `function` on first use, release the GIL in it, and keep the code on disk."""
    return _cached(function, _OPTIONS)


def summing_kernel(function: F) -> F:
    """As `kernel`, with sums reordered so that they run on vector lanes. Infinities stay exact."""
    return _cached(function, _OPTIONS | {"fastmath": {"reassoc", "contract"}})


def _cached(function: F, options: dict[str, Any]) -> F:
    # Numba watches only the kernel's own file. Its cache is named after the function, so a
    # digest in the name stops a kernel from going stale when one that it imports changes.
    function.__qualname__ += f"_{_digest(_kernel_files(function))}"
    options = options | {"no_cfunc_wrapper": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No writable folder for the cache.
        return cast(F, numba.njit(**options)(function))


def inlined(function: F) -> F:
    """Compile a helper that only kernels call, for LLVM to fold into its callers.

    It is compiled without reference counting, which would otherwise cost more than the helper
    itself when tuples of arrays are passed. So it cannot allocate or return an array.
    """
    return _helper(function, forceinline=True)


def subroutine(function: F) -> F:
    """As `inlined`, for a helper too large to copy into each of its callers."""
    return _helper(function, forceinline=False)


def _helper(function: F, forceinline: bool) -> F:
    options = {
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "_nrt": False,
        "forceinline": forceinline,
    }
    helper = numba.njit(**options, **_OPTIONS)(function)
    # Numba would compile one copy for each width of integer, and each constant, that callers pass.
    resolve = helper.get_call_template
    helper.get_call_template = lambda types, named: resolve(tuple(map(_widened, types)), named)
    return cast(F, helper)


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind) if isinstance(kind, numba.types.Literal) else kind
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind


def _kernel_files(function: Callable[..., Any]) -> frozenset[str]:
    """The files of all kernels that the module of `function` imports, directly or not."""
    files = {function.__code__.co_filename}
    waiting = [function]
    while waiting:
        for value in list(waiting.pop().__globals__.values()):
            if numba.extending.is_jitted(value) and value.py_func.__code__.co_filename not in files:
                files.add(value.py_func.__code__.co_filename)
                waiting.append(value.py_func)
    return frozenset(files)


@cache
def _digest(files: frozenset[str]) -> str:
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in sorted(files))).hexdigest()[:8]
