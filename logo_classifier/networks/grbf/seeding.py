"""The stock of hidden nodes from which networks are built, and to which they turn for more."""

import math
from typing import NamedTuple

import numpy as np

from logo_classifier.networks.arrays import Floats, Indices, as_floats
from logo_classifier.networks.grbf.kernels import (
    EXPONENT_LIMITS,
    FIRST_WEIGHT,
    LEAST_RADIUS,
    NO_NODE,
)
from logo_classifier.networks.grbf.network import Unit
from logo_classifier.networks.grbf.settings import Settings

# The first population is the best tenth of ten times as many networks.
_CANDIDATES_PER_PLACE = 10
# They share a few runs of k-means for each number of nodes.
_PLACES_PER_CLUSTERING = 50
_LLOYD_STEPS = 10
_LEAST_MEMBERS = 3
_95TH_PERCENTILE = 1.645
_POWER_AT_MEAN, _POWER_AT_EDGE = -math.log(0.5), -math.log(0.05)


class Stock(NamedTuple):
    nodes: Floats
    """(nodes, inputs + 2): a center, radius and exponent, or else weights, a bias and a zero."""
    candidates: Indices
    """(networks, most nodes at first): each new network's nodes, then `NO_NODE`."""


def radius_and_exponent(
    mean: float, deviation: float, exponent: float | None = None
) -> tuple[float, float]:
    """The node that gives 0.5 at its members' mean distance, and 0.05 at their 95th percentile.

    With `exponent` fixed, or at one of its limits, only the second condition holds.
    """
    mean = max(mean, LEAST_RADIUS)
    edge = mean + _95TH_PERCENTILE * deviation
    if exponent is None:
        steep = math.log(_POWER_AT_EDGE / _POWER_AT_MEAN) / max(math.log(edge / mean), 1e-9)
        exponent = min(max(steep, EXPONENT_LIMITS[0]), EXPONENT_LIMITS[1])
    return max(edge * _POWER_AT_EDGE ** (-1 / exponent), LEAST_RADIUS), exponent


def make_stock(patterns: Floats, settings: Settings, rng: np.random.Generator) -> Stock:
    """Radial nodes come from clusters of `patterns`; the other units' are random."""
    fewest, most, _ = settings.nodes
    sizes = rng.integers(fewest, most + 1, _CANDIDATES_PER_PLACE * settings.population)
    places = np.arange(most)
    if settings.unit.radial:
        clusterings = math.ceil(settings.population / _PLACES_PER_CLUSTERING)
        runs = np.repeat(np.arange(fewest, most + 1), clusterings)
        exponent = 2.0 if settings.unit is Unit.RBF else None
        nodes = np.concatenate([_cluster_nodes(patterns, int(n), exponent, rng) for n in runs])
        run = (sizes - fewest) * clusterings
        run += rng.integers(clusterings, size=len(sizes))
        chosen = (np.cumsum(runs) - runs)[run, np.newaxis] + places
        # With one cluster, every run finds the same node. Nodes on single patterns add variety.
        strays = nodes[rng.integers(len(nodes), size=len(nodes))]
        strays[:, :-2] = rng.choice(patterns, len(strays))
        nodes = np.concatenate([nodes, strays])
    else:
        nodes = _random_nodes(2 * settings.population, patterns.shape[1], settings.unit, rng)
        chosen = rng.integers(len(nodes), size=(len(sizes), most))
    return Stock(as_floats(nodes), np.where(places < sizes[:, np.newaxis], chosen, NO_NODE))


def _k_means(patterns: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Indices]:
    """Centroids and each pattern's cluster. A cluster that empties keeps its last centroid."""
    centroids = rng.choice(patterns, count, replace=count > len(patterns))
    for _ in range(_LLOYD_STEPS):
        clusters = (np.square(centroids).sum(axis=1) - 2 * (patterns @ centroids.T)).argmin(axis=1)
        members = as_floats(clusters == np.arange(count)[:, np.newaxis])
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ patterns, sizes, out=centroids, where=sizes > 0)
    return centroids, clusters


def _cluster_nodes(
    patterns: Floats, count: int, exponent: float | None, rng: np.random.Generator
) -> Floats:
    centroids, clusters = _k_means(patterns, count, rng)
    distances = np.linalg.norm(patterns - centroids[clusters], axis=1)
    if not distances.any():
        # Every pattern is a centroid, so only the gaps between them can give a size.
        distances = np.linalg.norm(patterns - patterns.mean(axis=0), axis=1)
    shapes = []
    for cluster in range(count):
        own = distances[clusters == cluster]
        if len(own) < _LEAST_MEMBERS or own.min() == own.max():
            own = distances
        shapes.append(radius_and_exponent(float(own.mean()), float(own.std()), exponent))
    return np.column_stack([centroids, shapes])


def _random_nodes(count: int, inputs: int, unit: Unit, rng: np.random.Generator) -> Floats:
    """Nodes that are each linked to a few inputs. A weight of 0 is a missing link."""
    nodes = np.zeros((count, inputs + 2), np.float32)
    nodes[:, :-1] = rng.uniform(-FIRST_WEIGHT, FIRST_WEIGHT, (count, inputs + 1))
    links = rng.integers(1, inputs + 1, (count, 1))
    nodes[:, :inputs] *= rng.random((count, inputs)).argsort(axis=1) < links
    if unit is Unit.PRODUCT:
        nodes[:, inputs] = 0
    return nodes
