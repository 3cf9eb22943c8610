"""Compiled loops of the WRBF neuron, y = F(z) with z = bias + sum of w * D(x - c).

D(v) is v for order 0 and |v| ** order otherwise. Orders 0, 1 and 2 have loops of their own,
which the compiler turns into SIMD. Callers check shapes.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from logo_classifier.networks.arrays import Floats, Indices
from logo_classifier.networks.compiling import inlined, kernel, subroutine

# This many patterns of 384 inputs stay in the first-level cache while all neurons pass by.
_TILE = 16
# A smaller gradient changes no float32 parameter, and would breed slow subnormal numbers.
_NEGLIGIBLE = 1e-12


@register_jitable
def activate(z: Any, sigmoid: bool, gamma: float, exponent: float) -> Any:
    """F(z) on a scale of 0 to 1, for an array in Python or a number in a kernel."""
    if sigmoid:
        return 0.5 + 0.5 * np.tanh(z / gamma)
    reach = np.abs(z / gamma)
    return np.exp(-(reach if exponent == 1 else reach**exponent))


@inlined
def _slope(z: float, level: float, sigmoid: bool, gamma: float, exponent: float) -> float:
    """The derivative of `activate`, whose value at z is `level`."""
    if sigmoid:
        return 2 / gamma * level * (1 - level)
    if z == 0:
        return 0.0
    return -exponent * level * (abs(z / gamma) if exponent == 1 else abs(z / gamma) ** exponent) / z


@inlined
def _weighted_sum(x: Floats, c: Floats, w: Floats, order: float) -> np.float32:
    z = np.float32(0)
    if order == 2:
        for i in range(len(x)):
            z += w[i] * (x[i] - c[i]) * (x[i] - c[i])
    elif order == 1:
        for i in range(len(x)):
            z += w[i] * abs(x[i] - c[i])
    elif order == 0:
        for i in range(len(x)):
            z += w[i] * (x[i] - c[i])
    else:
        for i in range(len(x)):
            z += w[i] * abs(x[i] - c[i]) ** np.float32(order)
    return z


@kernel
def sum_pairs(
    x: Floats, c: Floats, w: Floats, order: float, rows: Indices, neurons: Indices, z: Floats
) -> None:
    """Fill z (pairs) with the weighted sum of each pair of a pattern and a neuron."""
    for pair in range(len(z)):
        j = neurons[pair]
        z[pair] = _weighted_sum(x[rows[pair]], c[j], w[j], order)


@kernel
def sum_all(x: Floats, c: Floats, w: Floats, order: float, z: Floats) -> None:
    """Fill z (patterns, neurons) with the weighted sums."""
    for start in range(0, len(x), _TILE):
        stop = min(start + _TILE, len(x))
        for j in range(len(c)):
            p = start
            # Four patterns share each load of a center and a weight.
            while order == 2 and p + 4 <= stop:
                z0 = z1 = z2 = z3 = np.float32(0)
                for i in range(x.shape[1]):
                    v0, v1 = x[p, i] - c[j, i], x[p + 1, i] - c[j, i]
                    v2, v3 = x[p + 2, i] - c[j, i], x[p + 3, i] - c[j, i]
                    z0 += w[j, i] * v0 * v0
                    z1 += w[j, i] * v1 * v1
                    z2 += w[j, i] * v2 * v2
                    z3 += w[j, i] * v3 * v3
                z[p, j], z[p + 1, j], z[p + 2, j], z[p + 3, j] = z0, z1, z2, z3
                p += 4
            for row in range(p, stop):
                z[row, j] = _weighted_sum(x[row], c[j], w[j], order)


@inlined
def _distance_and_slope(v: np.float32, order: float) -> tuple[np.float32, np.float32]:
    """D(v) and D'(v)."""
    if order == 2:
        return v * v, v + v
    if order == 0:
        return v, np.float32(1)
    sign = np.float32(v > 0) - np.float32(v < 0)
    if order == 1 or v == 0:
        return abs(v), sign
    distance = abs(v) ** np.float32(order)
    return distance, np.float32(order) * distance / v


