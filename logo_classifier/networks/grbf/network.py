"""The GRBF paper's model: one hidden layer, and a softmax whose last class has the logit 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, as_floats
from logo_classifier.networks.grbf.kernels import LARGEST_POWER
from logo_classifier.networks.wrbf import Layer

# Product units need positive inputs.
_LEAST_FACTOR = 1e-6


class Unit(StrEnum):
    """The kind of hidden node: the paper's own, or one of its three rivals."""

    GRBF = "grbf"  # exp(-(distance / radius) ** exponent)
    RBF = "rbf"  # the same, with the exponent fixed at 2
    PRODUCT = "product"  # the product of input ** weight
    SIGMOID = "sigmoid"  # the logistic function of a weighted sum

    @property
    def radial(self) -> bool:
        return self in (Unit.GRBF, Unit.RBF)

    @property
    def input_range(self) -> tuple[float, float]:
        """The range to scale inputs to, which the evolution's step sizes assume."""
        return {Unit.PRODUCT: (1.0, 2.0), Unit.SIGMOID: (0.1, 0.9)}.get(self, (-1.0, 1.0))

    def summands(self, patterns: ArrayLike) -> ArrayLike:
        """What a node sums over: a product of powers is a weighted sum of logarithms."""
        return np.log(np.maximum(patterns, _LEAST_FACTOR)) if self is Unit.PRODUCT else patterns


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network. `exponents` is (nodes,), `weights` (nodes, classes - 1).

    Only the sums of `hidden` are used. A radial node is a WRBF neuron of order 2 with weights
    1 / radius ** 2, so its sum is (distance / radius) ** 2; the other units have order 0.
    """

    hidden: Layer
    exponents: Floats
    weights: Floats
    bias: Floats
    unit: Unit = Unit.GRBF

    def __post_init__(self) -> None:
        for name in ("exponents", "weights", "bias"):
            object.__setattr__(self, name, as_floats(getattr(self, name)))
        object.__setattr__(self, "unit", Unit(self.unit))
        nodes = (self.hidden.neurons,)
        if self.exponents.shape != nodes or self.weights.shape != nodes + self.bias.shape:
            raise UsageError("A network needs an exponent and a row of weights for each node.")

    @classmethod
    def average(cls, networks: Sequence["Network"]) -> "Network":
        """One network whose logits are the mean of those of `networks`, all of one unit."""
        return cls(
            Layer.stack([network.hidden for network in networks]),
            np.concatenate([network.exponents for network in networks]),
            np.concatenate([network.weights for network in networks]) / len(networks),
            np.mean([network.bias for network in networks], axis=0),
            networks[0].unit,
        )

    def probabilities(self, patterns: ArrayLike) -> NDArray[np.float64]:
        """Each class's probability for each pattern: (patterns, classes)."""
        return self.probabilities_from_sums(self.hidden.sums(self.unit.summands(patterns)))

    def probabilities_from_sums(self, sums: Floats) -> NDArray[np.float64]:
        """The same from (patterns, nodes) sums, for callers that stack many networks' layers."""
        z = sums.astype(np.float64)
        if self.unit.radial:
            with np.errstate(over="ignore"):  # an infinite power rightly gives 0
                outputs = np.exp(-(z ** (self.exponents / 2)))
        elif self.unit is Unit.PRODUCT:
            outputs = np.exp(np.minimum(z, LARGEST_POWER))
        else:
            outputs = 0.5 + 0.5 * np.tanh(z / 2)
        logits = np.column_stack([outputs @ self.weights + self.bias, np.zeros(len(z))])
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, patterns: ArrayLike) -> NDArray[np.intp]:
        """The most probable class of each pattern."""
        return self.probabilities(patterns).argmax(axis=1)
