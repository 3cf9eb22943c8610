"""Whole classifiers from WRBF layers. The paper's MLP, RBF, WRBF1 and WRBF2 are four designs."""

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, as_examples, as_floats, as_labels
from logo_classifier.networks.wrbf.initialization import Spread, calibrate, initialize
from logo_classifier.networks.wrbf.layer import Activation, Layer
from logo_classifier.networks.wrbf.learning import Rates, train
from logo_classifier.progress import Progress, unwatched

Chain = tuple[Layer, ...]

# A steeper sigmoid magnifies the errors that it passes down, until the first layer overshoots
# and falls silent for good.
_LEAST_GAMMA = 0.25
# Centers start on their subsets' means, and at the weights' pace they wander off them.
_CENTER_PACE = 0.1
_JITTER = 0.2


class Kind(StrEnum):
    """The paper's four networks, which differ in their first layer."""

    MLP = "mlp"  # perceptrons from a random start, fully connected
    RBF = "rbf"  # order 2, with equal and frozen weights
    WRBF1 = "wrbf1"
    WRBF2 = "wrbf2"


@dataclass(frozen=True)
class Design:
    """A network's shape and training. `hidden` counts each layer's neurons per class.

    For 20 classes, `()` is a single layer of 20 neurons and `(12, 6)` is the paper's 240-120-20.
    """

    kind: Kind = Kind.WRBF2
    hidden: tuple[int, ...] = (4,)
    rho: float = 1.0
    epochs: int = 50
    """The most epochs. With 0 the network is only initialized."""
    step: float = 0.5
    """See `Rates.suited_to`."""
    goal: float = 0.0
    """Training ends once the error per pattern and class is under this."""

    def __post_init__(self) -> None:
        if min(self.hidden, default=1) < 1 or not min(self.rho, self.epochs, self.step) >= 0:
            raise UsageError("Each layer needs a neuron, and rho, epochs and step must be >= 0.")


@dataclass(frozen=True, eq=False)
class Network:
    """Chains of layers side by side: one for each class, or one for all classes in an MLP."""

    chains: tuple[Chain, ...]

    def outputs(self, patterns: ArrayLike) -> Floats:
        """Each class's output from 0 to 1: (patterns, classes)."""
        patterns = as_floats(patterns)
        return np.hstack([_signals(chain, patterns)[-1] for chain in self.chains])


class Trained(NamedTuple):
    network: Network
    curve: NDArray[np.float64]
    """The error per pattern and class in each epoch that ran."""


