"""A layer of WRBF neurons. Perceptrons and ordinary RBF nodes are special cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, as_aligned, as_indices, as_patterns
from logo_classifier.networks.wrbf import kernels

_NEURONS_WORTH_A_COPY = 32


class Activation(StrEnum):
    """F(z), before it is stretched from 0..1 to `low`..`high`."""

    SIGMOID = "sigmoid"  # 1 / (1 + exp(-2 z / gamma))
    EXPONENTIAL = "exponential"  # exp(-|z / gamma| ** exponent)


@dataclass(frozen=True, eq=False)
class Layer:
    """Neurons y = F(z), with z = bias + sum over inputs of weight * |x - center| ** order.

    Order 0 takes the signed difference. `centers` and `weights` are (neurons, inputs) and
    `bias` is (neurons,). Nothing changes a layer's arrays: learning returns a new layer.
    """

    centers: Floats
    weights: Floats
    bias: Floats
    order: float = 2.0
    activation: Activation = Activation.EXPONENTIAL
    gamma: float = 1.0
    exponent: float = 1.0
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        for name in ("centers", "weights", "bias"):
            object.__setattr__(self, name, as_aligned(getattr(self, name)))
        for name in ("order", "gamma", "exponent", "low", "high"):
            object.__setattr__(self, name, float(getattr(self, name)))
        object.__setattr__(self, "activation", Activation(self.activation))
        shape = self.centers.shape
        if len(shape) != 2 or self.weights.shape != shape or self.bias.shape != shape[:1]:
            raise UsageError(
                "A layer needs centers and weights of shape (neurons, inputs) and one bias for "
                f"each neuron; got {shape}, {self.weights.shape} and {self.bias.shape}."
            )
        if not (self.order >= 0 and self.gamma > 0 and self.exponent > 0 and self.low < self.high):
            raise UsageError("A layer needs order >= 0, gamma > 0, exponent > 0 and low < high.")

    @classmethod
    def stack(cls, layers: Sequence["Layer"]) -> "Layer":
        """The neurons of one or more layers of the same form, side by side and in order."""
        if len({(layer.form, layer.inputs) for layer in layers}) != 1:
            raise UsageError("Stacking needs layers with the same inputs, order and activation.")
        return replace(
            layers[0],
            centers=np.concatenate([layer.centers for layer in layers]),
            weights=np.concatenate([layer.weights for layer in layers]),
            bias=np.concatenate([layer.bias for layer in layers]),
        )

    @property
    def neurons(self) -> int:
        return self.centers.shape[0]

    @property
    def inputs(self) -> int:
        return self.centers.shape[1]

    @property
    def form(self) -> tuple[float, bool, float, float, float, float]:
        """All that the neurons have in common, as the kernels take it."""
        sigmoid = self.activation is Activation.SIGMOID
        return self.order, sigmoid, self.gamma, self.exponent, self.low, self.high

    def sums(self, patterns: ArrayLike) -> Floats:
        """z of every neuron for every pattern: (patterns, neurons)."""
        patterns = as_patterns(patterns, self.inputs)
        if self.neurons >= _NEURONS_WORTH_A_COPY:
            patterns = as_aligned(patterns)
        z = np.empty((len(patterns), self.neurons), np.float32)
        kernels.sum_all(patterns, self.centers, self.weights, self.order, z)
        z += self.bias
        return z

    def pair_sums(self, patterns: ArrayLike, rows: ArrayLike, neurons: ArrayLike) -> Floats:
        """z of neuron `neurons[k]` for the pattern `patterns[rows[k]]`, for each k."""
        patterns = as_patterns(patterns, self.inputs)
        rows, neurons = as_indices(rows, len(patterns)), as_indices(neurons, self.neurons)
        if len(rows) != len(neurons):
            raise UsageError(f"Cannot pair {len(rows)} patterns with {len(neurons)} neurons.")
        z = np.empty(len(rows), np.float32)
        kernels.sum_pairs(patterns, self.centers, self.weights, self.order, rows, neurons, z)
        z += self.bias[neurons]
        return z

    def activate(self, sums: Floats) -> Floats:
        """F(z) for an array of any shape."""
        return self.low + (self.high - self.low) * kernels.activate(sums, *self.form[1:4])

    def outputs(self, patterns: ArrayLike) -> Floats:
        """y of every neuron for every pattern: (patterns, neurons)."""
        return self.activate(self.sums(patterns))

    def fold_weights(self) -> tuple[Floats, "Layer"]:
        """The paper's shortcut for neurons that share their weights, as they do at rho = 0.

        Returns a factor for each input, and an unweighted layer that gives the same outputs for
        patterns multiplied by those factors.
        """
        shared = self.weights[0]
        if self.order == 0 or (shared < 0).any() or (self.weights != shared).any():
            raise UsageError("Folding needs an order above 0, and shared weights of 0 or more.")
        factors = shared ** (1 / self.order)
        unweighted = np.ones_like(self.weights)
        return factors, replace(self, centers=self.centers * factors, weights=unweighted)
