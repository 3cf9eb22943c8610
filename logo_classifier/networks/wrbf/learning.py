"""The generalized learning rule: gradient descent on weights, centers and bias, in any layer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, as_examples, as_floats, as_patterns
from logo_classifier.networks.wrbf import kernels
from logo_classifier.networks.wrbf.layer import Activation, Layer

# Rates only need the size of a typical gradient, which this many patterns give well enough.
_RATE_SAMPLE = 32


class Rates(NamedTuple):
    """The paper's learning rates for one layer. A rate of 0 freezes that part."""

    weights: float
    centers: float
    bias: float

    @classmethod
    def suited_to(cls, layer: Layer, patterns: ArrayLike, step: float = 0.3) -> "Rates":
        """Rates at which a typical update moves z by `step` * gamma ** 2 times its gradient.

        One `step` thus suits any input scale, input count and order. A perceptron's centers stay,
        since they only repeat its bias; so does an exponential's bias, which only lowers its peak.
        """
        patterns = as_examples(patterns, layer.inputs)
        sample = patterns[:: -(-len(patterns) // _RATE_SAMPLE)]
        neurons = np.arange(len(sample)) % layer.neurons
        offsets = np.abs(sample - layer.centers[neurons])
        order = layer.order or 1
        slopes = order * offsets ** max(order - 1, 0) * layer.weights[neurons]
        size = step * layer.gamma**2

        def rate(gradients: Floats) -> float:
            power = float(np.square(gradients, dtype=np.float64).sum()) / len(sample)
            return size / power if power > 1e-30 else 0.0

        if layer.activation is Activation.EXPONENTIAL:
            return cls(rate(offsets**order), rate(slopes), 0.0)
        # To a sigmoid the bias is one more weight, on an input that is always 1.
        shared = rate(np.column_stack([offsets**order, np.ones(len(sample))]))
        return cls(shared, rate(slopes) if layer.order else 0.0, shared)


def train(
    layers: Sequence[Layer],
    patterns: ArrayLike,
    targets: ArrayLike,
    rates: Sequence[Rates],
    *,
    epochs: int,
    rng: np.random.Generator,
    goal: float = 0.0,
) -> tuple[tuple[Layer, ...], NDArray[np.float64]]:
    """Train a chain of layers by back-propagation, updating after each pattern.

    `targets` is (patterns, outputs), with NaN where any output will do. Returns the new layers and
    each epoch's error, the mean over patterns of half the summed squares. Stops early once that
    is under `goal`.
    """
    patterns = as_examples(patterns, layers[0].inputs)
    targets = as_patterns(targets, layers[-1].neurons)
    widths = [layers[0].inputs, *(layer.neurons for layer in layers)]
    if len(targets) != len(patterns) or widths[:-1] != [layer.inputs for layer in layers]:
        raise UsageError("Each pattern needs a target, and each layer must fit the one below.")
    trained = tuple(
        replace(old, centers=old.centers.copy(), weights=old.weights.copy(), bias=old.bias.copy())
        for old in layers
    )
    state = tuple(
        (layer.centers, layer.weights, layer.bias, layer.form, tuple(map(float, layer_rates)))
        for layer, layer_rates in zip(trained, rates, strict=True)
    )
    signals = tuple(tuple(np.zeros((3, width), np.float32)) for width in widths)
    errors = []
    for _ in range(epochs):
        visits = rng.permutation(len(patterns))
        errors.append(kernels.learn_epoch(patterns, targets, visits, state, signals) / len(visits))
        if errors[-1] < goal:
            break
    return trained, np.array(errors)


def train_group(
    layer: Layer,
    own: ArrayLike,
    others: ArrayLike,
    *,
    epochs: int = 5,
    step: float = 0.3,
    seed: int = 0,
) -> tuple[Layer, NDArray[np.float64]]:
    """Train one class's neurons, for a class whose output is that of its best neuron.

    The target is 1 for each `own` pattern at the neuron that answers it best, and 0 for `others`
    at every neuron. Returns the new layer and each epoch's error.
    """
    own = as_examples(own, layer.inputs)
    patterns = np.concatenate([own, as_patterns(others, layer.inputs)])
    targets = as_floats(np.full((len(patterns), layer.neurons), layer.low))
    targets[: len(own)] = np.nan
    targets[np.arange(len(own)), layer.outputs(own).argmax(axis=1)] = layer.high
    rates = [Rates.suited_to(layer, patterns, step)]
    (trained,), errors = train(
        [layer], patterns, targets, rates, epochs=epochs, rng=np.random.default_rng(seed)
    )
    return trained, errors
