from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from logo_classifier.errors import UsageError
from logo_classifier.networks import wrbf
from logo_classifier.networks.decision import REJECTED, Thresholds, accept_rows
from logo_classifier.networks.wrbf import Activation, Design, Kind, Layer, Rates, Spread

ORDERS = [0, 0.5, 1, 2, 3]
PARTS = ["weights", "centers", "bias"]


def random_layer(rng, neurons, inputs, **form):
    shape = (neurons, inputs)
    weights = rng.uniform(0.2, 1, shape) / inputs
    return Layer(rng.random(shape), weights, rng.uniform(0.1, 0.3, neurons), **form)


def plain_sums(layer, x):
    v = np.asarray(x, float)[:, np.newaxis] - layer.centers
    return layer.bias + (layer.weights * (abs(v) ** layer.order if layer.order else v)).sum(axis=2)


def plain_outputs(layer, x):
    z = plain_sums(layer, x) / layer.gamma
    sigmoid = layer.activation == "sigmoid"
    level = 1 / (1 + np.exp(-2 * z)) if sigmoid else np.exp(-(abs(z) ** layer.exponent))
    return layer.low + (layer.high - layer.low) * level


def blobs(rows, seed, classes=4, inputs=48):
    labels = np.arange(rows) % classes
    means = np.random.default_rng(0).uniform(0, 255, (classes, inputs))
    return means[labels] + np.random.default_rng(seed).normal(0, 25, (rows, inputs)), labels


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(ORDERS), st.integers(0, 40), st.integers(1, 5), st.integers(1, 400))
def test_sums_match_the_formula(order, rows, neurons, inputs):
    rng = np.random.default_rng(0)
    layer, x = random_layer(rng, neurons, inputs, order=order), rng.random((rows, inputs))
    expected = plain_sums(layer, x)
    pairs = np.nonzero(rng.random((rows, neurons)) < 0.5)
    assert_allclose(layer.sums(x), expected, atol=1e-5)
    assert_allclose(layer.pair_sums(x, *pairs), expected[pairs], atol=1e-5)


@pytest.mark.parametrize("activation", Activation)
def test_outputs_match_the_formula_and_pass_nan_on(activation):
    rng = np.random.default_rng(0)
    layer = random_layer(rng, 3, 70, activation=activation, gamma=0.7, exponent=1.5, low=-1)
    x = rng.random((5, 70))
    x[2, 3] = np.nan
    assert_allclose(layer.outputs(x), plain_outputs(layer, x), atol=1e-5, equal_nan=True)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("activation", "exponent"), [("sigmoid", 1), ("exponential", 1), ("exponential", 2)]
)
def test_one_update_follows_the_finite_difference_gradient(order, activation, exponent):
    rng = np.random.default_rng(1)
    form = {"order": order, "activation": activation, "exponent": exponent, "gamma": 0.8}
    layers = [random_layer(rng, 3, 4, low=-0.5, **form), random_layer(rng, 2, 3, **form)]
    x, target, rate = rng.random((1, 4)), np.array([[0.1, 0.9]]), 0.02

    def error(depth, part, index, change):
        values = getattr(layers[depth], part).copy()
        values[index] += change
        chain = list(layers)
        chain[depth] = replace(chain[depth], **{part: values})
        return np.square(plain_outputs(chain[1], plain_outputs(chain[0], x)) - target).sum() / 2

    trained, curve = wrbf.train(layers, x, target, [Rates(rate, rate, rate)] * 2, epochs=1, rng=rng)
    assert curve == pytest.approx([error(0, "bias", 0, 0)], rel=1e-4)
    for depth, (old, new) in enumerate(zip(layers, trained, strict=True)):
        for part in PARTS:
            moved = (getattr(old, part) - getattr(new, part)) / rate
            for index in np.ndindex(moved.shape):
                slope = (error(depth, part, index, 1e-4) - error(depth, part, index, -1e-4)) / 2e-4
                assert moved[index] == pytest.approx(slope, rel=0.01, abs=5e-6)


def test_the_farthest_patterns_seed_the_subsets():
    points = [[0], [1], [10], [9], [5], [5]]
    assert_array_equal(wrbf.farthest_point_subsets(points, 3), [0, 0, 1, 1, 2, 2])
    assert wrbf.farthest_point_subsets(points, 9).max() == 4


@pytest.mark.parametrize("order", [1, 2])
def test_initial_weights_follow_equation_9(order):
    x, labels = blobs(80, 1)
    x[:, 0] = 7
    own = x[labels == 0]
    layer = wrbf.initialize(own, 1, Spread.of(x), order=order, rho=1.5, gain=3)
    whole, within = x.std(axis=0)[1:], own.std(axis=0)[1:]
    expected = 3 * whole / x.std() ** (order + 1) * np.exp(-1.5 * within / whole)
    assert_allclose(layer.weights[0], [0, *expected], rtol=1e-4)
    assert_allclose(layer.centers[0], own.mean(axis=0), rtol=1e-5)


