from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from logo_classifier.errors import CancelledError, UsageError
from logo_classifier.networks.grbf import Network, Settings, Unit, evolve
from logo_classifier.networks.grbf.detector import evolve_detector
from logo_classifier.networks.grbf.evolution import run_generations
from logo_classifier.networks.grbf.kernels import turn_exponent
from logo_classifier.networks.grbf.polishing import Objective, Penalties, polish
from logo_classifier.networks.grbf.population import Population
from logo_classifier.networks.grbf.seeding import radius_and_exponent
from tools.papers.plain_evolution import PlainPopulation

SMALL = Settings(nodes=(2, 3, 5), generations=30, population=40)


def three_classes(unit=Unit.GRBF):
    labels = np.arange(75) % 3
    x = np.eye(3, 4)[labels] + np.random.default_rng(0).normal(0, 0.2, (75, 4))
    return np.interp(x, (x.min(), x.max()), unit.input_range), labels


def fitness_of(network, x, labels):
    return 1 / (1 - np.log(network.probabilities(x)[np.arange(len(x)), labels]).mean())


def test_a_new_node_is_a_half_at_the_mean_distance_and_a_twentieth_at_the_edge():
    radius, exponent = radius_and_exponent(2, 0.5)
    distances = np.array([2, 2 + 1.645 * 0.5])
    assert_allclose(np.exp(-((distances / radius) ** exponent)), [0.5, 0.05])


@settings(derandomize=True, deadline=None)
@given(st.floats(0.5, 20), st.floats(1e-3, 100), st.floats(-50, 50))
def test_a_turned_exponent_stays_within_its_limits(exponent, radius, noise):
    assert 0.499 < turn_exponent(exponent, radius, noise) < 20.001


def test_turning_follows_the_papers_formula():
    run, tangent = np.e * 5, np.tan(0.1 * np.arctan(2 / (np.e * 5)))
    expected = run * (2 - run * tangent) / (run + 2 * tangent)
    assert turn_exponent(2.0, 5.0, 1.0) == pytest.approx(expected)


@pytest.mark.parametrize("unit", Unit)
@pytest.mark.parametrize("annealing", [False, True])
def test_every_stored_fitness_is_that_of_its_network(unit, annealing):
    x, labels = three_classes(unit)
    chosen = replace(SMALL, unit=unit, annealing=annealing)
    population = Population(x, labels, chosen, np.random.default_rng(0))
    network, curve = run_generations(population)
    pool = population.pool
    sane = np.flatnonzero(pool.fitness > 0.1)  # the rest may have probabilities that round to 0
    actual = [fitness_of(population.network(place), x, labels) for place in sane]
    assert_allclose(pool.fitness[sane], actual, atol=1e-4)
    assert 2 <= pool.sizes.min() < pool.sizes.max() <= 5
    assert (np.diff(curve) >= 0).all()
    assert curve[-1] > curve[0]
    assert np.mean(network.predict(x) == labels) > (0.65 if annealing else 0.9)


def test_the_kernels_make_the_same_networks_as_plain_numpy():
    pools = []
    for version in Population, PlainPopulation:
        population = version(*three_classes(), SMALL, np.random.default_rng(0))
        population.populate()
        improvements = population.mutate_parameters(np.arange(10), (0.5, 1.0))
        population.mutate_structures(np.arange(10, 40))
        pools.append((improvements, population.pool))
    (fast_count, fast), (plain_count, plain) = pools
    assert fast_count == plain_count > 0
    assert_array_equal(fast.sizes, plain.sizes)
    assert_allclose(fast.fitness, plain.fitness, atol=1e-4)


def test_annealing_alone_keeps_worse_networks():
    def losses(annealing):
        chosen = replace(SMALL, annealing=annealing)
        population = Population(*three_classes(), chosen, np.random.default_rng(0))
        population.populate()
        before = population.pool.fitness.copy()
        population.mutate_parameters(np.arange(40), (0.5, 1.0))
        return (population.pool.fitness < before).sum()

    assert losses(annealing=False) == 0 < losses(annealing=True)


@pytest.mark.parametrize(("first_step", "factor"), [(100.0, 0.9), (1e-3, 1.1)])
def test_the_one_fifth_rule_corrects_the_step(first_step, factor):
    seen = []

    class Watched(Population):
        def mutate_parameters(self, chosen, steps):
            seen.append(steps[0])
            return super().mutate_parameters(chosen, steps)

    chosen = replace(SMALL, generations=6, hidden_step=first_step, output_step=first_step)
    run_generations(Watched(*three_classes(), chosen, np.random.default_rng(0)))
    assert_allclose(seen, [first_step] * 5 + [first_step * factor])


def test_the_stop_rules():
    x, labels = three_classes()
    assert len(evolve(x, labels, SMALL).curve) == 31
    assert len(evolve(x, labels, replace(SMALL, least_variance=1)).curve) == 2
    hopeless = replace(SMALL, generations=5000, patience=3)
    assert len(evolve(np.zeros_like(x), labels, hopeless).curve) < 500


def test_progress_is_reported_and_can_cancel():
    calls = []

    def progress(done, total):
        calls.append((done, total))
        if done == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        evolve(*three_classes(), SMALL, progress=progress)
    assert calls == [(1, 30), (2, 30)]


def test_rbf_units_keep_the_exponent_two():
    x, labels = three_classes()
    network, _ = evolve(x, labels, replace(SMALL, unit=Unit.RBF))
    assert (polish(network, x, labels).exponents == 2).all()


def test_polishing_follows_the_true_gradient_and_improves_the_fit():
    x, labels = three_classes()
    network, curve = evolve(x, labels, replace(SMALL, generations=2))
    objective = Objective(network, x, labels, Penalties())
    point = objective.start + np.random.default_rng(0).normal(0, 0.1, len(objective.start))
    slopes = approx_fprime(point, lambda vector: objective(vector)[0])
    assert_allclose(objective(point)[1], slopes, atol=1e-5)
    assert fitness_of(polish(network, x, labels), x, labels) > max(curve[-1], 0.95)


def test_an_average_has_the_mean_logits():
    x, labels = three_classes()
    networks = [evolve(x, labels, SMALL, seed=seed).network for seed in range(2)]
    odds = np.sqrt(networks[0].probabilities(x) * networks[1].probabilities(x))
    expected = odds / odds.sum(axis=1, keepdims=True)
    assert_allclose(Network.average(networks).probabilities(x), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_detector_accepts_its_class_and_nothing_unseen(seed):
    rng = np.random.default_rng(seed)
    marks = rng.normal(size=(2, 384))
    own = marks[np.arange(150) % 2] + rng.normal(0, 0.4, (150, 384))
    others = rng.normal(size=(300, 384)) + 0.5 * marks[0]
    network, _ = evolve_detector(own[:100], others[:200], seed=seed)
    assert network.probabilities(own[100:])[:, 0].min() > 0.5
    strangers = np.vstack([others[200:], -own, 100 * own, np.zeros((1, 384))])
    assert network.probabilities(strangers)[:, 0].max() < 0.2


@pytest.mark.parametrize(
    "call",
    [
        lambda: Settings(nodes=(3, 2, 4)),
        lambda: Settings(population=1),
        lambda: evolve([[0], [np.inf]], [0, 1], SMALL),
        lambda: evolve([[0], [1]], [0, 0], SMALL),
        lambda: evolve([[0], [1]], [0, 1, 1], SMALL),
        lambda: evolve([[0], [1]], [-1, 1], SMALL),
    ],
)
def test_bad_arguments_never_reach_a_kernel(call):
    with pytest.raises(UsageError):
        call()
