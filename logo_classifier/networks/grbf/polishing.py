"""Gradient descent on an evolved radial network. This goes beyond the paper.

Evolution finds where the nodes belong, and L-BFGS finishes in a hundred steps what mutation
would need thousands of generations for. It also learns how much each input counts in the
distance, as the WRBF paper's weights do.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import as_examples, as_floats, as_labels
from logo_classifier.networks.grbf.kernels import EXPONENT_LIMITS
from logo_classifier.networks.grbf.network import Network, Unit

Doubles = NDArray[np.float64]
_TINY = 1e-12
_LARGEST_LOG = 30.0
# A node is silent, under 1e-60, once the logarithm of its power passes this.
_SILENT = 5.0


@dataclass(frozen=True)
class Penalties:
    """How firmly each part is held, against the cross-entropy summed over patterns.

    Output weights are drawn toward 0, exponents toward 2 and the rest toward their start.
    """

    weights: float = 0.03
    centers: float = 3.0
    radii: float = 1.0
    exponents: float = 30.0
    relevance: float = 1.0


class Objective:
    """The penalized cross-entropy of a network as a function of one vector, with its gradient.

    The vector holds the centers, the logarithms of each node's 1 / radius ** 2, of its half
    exponent and of each input's relevance, then weights and biases for all the classes.
    """

    def __init__(
        self, network: Network, patterns: ArrayLike, labels: ArrayLike, penalties: Penalties
    ) -> None:
        if not network.unit.radial:
            raise UsageError(f"Only radial networks can be polished, not {network.unit} units.")
        self.network = network
        self.x = as_examples(patterns, network.hidden.inputs).astype(np.float64)
        self.squares = np.square(self.x)
        self.targets = np.eye(len(network.bias) + 1)[as_labels(labels, len(self.x))]
        weights = np.pad(network.weights, [(0, 0), (0, 1)])
        # Each part's start, where the penalty draws it, and how firmly.
        sharpness = np.log(network.hidden.weights.mean(axis=1))
        parts = [
            (network.hidden.centers, network.hidden.centers, penalties.centers),
            (sharpness, sharpness, penalties.radii),
            (np.log(network.exponents / 2), 0, penalties.exponents),
            (np.zeros(network.hidden.inputs), 0, penalties.relevance),
            (weights - weights.mean(axis=1, keepdims=True), 0, penalties.weights),
            (np.append(network.bias, 0), 0, 0),
        ]
        self.shapes = [start.shape for start, _, _ in parts]
        self.ends = np.cumsum([start.size for start, _, _ in parts])
        self.start, self.anchor, self.firmness = (
            self.pack(*column) for column in zip(*parts, strict=True)
        )

    def pack(self, *parts: ArrayLike) -> Doubles:
        vector = np.empty(self.ends[-1])
        for view, part in zip(self.unpack(vector), parts, strict=True):
            view[...] = part
        return vector

    def unpack(self, vector: Doubles) -> list[Doubles]:
        starts = [0, *self.ends[:-1]]
        return [
            vector[start:end].reshape(shape)
            for start, end, shape in zip(starts, self.ends, self.shapes, strict=True)
        ]

    def __call__(self, vector: Doubles) -> tuple[float, Doubles]:
        centers, log_sharpness, log_power, log_relevance, weights, bias = self.unpack(vector)
        power, relevance = np.exp(log_power), np.exp(log_relevance)
        squared = (self.squares @ relevance)[:, np.newaxis] + np.square(centers) @ relevance
        squared = np.maximum(squared - self.x @ (2 * relevance * centers).T, _TINY)
        log_z = np.log(squared) + log_sharpness
        u = np.exp(np.minimum(power * log_z, _SILENT))
        outputs = np.exp(-u)
        log_p = log_softmax(outputs @ weights + bias, axis=1)

        by_logit = np.exp(log_p) - self.targets
        by_log_z = (by_logit @ weights.T) * outputs * u * -power
        by_squared = by_log_z / squared
        pull, mass = by_squared.T @ self.x, by_squared.sum(axis=0)[:, np.newaxis]
        by_relevance = by_squared.sum(axis=1) @ self.squares
        by_relevance += (centers * (mass * centers - 2 * pull)).sum(axis=0)
        gradient = self.pack(
            2 * relevance * (mass * centers - pull),
            by_log_z.sum(axis=0),
            (by_log_z * log_z).sum(axis=0),
            relevance * by_relevance,
            outputs.T @ by_logit,
            by_logit.sum(axis=0),
        )
        strain = self.firmness * (vector - self.anchor)
        loss = strain @ (vector - self.anchor) / 2 - np.vdot(self.targets, log_p)
        return loss / len(self.x), (gradient + strain) / len(self.x)

    def limits(self) -> tuple[Doubles, Doubles]:
        """The least and greatest vector."""
        exponents = EXPONENT_LIMITS if self.network.unit is Unit.GRBF else (2, 2)
        least, most = np.log(np.divide(exponents, 2))
        return (
            self.pack(-np.inf, -_LARGEST_LOG, least, -_LARGEST_LOG, -np.inf, -np.inf),
            self.pack(np.inf, _LARGEST_LOG, most, _LARGEST_LOG, np.inf, np.inf),
        )

    def minimize(self, steps: int, limits: tuple[Doubles, Doubles]) -> Network:
        """The network after up to `steps` steps of L-BFGS within `limits`."""
        found = minimize(
            self,
            self.start,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(*limits),
            options={"maxiter": steps},
        )
        centers, log_sharpness, log_power, log_relevance, weights, bias = self.unpack(found.x)
        input_weights = np.exp(log_sharpness[:, np.newaxis] + log_relevance)
        return Network(
            replace(self.network.hidden, centers=as_floats(centers), weights=input_weights),
            as_floats(2 * np.exp(log_power)),
            as_floats(weights[:, :-1] - weights[:, -1:]),
            as_floats(bias[:-1] - bias[-1]),
            self.network.unit,
        )


def polish(
    network: Network,
    patterns: ArrayLike,
    labels: ArrayLike,
    steps: int = 100,
    penalties: Penalties = Penalties(),
) -> Network:
    """Improve an evolved radial network on its training set."""
    objective = Objective(network, patterns, labels, penalties)
    return objective.minimize(steps, objective.limits())
