"""Compiled mutation and evaluation of a whole population.

Tables are stored input by input, so that every inner loop runs along the patterns in SIMD. Each
network keeps its nodes' outputs, so a mutation recomputes one node at most.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.random import Generator
from numpy.typing import NDArray

from logo_classifier.networks.arrays import Floats, Indices
from logo_classifier.networks.compiling import inlined, kernel, subroutine

GRBF, RBF, PRODUCT, SIGMOID = range(4)
NO_NODE = -1
EXPONENT_LIMITS = (0.5, 20.0)
LEAST_RADIUS = 1e-3
FIRST_WEIGHT = 5.0
ADDED_WEIGHT = 1.0
LARGEST_WEIGHT = 25.0
TURN = 0.1
# Keeps product units far from overflow, and all else clear of slow subnormal numbers.
LARGEST_POWER = 30.0


class Task(NamedTuple):
    """The training set, padded with patterns of no share to fill whole SIMD registers."""

    unit: int
    inputs: Floats  # (inputs, patterns)
    targets: Floats  # (classes - 1, patterns), 1 at the true class
    shares: Floats  # (patterns,), summing to 1
    logits: Floats  # (classes - 1, patterns), scratch
    scratch: Floats  # (3, patterns)


class Pool(NamedTuple):
    """All networks, and one spare place at the end."""

    sizes: Indices  # (networks,)
    genes: Floats  # (networks, nodes, inputs + 2 + classes - 1): a stock node, then its weights
    bias: Floats  # (networks, classes - 1)
    outputs: Floats  # (networks, nodes, patterns)
    fitness: NDArray[np.float64]  # (networks,)


@inlined
def _exp(x: f32) -> f32:
    """exp(x) to 6 digits within the power limit. The C library's version does not vectorize."""
    x = x if x > f32(-LARGEST_POWER) else f32(-LARGEST_POWER)
    x = x if x < f32(LARGEST_POWER) else f32(LARGEST_POWER)
    twos = np.floor(x * f32(1 / math.log(2)) + f32(0.5))
    r = x - twos * f32(math.log(2))
    series = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * series))
    return series * np.int32((np.int32(twos) + 127) << 23).view(f32)


@inlined
def _log(x: f32) -> f32:
    """ln(x) to 6 digits, by the series for artanh; -88 at 0."""
    bits = f32(x).view(np.int32)
    twos = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a factor within sqrt(2) of 1
    factor = np.int32(bits - (twos << 23)).view(f32)
    s = (factor - f32(1)) / (factor + f32(1))
    series = f32(2) + s * s * (f32(2 / 3) + s * s * (f32(2 / 5) + s * s * f32(2 / 7)))
    return f32(twos) * f32(math.log(2)) + s * series


@subroutine
def _copy(source: Floats, destination: Floats) -> None:
    for i in range(len(source)):
        destination[i] = source[i]


@subroutine
def _node_outputs(task: Task, node: Floats, out: Floats) -> None:
    x, inputs, radial = task.inputs, len(task.inputs), task.unit <= RBF
    start = f32(0) if radial else node[inputs]
    for n in range(len(out)):
        out[n] = start
    for i in range(inputs):
        gene = node[i]
        if radial:
            for n in range(len(out)):
                out[n] += (x[i, n] - gene) * (x[i, n] - gene)
        elif gene != 0:
            for n in range(len(out)):
                out[n] += gene * x[i, n]
    if radial:
        scale, power = f32(1) / (node[inputs] * node[inputs]), f32(0.5) * node[inputs + 1]
        for n in range(len(out)):
            out[n] = _exp(-_exp(power * _log(scale * out[n])))
    elif task.unit == PRODUCT:
        for n in range(len(out)):
            out[n] = _exp(out[n])
    else:
        for n in range(len(out)):
            out[n] = f32(1) / (f32(1) + _exp(-out[n]))


@subroutine
def _fitness(task: Task, pool: Pool, p: int) -> float:
    """1 / (1 + mean cross-entropy) of network p, from its nodes' stored outputs."""
    logits, outputs, first_weight = task.logits, pool.outputs[p], len(task.inputs) + 2
    top, odds, rows = task.scratch[0], task.scratch[1], len(task.shares)
    for n in range(rows):
        top[n] = 0
    for k in range(len(logits)):
        bias = pool.bias[p, k]
        for n in range(rows):
            logits[k, n] = bias
        for j in range(pool.sizes[p]):
            weight = pool.genes[p, j, first_weight + k]
            if weight != 0:
                for n in range(rows):
                    logits[k, n] += weight * outputs[j, n]
        for n in range(rows):
            top[n] = logits[k, n] if logits[k, n] > top[n] else top[n]
    for n in range(rows):
        odds[n] = _exp(-top[n])
    for k in range(len(logits)):
        for n in range(rows):
            odds[n] += _exp(logits[k, n] - top[n])
    # The true logit comes off before anything is added, or large logits would swallow the loss.
    for k in range(len(logits)):
        for n in range(rows):
            top[n] -= task.targets[k, n] * logits[k, n]
    loss = f32(0)
    for n in range(rows):
        loss += task.shares[n] * (top[n] + _log(odds[n]))
    return 1 / (1 + np.float64(loss))


@kernel
def stock_outputs(task: Task, nodes: Floats, outputs: Floats) -> None:
    """Fill outputs (nodes, patterns)."""
    for j in range(len(nodes)):
        _node_outputs(task, nodes[j], outputs[j])


