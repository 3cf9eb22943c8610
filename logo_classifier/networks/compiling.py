"""How the networks' loops are compiled. Numba's cache does not notice edits to this file."""

from functools import partial

from numba import njit

# Reordered sums and fused multiply-adds are all that SIMD needs; NaN keeps its meaning.
# No kernel allocates, and counting references to each row costs more than the row's arithmetic.
_compile = partial(njit, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)

kernel = _compile(nogil=True, cache=True)
subroutine = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)
