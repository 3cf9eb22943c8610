"""The one array layout that kernels take. They check no bounds, so shapes are checked here."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.errors import UsageError

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_CACHE_LINE = 64


def as_floats(values: ArrayLike) -> Floats:
    """Contiguous, writable float32: any other layout would make numba compile a kernel again."""
    return _as_kernels_take(values, np.float32)


def aligned_zeros(*shape: int) -> Floats:
    """An array that starts on a cache line. SIMD loops take 1.6 times as long off one."""
    size = 4 * math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(np.float32).reshape(shape)


def as_aligned(values: ArrayLike) -> Floats:
    """`as_floats`, copied onto a cache line unless it starts on one."""
    floats = as_floats(values)
    if floats.ctypes.data % _CACHE_LINE == 0:
        return floats
    aligned = aligned_zeros(*floats.shape)
    aligned[...] = floats
    return aligned


def as_patterns(values: ArrayLike, inputs: int | None = None) -> Floats:
    """A table with one pattern in each row, of `inputs` columns if that is given."""
    patterns = as_floats(values)
    if patterns.ndim != 2 or inputs not in (None, patterns.shape[1]):
        raise UsageError(
            f"Expected patterns of shape (rows, {inputs or 'inputs'}); got {patterns.shape}."
        )
    return patterns


def as_examples(values: ArrayLike, inputs: int | None = None) -> Floats:
    """Patterns to learn from: at least one, and all finite."""
    patterns = as_patterns(values, inputs)
    if patterns.size == 0 or not np.isfinite(patterns).all():
        raise UsageError("Training needs at least one pattern, and no NaN or infinity.")
    return patterns


def as_indices(values: ArrayLike, count: int) -> Indices:
    """A list of positions among `count` things."""
    indices = _as_kernels_take(values, np.intp)
    if indices.ndim != 1 or (indices.size and not 0 <= indices.min() <= indices.max() < count):
        raise UsageError(f"Expected a list of indices from 0 to {count - 1}.")
    return indices


def as_labels(values: ArrayLike, rows: int) -> Indices:
    """The class of each of `rows` patterns, counted from 0."""
    labels = np.asarray(values)
    if labels.shape != (rows,) or labels.dtype.kind not in "biu" or labels.min() < 0:
        raise UsageError(f"Expected {rows} labels, each a whole number from 0.")
    return labels.astype(np.intp)


def _as_kernels_take(values: ArrayLike, kind: type) -> np.ndarray:
    array: np.ndarray = np.asarray(values, kind, order="C")
    return array if array.flags.carray else array.copy()