@inlined
def _descend(
    x: Floats, c: Floats, w: Floats, order: float, steps: tuple[Any, ...], below: Floats
) -> None:
    """Equations 6 and 7 for one neuron. Adds the error's gradient by input to `below`."""
    g, weight_step, center_step, least_weight = steps
    for i in range(len(x)):
        distance, slope = _distance_and_slope(x[i] - c[i], order)
        pull = w[i] * slope
        below[i] += g * pull
        c[i] += center_step * pull
        w[i] = max(w[i] - weight_step * distance, least_weight)


@subroutine
def _forward(
    x: Floats, c: Floats, w: Floats, bias: Floats, form: Any, y: Floats, dy: Floats
) -> None:
    """One pattern through one layer: fills the outputs y and their slopes dy = F'(z)."""
    order, sigmoid, gamma, exponent, low, high = form
    for j in range(len(c)):
        z = np.float64(bias[j] + _weighted_sum(x, c[j], w[j], order))
        level = activate(z, sigmoid, gamma, exponent)
        y[j] = low + (high - low) * level
        dy[j] = (high - low) * _slope(z, level, sigmoid, gamma, exponent)


@subroutine
def _backward(
    x: Floats,
    c: Floats,
    w: Floats,
    bias: Floats,
    form: Any,
    rates: tuple[float, float, float],
    dy: Floats,
    errors: Floats,
    below: Floats,
) -> None:
    """Update one layer from the errors of its outputs, and leave its inputs' errors in `below`."""
    order, sigmoid = form[:2]
    # The exponential peaks at z = 0, so a negative weight or bias would fold its response.
    least = np.float32(-np.inf if sigmoid else 0)
    for i in range(len(below)):
        below[i] = 0
    for j in range(len(c)):
        g = errors[j] * dy[j]
        if abs(g) < _NEGLIGIBLE:
            continue
        steps = g, np.float32(rates[0] * g), np.float32(rates[1] * g), least
        # A constant order lets the compiler drop the branches from each copy of the loop.
        if order == 2:
            _descend(x, c[j], w[j], 2.0, steps, below)
        elif order == 1:
            _descend(x, c[j], w[j], 1.0, steps, below)
        elif order == 0:
            _descend(x, c[j], w[j], 0.0, steps, below)
        else:
            _descend(x, c[j], w[j], order, steps, below)
        bias[j] = max(bias[j] - np.float32(rates[2] * g), least)


@kernel
def learn_epoch(
    patterns: Floats,
    targets: Floats,
    visits: Indices,
    layers: tuple[Any, ...],
    signals: tuple[tuple[Floats, ...], ...],
) -> float:
    """Update the layers in place after each visited pattern; return the summed error.

    A layer is (centers, weights, bias, form, rates). `signals` is scratch space: the values,
    slopes and errors of the inputs and then of each layer's outputs.
    """
    total = 0.0
    inputs = signals[0][0]
    outputs, _, errors = signals[-1]
    for p in visits:
        for i in range(len(inputs)):
            inputs[i] = patterns[p, i]
        for k in range(len(layers)):
            c, w, bias, form, _rates = layers[k]
            _forward(signals[k][0], c, w, bias, form, signals[k + 1][0], signals[k + 1][1])
        for j in range(len(outputs)):
            errors[j] = 0 if np.isnan(targets[p, j]) else outputs[j] - targets[p, j]
            total += 0.5 * errors[j] * errors[j]
        for k in range(len(layers) - 1, -1, -1):
            c, w, bias, form, rates = layers[k]
            below, above = signals[k], signals[k + 1]
            _backward(below[0], c, w, bias, form, rates, above[1], above[2], below[2])
    return total
