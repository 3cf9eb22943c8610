"""The paper's evolutionary algorithm: selection, the 1/5 rule and the stop rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.networks.grbf.network import Network
from logo_classifier.networks.grbf.population import Population
from logo_classifier.networks.grbf.settings import Settings
from logo_classifier.progress import Progress, unwatched

_GENERATIONS_PER_ADJUSTMENT = 5
_LEAST_GAIN = 1e-7


class Evolved(NamedTuple):
    network: Network
    curve: NDArray[np.float64]
    """The best fitness, 1 / (1 + mean cross-entropy), at the start and after each generation."""


def evolve(
    patterns: ArrayLike,
    labels: ArrayLike,
    settings: Settings,
    *,
    seed: int | np.random.Generator = 0,
    around: ArrayLike | None = None,
    progress: Progress = unwatched,
) -> Evolved:
    """Evolve a network for `patterns` (rows, inputs), whose `labels` count from 0.

    Radial nodes start on clusters of the patterns, or of those in `around`.
    """
    rng = np.random.default_rng(seed)
    return run_generations(Population(patterns, labels, settings, rng, around), progress)


def run_generations(population: Population, progress: Progress = unwatched) -> Evolved:
    """Fill the population and evolve it until a stop rule fires."""
    settings, fitness = population.settings, population.pool.fitness
    tenth = max(settings.population // 10, 1)
    steps = (float(settings.hidden_step), float(settings.output_step))
    improvements = tries = stalled = 0
    population.populate()
    ranking = population.ranking()
    curve, record = [fitness[ranking[0]]], np.zeros(2)
    for generation in range(1, settings.generations + 1):
        # The extra place holds the previous best, safe from mutation; it displaces the worst.
        best, rest, spare = ranking[:tenth], ranking[tenth:-1], ranking[-1]
        population.copy(best[0], spare)
        population.copy(best, rest[-tenth:])
        tries += population.pool.sizes[best].sum() + tenth
        improvements += population.mutate_parameters(best, steps)
        population.mutate_structures(rest)
        if generation % _GENERATIONS_PER_ADJUSTMENT == 0:
            factor = 1 + 0.1 * float(np.sign(5 * improvements - tries))
            steps, improvements, tries = (factor * steps[0], factor * steps[1]), 0, 0

        ranking = population.ranking()
        leaders = fitness[ranking[:tenth]]
        curve.append(leaders[0])
        progress(generation, settings.generations)
        standing = np.array([leaders[0], leaders.mean()])
        stalled = 0 if (standing > record + _LEAST_GAIN).any() else stalled + 1
        record = np.maximum(record, standing)
        if stalled >= settings.patience or leaders.var() < settings.least_variance:
            break
    return Evolved(population.network(ranking[0]), np.array(curve))