def fit(
    patterns: ArrayLike,
    labels: ArrayLike,
    design: Design,
    *,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Trained:
    """Initialize and train a network for `patterns` (rows, inputs), whose `labels` count from 0."""
    patterns = as_examples(patterns)
    labels = as_labels(labels, len(patterns))
    classes = int(labels.max()) + 1
    if design.kind is Kind.MLP:
        rng = np.random.default_rng(seed)
        widths = [classes * count for count in (*design.hidden, 1)]
        start = _perceptrons(patterns, widths, rng)
        chain, curve = _train_chain(start, patterns, np.eye(classes)[labels], design, rng)
        progress(classes, classes)
        return Trained(Network((chain,)), curve)

    spread, chains, curves = Spread.of(patterns), [], []
    for label in range(classes):
        chain, curve = fit_class(patterns, labels == label, design, spread, seed=(seed, label))
        chains.append(chain)
        curves.append(curve)
        progress(label + 1, classes)
    epochs = max(map(len, curves))
    # A class that reached the goal early keeps its last error.
    curves = [np.pad(curve, (0, epochs - len(curve)), "edge") for curve in curves]
    return Trained(Network(tuple(chains)), np.mean(curves, axis=0))


def fit_class(
    patterns: ArrayLike,
    own: ArrayLike,
    design: Design,
    spread: Spread | None = None,
    *,
    seed: int | tuple[int, int] = 0,
) -> tuple[Chain, NDArray[np.float64]]:
    """One class's chain and learning curve, from the patterns that `own` marks against the rest.

    The chain can join or replace any in a network, since classes share no neuron.
    """
    if design.kind is Kind.MLP:
        raise UsageError("An MLP's classes share their neurons, so none can be trained alone.")
    patterns = as_examples(patterns)
    own = as_labels(own, len(patterns)).astype(bool)
    spread, rng = spread or Spread.of(patterns), np.random.default_rng(seed)
    first, *upper = (*design.hidden, 1)
    rho, order = design.rho, 1 if design.kind is Kind.WRBF1 else 2
    if design.kind is Kind.RBF:
        rho, spread = 0, Spread.uniform(patterns.shape[1], spread.overall)
    layer = initialize(patterns[own], first, spread, order=order, rho=rho, gain=1)
    chain = [calibrate(layer, patterns[own], spread, left_out=True)]
    for count in upper:
        chain.append(_upper_layer(_signals(tuple(chain), patterns)[-1], own, count, rng))
    return _train_chain(tuple(chain), patterns, own[:, np.newaxis], design, rng)


def _upper_layer(
    inputs: Floats, own: NDArray[np.bool_], neurons: int, rng: np.random.Generator
) -> Layer:
    """Sigmoids with weights near 1, whose slope lies between the class's sums and the others'.

    A fixed threshold would saturate, and so never learn, wherever several neurons fire at once.
    """
    # Equal neurons would stay equal.
    weights = rng.normal(1, _JITTER if neurons > 1 else 0, (neurons, inputs.shape[1]))
    mean = inputs.mean(axis=0)
    sums = (inputs - mean).sum(axis=1)
    high, low = sums[own].mean(), sums[~own].mean() if not own.all() else -mean.sum()
    gamma = max((high - low) / 3, sums.std(), _LEAST_GAMMA)
    return _sigmoids(mean, weights, -(high + low) / 2, gamma)


def _sigmoids(centers: ArrayLike, weights: NDArray[np.float64], bias: float, gamma: float) -> Layer:
    return Layer(
        as_floats(np.broadcast_to(centers, weights.shape)),
        as_floats(weights),
        np.full(len(weights), bias, np.float32),
        order=0,
        activation=Activation.SIGMOID,
        gamma=gamma,
    )


def _perceptrons(patterns: Floats, widths: list[int], rng: np.random.Generator) -> Chain:
    """Random layers whose sums start with a deviation near 1, whatever the inputs' scale."""
    chain = []
    for inputs, neurons in pairwise([patterns.shape[1], *widths]):
        size = np.sqrt(patterns.var(axis=0).sum()) or 1
        # A center on the mean input is a bias in effect, and speeds learning as centering does.
        layer = _sigmoids(patterns.mean(axis=0), rng.normal(0, 1 / size, (neurons, inputs)), 0, 2)
        chain.append(layer)
        patterns = layer.outputs(patterns)
    # Outputs start at the share of one class; from 0.5, all would first be driven into saturation.
    prior = np.full(widths[-1], -np.log(max(widths[-1] - 1, 1)), np.float32)
    return (*chain[:-1], replace(chain[-1], bias=prior))


def _signals(chain: Chain, patterns: Floats) -> list[Floats]:
    """The patterns, and then each layer's outputs."""
    signals = [patterns]
    for layer in chain:
        signals.append(layer.outputs(signals[-1]))
    return signals


def _train_chain(
    chain: Chain, patterns: Floats, targets: ArrayLike, design: Design, rng: np.random.Generator
) -> tuple[Chain, NDArray[np.float64]]:
    rates = [
        Rates.suited_to(layer, inputs, design.step)
        for layer, inputs in zip(chain, _signals(chain[:-1], patterns), strict=True)
    ]
    if design.kind is Kind.RBF:
        rates[0] = rates[0]._replace(weights=0)
    else:
        rates[0] = rates[0]._replace(centers=_CENTER_PACE * rates[0].centers)
    outputs = chain[-1].neurons
    chain, curve = train(
        chain, patterns, targets, rates, epochs=design.epochs, rng=rng, goal=design.goal * outputs
    )
    return chain, curve / outputs
