"""Both papers' networks as scikit-learn classifiers, for any table of numbers."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from logo_classifier.errors import UsageError
from logo_classifier.networks import grbf, wrbf
from logo_classifier.networks.arrays import Floats, Indices, as_floats
from logo_classifier.networks.decision import REJECTED, Thresholds, accept_rows
from logo_classifier.networks.grbf.polishing import polish

Seed = int | np.random.RandomState | None

# Scaled inputs beyond this are equally far from everything, and could overflow float32.
_FARTHEST = 1e6
_DEFAULT_NODES = 24
_DEFAULT_NODES_PER_CLASS = 3


class _RejectingClassifier(ClassifierMixin, BaseEstimator, ABC):
    """What both classifiers share: checking and scaling the table, and the accept rule."""

    random_state: Seed

    @abstractmethod
    def outputs(self, X: ArrayLike) -> NDArray[np.floating]:
        """Each class's output from 0 to 1, in the order of `classes_`: (rows, classes)."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest output, however low that is."""
        best = self.outputs(X).argmax(axis=1)
        return self.classes_[best]

    def predict_or_reject(
        self, X: ArrayLike, upper: float = Thresholds.upper, lower: float = Thresholds.lower
    ) -> np.ma.MaskedArray:
        """The classes, masked unless one output exceeds `upper` and the rest are under `lower`."""
        accepted = accept_rows(self.outputs(X), Thresholds(upper, lower))
        return np.ma.masked_array(self.classes_[accepted], mask=accepted == REJECTED)

    def _learn_table(
        self, X: ArrayLike, y: ArrayLike, input_range: tuple[float, float]
    ) -> tuple[Floats, Indices]:
        table, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise UsageError("Training needs at least two classes; got one class.")
        self.classes_ = classes
        self.scaler_ = MinMaxScaler(input_range).set_output(transform="default").fit(table)
        return self._scaled(table), labels

    def _patterns(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "network_")
        return self._scaled(validate_data(self, X, dtype=np.float64, reset=False))

    def _scaled(self, table: NDArray[np.float64]) -> Floats:
        return as_floats(self.scaler_.transform(table).clip(-_FARTHEST, _FARTHEST))

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))


class WRBFClassifier(_RejectingClassifier):
    """Reyneri and Sgarbi's weighted radial basis function network.

    `kind` is "wrbf2", "wrbf1", "rbf" or "mlp", and `hidden` counts each hidden layer's neurons
    per class; see `wrbf.Design`. After `fit`, `loss_curve_` holds each epoch's error.
    """

    def __init__(
        self,
        kind: str = "wrbf2",
        hidden: tuple[int, ...] = wrbf.Design.hidden,
        *,
        rho: float = wrbf.Design.rho,
        epochs: int = wrbf.Design.epochs,
        step: float = wrbf.Design.step,
        goal: float = wrbf.Design.goal,
        random_state: Seed = None,
    ) -> None:
        self.kind = kind
        self.hidden = hidden
        self.rho = rho
        self.epochs = epochs
        self.step = step
        self.goal = goal
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        design = self._design()
        patterns, labels = self._learn_table(X, y, (-1, 1))
        self.network_, self.loss_curve_ = wrbf.fit(patterns, labels, design, seed=self._seed())
        return self

    def fit_class(self, X: ArrayLike, y: ArrayLike, label: Any) -> Self:
        """Retrain or add the class `label`, against the other rows. No other class changes."""
        patterns = self._patterns(X)
        classes = np.union1d(self.classes_, [label])
        own = np.asarray(y) == label
        if not own.any() or not np.isin(self.classes_, classes).all():
            raise UsageError(f"The class {label!r} needs rows, and a label like the others'.")
        place = int(np.searchsorted(classes, label))
        chain, self.loss_curve_ = wrbf.fit_class(patterns, own, self._design(), seed=self._seed())
        chains = self.network_.chains
        kept_from = place + (len(classes) == len(chains))
        self.network_ = wrbf.Network((*chains[:place], chain, *chains[kept_from:]))
        self.classes_ = classes
        return self

    def outputs(self, X: ArrayLike) -> Floats:
        patterns = self._patterns(X)
        return self.network_.outputs(patterns)

    def _design(self) -> wrbf.Design:
        kind = wrbf.Kind(self.kind)
        return wrbf.Design(kind, tuple(self.hidden), self.rho, self.epochs, self.step, self.goal)


class GRBFClassifier(_RejectingClassifier):
    """Castaño et al.'s evolved network of generalized radial basis functions.

    By default, `members` small populations evolve briefly, and their winners are polished by
    gradient descent and averaged. The published algorithm is `members=1, polishing=0,
    population=1000`, with the `nodes` (fewest, most at first, most) and `generations` of its
    Table 1. `unit` is "grbf", "rbf", "product" or "sigmoid"; the last two are never polished.
    After `fit`, `fitness_curves_` holds each member's best fitness by generation.
    """

    def __init__(
        self,
        unit: str = "grbf",
        nodes: tuple[int, int, int] | None = None,
        *,
        generations: int = 30,
        population: int = 50,
        members: int = 8,
        polishing: int = 60,
        annealing: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.unit = unit
        self.nodes = nodes
        self.generations = generations
        self.population = population
        self.members = members
        self.polishing = polishing
        self.annealing = annealing
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.members < 1 or self.polishing < 0:
            raise UsageError("GRBFClassifier needs members >= 1 and polishing >= 0.")
        unit = grbf.Unit(self.unit)
        patterns, labels = self._learn_table(X, y, unit.input_range)
        most = max(_DEFAULT_NODES, _DEFAULT_NODES_PER_CLASS * len(self.classes_))
        nodes = self.nodes or (most - _DEFAULT_NODES // 4, most, most)
        settings = grbf.Settings(
            nodes, self.generations, self.population, unit, annealing=self.annealing
        )
        rng = np.random.default_rng(self._seed())
        runs = [grbf.evolve(patterns, labels, settings, seed=rng) for _ in range(self.members)]
        networks = [run.network for run in runs]
        if self.polishing and unit.radial:
            networks = [polish(network, patterns, labels, self.polishing) for network in networks]
        self.network_ = grbf.Network.average(networks)
        self.fitness_curves_ = [run.curve for run in runs]
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each class's probability, in the order of `classes_`: (rows, classes)."""
        patterns = self._patterns(X)
        return self.network_.probabilities(patterns)

    outputs = predict_proba
