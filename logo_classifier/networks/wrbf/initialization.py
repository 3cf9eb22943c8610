"""The paper's start for a class's neurons: subsets, their means, and equation 9 for the weights."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, Indices, as_examples
from logo_classifier.networks.wrbf.layer import Layer

_COVERAGE = 0.95


@dataclass(frozen=True, eq=False)
class Spread:
    """Standard deviations over a whole set T: of each input, and of all inputs pooled.

    With a fixed reference for T, one class's neurons do not depend on the other classes.
    """

    per_input: Floats
    overall: float

    @classmethod
    def of(cls, patterns: ArrayLike) -> "Spread":
        exact = as_examples(patterns).astype(np.float64)
        return cls(exact.std(axis=0).astype(np.float32), float(exact.std()))

    @classmethod
    def uniform(cls, inputs: int, deviation: float = 1.0) -> "Spread":
        """The reference for patterns that are normalized to a known standard deviation."""
        return cls(np.full(inputs, deviation, np.float32), deviation)


def farthest_point_subsets(patterns: ArrayLike, count: int, order: float = 2) -> Indices:
    """The subset of each pattern, among `count`, or fewer if there are fewer distinct patterns.

    The first pattern seeds subset 0, each further seed is the pattern farthest from the seeds so
    far, and every pattern joins its nearest seed.
    """
    patterns = as_examples(patterns)
    if count < 1:
        raise UsageError(f"A class needs at least one neuron; got {count}.")
    subsets = np.zeros(len(patterns), np.intp)
    nearest = np.full(len(patterns), np.inf)
    for subset in range(count):
        seed = nearest.argmax()
        if nearest[seed] == 0:
            break
        distances = (np.abs(patterns - patterns[seed]) ** (order or 2)).sum(axis=1)
        subsets[distances < nearest] = subset
        nearest = np.minimum(nearest, distances)
    return subsets


def initialize(
    patterns: ArrayLike,
    neurons: int,
    spread: Spread,
    *,
    order: float = 2,
    rho: float = 1.0,
    gamma: float = 1.0,
    gain: float | None = None,
) -> Layer:
    """Up to `neurons` exponential neurons for the patterns (rows, inputs) of one class.

    The larger `rho`, the less an input counts where it varies within a subset. `gain` is the
    paper's tau; without one, the layer is calibrated on the same patterns.
    """
    patterns = as_examples(patterns, len(spread.per_input))
    subsets = farthest_point_subsets(patterns, neurons, order)
    members = [patterns[subsets == subset] for subset in range(subsets.max() + 1)]
    centers = np.array([rows.mean(axis=0) for rows in members])
    within = np.array([rows.std(axis=0) for rows in members])
    # An input that never varies gets no weight, where the equation would give 0 / 0.
    relative = within / np.where(spread.per_input > 0, spread.per_input, np.inf)
    weights = spread.per_input / (spread.overall or 1) ** (order + 1) * np.exp(-rho * relative)
    layer = Layer(centers, weights, np.zeros(len(centers), np.float32), order, gamma=gamma)
    if gain is None:
        return calibrate(layer, patterns, spread)
    return replace(layer, weights=gain * layer.weights)


def calibrate(
    layer: Layer,
    patterns: ArrayLike,
    spread: Spread,
    *,
    level: float = 0.5,
    margin: float = 0.1,
    left_out: bool = False,
) -> Layer:
    """Scale the weights so that 95% of the patterns get at least `level` from their best neuron.

    However alike the patterns are, so does one that is `margin` standard deviations off a center
    in every input. The layer is exponential and has no bias, as `initialize` makes it.
    `left_out` measures each pattern as if it had not helped to place its own center, which
    predicts new patterns better when subsets are small.
    """
    if not 0 < level < 1:
        raise UsageError(f"The calibration level must lie between 0 and 1; got {level}.")
    sums = np.abs(layer.sums(patterns))
    if left_out and len(sums) > 1:
        rows, nearest = np.arange(len(sums)), sums.argmin(axis=1)
        peers = np.bincount(nearest)[nearest] - 1
        growth = (1 + 1 / np.maximum(peers, 1)) ** (layer.order or 1)
        sums[rows, nearest] = np.where(peers > 0, sums[rows, nearest] * growth, np.inf)
    observed = np.quantile(sums.min(axis=1), _COVERAGE)
    least = (layer.weights @ (margin * spread.per_input) ** (layer.order or 1)).max()
    wanted = layer.gamma * (-math.log(level)) ** (1 / layer.exponent)
    return replace(layer, weights=layer.weights * (wanted / (max(observed, least) or wanted)))
