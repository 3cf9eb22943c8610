"""A population of networks on one training set, with the operators that evolution applies."""

import numpy as np
from numpy.typing import ArrayLike

from logo_classifier.errors import UsageError
from logo_classifier.networks.arrays import Floats, Indices, aligned_zeros, as_examples, as_labels
from logo_classifier.networks.grbf import kernels
from logo_classifier.networks.grbf.network import Network, Unit
from logo_classifier.networks.grbf.seeding import make_stock
from logo_classifier.networks.grbf.settings import Settings
from logo_classifier.networks.wrbf import Layer

_SIMD_WIDTH = 16
_UNIT_CODES = {
    Unit.GRBF: kernels.GRBF,
    Unit.RBF: kernels.RBF,
    Unit.PRODUCT: kernels.PRODUCT,
    Unit.SIGMOID: kernels.SIGMOID,
}


class Population:
    """Places for `settings.population` networks and a spare one, empty until `populate`."""

    def __init__(
        self,
        patterns: ArrayLike,
        labels: ArrayLike,
        settings: Settings,
        rng: np.random.Generator,
        around: ArrayLike | None = None,
    ) -> None:
        patterns = as_examples(settings.unit.summands(patterns))
        inputs = patterns.shape[1]
        self.settings, self.rng = settings, rng
        self.task = _make_task(patterns, as_labels(labels, len(patterns)), settings.unit)
        seeds = patterns if around is None else as_examples(around, inputs)
        self.stock = make_stock(seeds, settings, rng)
        free, rows = self.task.targets.shape
        places, most = settings.population + 1, settings.nodes[2]
        self.pool = kernels.Pool(
            sizes=np.zeros(places, np.intp),
            genes=np.zeros((places, most, inputs + 2 + free), np.float32),
            bias=np.zeros((places, free), np.float32),
            outputs=aligned_zeros(places, most, rows),
            fitness=np.zeros(places),
        )
        self._stock_outputs = aligned_zeros(len(self.stock.nodes), rows)

    def populate(self) -> None:
        """Build the stock's candidates, and keep the fittest."""
        nodes, candidates = self.stock
        kernels.stock_outputs(self.task, nodes, self._stock_outputs)
        kernels.populate(self.task, self.pool, nodes, self._stock_outputs, candidates, self.rng)

    def mutate_parameters(self, chosen: Indices, steps: tuple[float, float]) -> int:
        """Returns the number of improvements, out of one try per node and one per network."""
        saved = np.empty(self.pool.genes.shape[2], np.float32)
        return kernels.mutate_parameters(
            self.task, self.pool, chosen, steps, self.settings.annealing, saved, self.rng
        )

    def mutate_structures(self, chosen: Indices) -> None:
        fewest = self.settings.nodes[0]
        kernels.mutate_structures(
            self.task, self.pool, chosen, self.stock.nodes, self._stock_outputs, fewest, self.rng
        )

    def copy(self, sources: Indices | int, destinations: Indices | int) -> None:
        for array in self.pool:
            array[destinations] = array[sources]

    def ranking(self) -> Indices:
        """All places, the fittest first."""
        return np.argsort(-self.pool.fitness, kind="stable")

    def network(self, place: int) -> Network:
        inputs, unit = len(self.task.inputs), self.settings.unit
        genes = self.pool.genes[place, : self.pool.sizes[place]].copy()
        vectors, scalars = genes[:, :inputs], genes[:, inputs]
        if unit.radial:
            weights = np.broadcast_to(scalars[:, np.newaxis] ** -2, vectors.shape)
            hidden = Layer(vectors, weights, np.zeros_like(scalars))
        else:
            hidden = Layer(np.zeros_like(vectors), vectors, scalars, order=0)
        bias = self.pool.bias[place].copy()
        return Network(hidden, genes[:, inputs + 1], genes[:, inputs + 2 :], bias, unit)


def _make_task(patterns: Floats, labels: Indices, unit: Unit) -> kernels.Task:
    if labels.max() < 1:
        raise UsageError("Evolution needs at least two classes; got one class.")

    def padded(table: ArrayLike) -> Floats:
        rows = aligned_zeros(len(np.atleast_2d(table)), len(labels) + -len(labels) % _SIMD_WIDTH)
        rows[:, : len(labels)] = table
        return rows

    targets = padded(labels == np.arange(labels.max())[:, np.newaxis])
    shares = padded(1 / len(labels))[0]
    logits, scratch = aligned_zeros(*targets.shape), aligned_zeros(3, len(shares))
    return kernels.Task(_UNIT_CODES[unit], padded(patterns.T), targets, shares, logits, scratch)