def test_calibration_covers_95_percent_of_the_class():
    x, labels = blobs(800, 1)
    layer = wrbf.initialize(x[labels == 0], 3, Spread.of(x))
    assert np.mean(layer.outputs(x[labels == 0]).max(axis=1) >= 0.5) == pytest.approx(0.95)


def test_a_single_example_still_gets_a_finite_width():
    layer = wrbf.initialize(np.zeros((1, 8)), 3, Spread.uniform(8))
    assert_allclose(layer.outputs([[0] * 8, [0.1] * 8, [1] * 8]), [[1], [0.5], [0]], atol=1e-5)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_shared_weights_fold_into_the_inputs(order):
    x, _ = blobs(40, 1)
    layer = wrbf.initialize(x, 4, Spread.of(x), order=order, rho=0)
    factors, unweighted = layer.fold_weights()
    assert (unweighted.weights == 1).all()
    assert_allclose(unweighted.outputs(x * factors), layer.outputs(x), atol=1e-4)
    with pytest.raises(UsageError, match="shared"):
        wrbf.initialize(x, 4, Spread.of(x), order=order).fold_weights()


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_a_group_learns_to_refuse_lookalikes_at_any_input_scale(scale):
    rng = np.random.default_rng(0)
    own, others = rng.normal(0, scale, (20, 32)), rng.normal(0, scale, (50, 32))
    others[:, :4] += 3 * scale
    start = wrbf.initialize(own, 2, Spread.uniform(32, scale))
    before = start.weights.copy()
    layer, curve = wrbf.train_group(start, own, others, epochs=20)
    assert curve[-1] < curve[0] / 2
    assert layer.outputs(others).max() < layer.outputs(own).max(axis=1).min()
    assert layer.weights.min() >= 0
    assert_array_equal(start.weights, before)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("hidden", [(), (4,), (12, 6)])
def test_every_design_learns_to_accept_the_right_class(kind, hidden):
    network, curve = wrbf.fit(*blobs(72, 1), Design(kind, hidden))
    x, labels = blobs(100, 2)
    assert len(curve) == Design.epochs
    assert curve[-1] < curve[0]
    assert_array_equal(network.outputs(x).argmax(axis=1), labels)
    accepted = accept_rows(network.outputs(x), Thresholds())
    assert ((accepted == labels) | (accepted == REJECTED)).all()


def test_an_untrained_network_already_classifies():
    network, curve = wrbf.fit(*blobs(72, 1), Design(hidden=(), epochs=0))
    x, labels = blobs(100, 2)
    assert len(curve) == 0
    assert np.mean(accept_rows(network.outputs(x), Thresholds()) == labels) > 0.8


@pytest.mark.parametrize("kind", [Kind.RBF, Kind.WRBF1, Kind.WRBF2])
def test_no_class_falls_silent_when_classes_overlap(kind):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = rng.random((700, 60)) < 0.25
        labels = x[:, :4].sum(axis=1) + rng.normal(0, 1, 700) > 1.6
        network, _ = wrbf.fit(x, labels, Design(kind), seed=seed)
        assert network.outputs(x).std(axis=0).min() > 0.05


def test_training_stops_at_the_goal():
    _, curve = wrbf.fit(*blobs(72, 1), Design(epochs=1000, goal=1e-3))
    assert len(curve) < 1000
    assert curve[-1] < 1e-3


def test_an_rbf_network_keeps_equal_weights():
    network, _ = wrbf.fit(*blobs(72, 1), Design(Kind.RBF))
    assert all(np.ptp(chain[0].weights) == 0 for chain in network.chains)


def test_stacked_layers_keep_their_outputs():
    rng = np.random.default_rng(0)
    layers, x = [random_layer(rng, n, 9) for n in (2, 3)], rng.random((3, 9))
    assert_allclose(Layer.stack(layers).sums(x), np.hstack([one.sums(x) for one in layers]))


@pytest.mark.parametrize(
    "call",
    [
        lambda layer: layer.sums(np.zeros((2, 5))),
        lambda layer: layer.pair_sums(np.zeros((2, 4)), [2], [0]),
        lambda layer: layer.pair_sums(np.zeros((2, 4)), [0], [-1]),
        lambda layer: layer.pair_sums(np.zeros((2, 4)), [0, 1], [0]),
        lambda layer: replace(layer, bias=np.zeros(9)),
        lambda layer: replace(layer, gamma=0),
        lambda layer: Layer.stack([layer, replace(layer, order=1)]),
        lambda layer: wrbf.train_group(layer, np.full((2, 4), np.nan), np.zeros((2, 4))),
        lambda layer: wrbf.fit(np.zeros((2, 4)), [0, 2], Design()),
    ],
)
def test_bad_arguments_never_reach_a_kernel(call):
    with pytest.raises(UsageError):
        call(random_layer(np.random.default_rng(0), 3, 4))
