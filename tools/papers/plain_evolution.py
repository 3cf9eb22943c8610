"""The GRBF operators in plain NumPy, one network at a time: the kernels' reference and rival.

Random numbers are drawn in the kernels' order, so both versions make the same networks until
rounding decides a close call differently.
"""

import numpy as np

from logo_classifier.networks.arrays import Floats, Indices
from logo_classifier.networks.grbf import Unit, kernels
from logo_classifier.networks.grbf.population import Population


class PlainPopulation(Population):
    """Evaluates the whole network after each change, in float32 and by matrix products."""

    def populate(self) -> None:
        if self.settings.unit is not Unit.GRBF or self.settings.annealing:
            raise ValueError("The plain version covers GRBF units without annealing.")
        self.squares = np.square(self.task.inputs).sum(axis=0)
        pool = self.pool
        for candidate in self.stock.candidates:
            p = int(pool.fitness.argmin())
            pool.sizes[p] = 0
            for j in candidate[candidate != kernels.NO_NODE]:
                self._add_node(p, j, kernels.FIRST_WEIGHT)
            pool.bias[p] = self.rng.uniform(-1, 1, pool.bias.shape[1]) * kernels.FIRST_WEIGHT
            pool.fitness[p] = self._fitness(p)

    def mutate_parameters(self, chosen: Indices, steps: tuple[float, float]) -> int:
        pool, inputs, improvements = self.pool, len(self.task.inputs), 0
        for p in chosen:
            for genes in [*pool.genes[p, : pool.sizes[p]], pool.bias[p]]:
                saved, weights, temperature = genes.copy(), genes, 1 - pool.fitness[p]
                if len(genes) > pool.bias.shape[1]:
                    genes[: inputs + 1] += self.rng.normal(0, steps[0] * temperature, inputs + 1)
                    radius = genes[inputs] = max(genes[inputs], kernels.LEAST_RADIUS)
                    genes[inputs + 1] = kernels.turn_exponent.py_func(
                        genes[inputs + 1], radius, self.rng.standard_normal()
                    )
                    weights = genes[inputs + 2 :]
                links = weights.nonzero()[0]
                weights[links] += self.rng.normal(0, steps[1] * temperature, len(links))
                weights.clip(-kernels.LARGEST_WEIGHT, kernels.LARGEST_WEIGHT, out=weights)
                fitness = self._fitness(p)
                if fitness > pool.fitness[p]:
                    pool.fitness[p] = fitness
                    improvements += 1
                else:
                    genes[:] = saved
        return improvements

    def mutate_structures(self, chosen: Indices) -> None:
        pool, (fewest, _, most) = self.pool, self.settings.nodes
        for p in chosen:
            size, temperature = pool.sizes[p], 1 - pool.fitness[p]
            delete = self.rng.random() < temperature and size > fewest
            add = self.rng.random() < temperature and (delete or size < most)
            if not delete and not add:
                delete = size == most or (size > fewest and self.rng.random() < 0.5)
                add = not delete
            if delete:
                for _ in range(min(1 + self._draw(2), size - fewest)):
                    pool.genes[p, self._draw(pool.sizes[p])] = pool.genes[p, pool.sizes[p] - 1]
                    pool.sizes[p] -= 1
            if add:
                for _ in range(min(1 + self._draw(2), most - pool.sizes[p])):
                    self._add_node(p, self._draw(len(self.stock.nodes)), kernels.ADDED_WEIGHT)
            pool.fitness[p] = self._fitness(p)

    def copy(self, sources: Indices | int, destinations: Indices | int) -> None:
        for array in self.pool.sizes, self.pool.genes, self.pool.bias, self.pool.fitness:
            array[destinations] = array[sources]

    def _draw(self, count: int) -> int:
        return int(self.rng.random() * count)

    def _add_node(self, p: int, node: int, span: float) -> None:
        weights = [0.0] * self.pool.bias.shape[1]
        links = 1 + self._draw(len(weights))
        for k in range(len(weights)):
            if self._draw(len(weights) - k) < links:
                weights[k] = span * (2 * self.rng.random() - 1)
                links -= 1
        self.pool.genes[p, self.pool.sizes[p]] = np.concatenate([self.stock.nodes[node], weights])
        self.pool.sizes[p] += 1

    def _fitness(self, p: int) -> float:
        x, genes = self.task.inputs, self.pool.genes[p, : self.pool.sizes[p]]
        centers, weights = genes[:, : len(x)], genes[:, len(x) + 2 :]
        radii, exponents = genes[:, len(x), np.newaxis], genes[:, len(x) + 1, np.newaxis]
        squared = self.squares - 2 * centers @ x + np.square(centers).sum(axis=1, keepdims=True)
        # The cap spares NumPy overflow and slow subnormal numbers, as it does the kernels.
        reach = (squared / radii**2).clip(1e-12, kernels.LARGEST_POWER ** (2 / exponents))
        outputs = np.exp(-(reach ** (exponents / 2)))
        logits: Floats = weights.T @ outputs + self.pool.bias[p, :, np.newaxis]
        top = logits.max(axis=0, initial=0)
        odds = np.exp(-top) + np.exp(logits - top).sum(axis=0)
        losses = top - (self.task.targets * logits).sum(axis=0) + np.log(odds)
        return 1 / (1 + float(losses @ self.task.shares))