@subroutine
def _draw(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@subroutine
def _add_node(
    pool: Pool, p: int, node: Floats, outputs: Floats, span: float, rng: Generator
) -> None:
    """Append a node that feeds a uniformly drawn number of outputs, with weights within `span`."""
    j = pool.sizes[p]
    pool.sizes[p] += 1
    _copy(node, pool.genes[p, j])
    _copy(outputs, pool.outputs[p, j])
    free = pool.bias.shape[1]
    links = 1 + _draw(rng, free)
    for k in range(free):
        linked = _draw(rng, free - k) < links
        links -= linked
        pool.genes[p, j, len(node) + k] = span * (2 * rng.random() - 1) if linked else 0.0


@kernel
def populate(
    task: Task, pool: Pool, nodes: Floats, outputs: Floats, candidates: Indices, rng: Generator
) -> None:
    """Build each candidate in the place of the least fit network so far."""
    for candidate in range(len(candidates)):
        p = 0
        for other in range(len(pool.sizes)):
            if pool.fitness[other] < pool.fitness[p]:
                p = other
        pool.sizes[p] = 0
        for place in range(candidates.shape[1]):
            j = candidates[candidate, place]
            if j != NO_NODE:
                _add_node(pool, p, nodes[j], outputs[j], FIRST_WEIGHT, rng)
        for k in range(pool.bias.shape[1]):
            pool.bias[p, k] = FIRST_WEIGHT * (2 * rng.random() - 1)
        pool.fitness[p] = _fitness(task, pool, p)


@kernel
def mutate_structures(
    task: Task,
    pool: Pool,
    chosen: Indices,
    nodes: Floats,
    outputs: Floats,
    fewest: int,
    rng: Generator,
) -> None:
    """Delete, then add, one or two nodes, each with the temperature as its probability."""
    most = pool.genes.shape[1]
    for p in chosen:
        temperature = 1 - pool.fitness[p]
        delete = rng.random() < temperature and pool.sizes[p] > fewest
        add = rng.random() < temperature and (delete or pool.sizes[p] < most)
        if not (delete or add):
            delete = pool.sizes[p] == most or (pool.sizes[p] > fewest and rng.random() < 0.5)
            add = not delete
        for _ in range(min(1 + _draw(rng, 2), pool.sizes[p] - fewest) if delete else 0):
            j = _draw(rng, pool.sizes[p])
            pool.sizes[p] -= 1
            _copy(pool.genes[p, pool.sizes[p]], pool.genes[p, j])
            _copy(pool.outputs[p, pool.sizes[p]], pool.outputs[p, j])
        for _ in range(min(1 + _draw(rng, 2), most - pool.sizes[p]) if add else 0):
            j = _draw(rng, len(nodes))
            _add_node(pool, p, nodes[j], outputs[j], ADDED_WEIGHT, rng)
        pool.fitness[p] = _fitness(task, pool, p)


@kernel
def turn_exponent(exponent: float, radius: float, noise: float) -> float:
    """The exponent after the kernel's tangent at the radius has turned by a noisy angle."""
    run = math.e * radius
    angle = math.atan(exponent / run)
    angle -= TURN * min(angle, math.pi / 2 - angle) * noise
    least, most = EXPONENT_LIMITS
    return run * math.tan(min(max(angle, math.atan(least / run)), math.atan(most / run)))


@subroutine
def _shake(values: Floats, deviation: float, links: bool, rng: Generator) -> None:
    """Add Gaussian noise. Among `links`, a 0 is a missing one and stays, and weights are capped."""
    for i in range(len(values)):
        if not links:
            values[i] += deviation * rng.standard_normal()
        elif values[i] != 0:
            shaken = values[i] + deviation * rng.standard_normal()
            values[i] = min(max(shaken, -LARGEST_WEIGHT), LARGEST_WEIGHT)


@kernel
def mutate_parameters(
    task: Task,
    pool: Pool,
    chosen: Indices,
    steps: tuple[float, float],
    annealing: bool,
    saved: Floats,
    rng: Generator,
) -> int:
    """Shake each node with its weights, then the biases, keeping or undoing each change.

    Returns how many changes were improvements. `saved` is scratch space for one node's genes.
    """
    inputs, radial, saved_outputs = len(task.inputs), task.unit <= RBF, task.scratch[2]
    improvements = 0
    for p in chosen:
        for j in range(pool.sizes[p] + 1):
            temperature, is_node = 1 - pool.fitness[p], j < pool.sizes[p]
            genes = pool.genes[p, j] if is_node else pool.bias[p]
            _copy(genes, saved)
            if is_node:
                _copy(pool.outputs[p, j], saved_outputs)
                _shake(genes[: inputs + 1], steps[0] * temperature, not radial, rng)
                if radial:
                    genes[inputs] = max(genes[inputs], LEAST_RADIUS)
                if task.unit == GRBF:
                    noise = rng.standard_normal()
                    genes[inputs + 1] = turn_exponent(genes[inputs + 1], genes[inputs], noise)
                _node_outputs(task, genes, pool.outputs[p, j])
            _shake(genes[inputs + 2 if is_node else 0 :], steps[1] * temperature, True, rng)
            fitness = _fitness(task, pool, p)
            gain = fitness - pool.fitness[p]
            improvements += gain > 0
            if gain > 0 or (annealing and rng.random() < math.exp(gain / temperature)):
                pool.fitness[p] = fitness
            else:
                _copy(saved[: len(genes)], genes)
                if is_node:
                    _copy(saved_outputs, pool.outputs[p, j])
    return improvements
