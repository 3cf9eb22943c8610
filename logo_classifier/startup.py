"""Gets the commands and their workers going sooner.

All of this changes the whole process, so the library never calls it in somebody else's.
"""

import functools
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from logo_classifier import first_run

_LARGEST_REUSED_BLOCK = 31 << 20  # glibc's threshold stops adapting at 32 MiB.
_LINEAR_ALGEBRA = "scipy.linalg"


def reuse_memory() -> None:
    """Keep one page's buffers for the next, rather than have the system clear new ones.

    glibc hands blocks back to the system only above the size of the largest that it has freed:
    see M_MMAP_THRESHOLD in mallopt(3). This block is never touched, so it costs nothing.
    """
    bytes(_LARGEST_REUSED_BLOCK)


@contextmanager
def importing() -> Iterator[None]:
    """Pause garbage collection, which would search the libraries' objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # This moves them to the oldest generation unsearched.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()


@functools.cache
@importing()
def start_numba() -> None:
    """Have numba set itself up, as it does for its first kernel, but without SciPy's algebra.

    Numba imports all of that only to learn whether `np.convolve` could use BLAS. No kernel calls
    it, and whoever needs SciPy afterwards gets it as usual.
    """
    if _LINEAR_ALGEBRA in sys.modules:
        return
    from numba import njit

    first_run.announce_compiling()
    sys.modules[_LINEAR_ALGEBRA] = None  # type: ignore[assignment]  # Python's "not installed"
    try:
        njit(cache=True)(_nothing)()
    finally:
        del sys.modules[_LINEAR_ALGEBRA]


def _nothing() -> None:
    """The kernel that is quickest to load."""
