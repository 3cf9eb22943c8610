import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from logo_classifier.errors import UsageError
from logo_classifier.networks import GRBFClassifier, WRBFClassifier

X, Y = load_wine(return_X_y=True)
NAMES = np.array(["barolo", "grignolino", "barbera"])[Y]
BOTH = [WRBFClassifier, GRBFClassifier]


@parametrize_with_checks([WRBFClassifier(), GRBFClassifier(members=2, generations=5, polishing=15)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("make", BOTH)
def test_the_defaults_suit_a_table_of_mixed_units(make):
    assert cross_val_score(make(random_state=0), X, NAMES, cv=3).mean() > 0.92


@pytest.mark.parametrize("make", BOTH)
def test_doubtful_rows_are_rejected(make):
    x = np.repeat([[0.0], [1.0], [0.5], [0.5]], 20, axis=0)
    classifier = make(random_state=0).fit(x, np.repeat(["a", "b", "a", "b"], 20))
    assert classifier.predict_or_reject([[0], [0.5], [1]]).tolist() == ["a", None, "b"]


@pytest.mark.parametrize("make", BOTH)
def test_extreme_numbers_give_finite_outputs(make):
    x = np.column_stack([1e15 + np.arange(20), np.zeros(20)])
    labels = np.arange(20) >= 10
    classifier = make(random_state=0).fit(x, labels)
    assert classifier.score(x, labels) >= 0.95
    assert np.isfinite(classifier.outputs([[1e300, -1e300]])).all()


@pytest.mark.parametrize("known", [Y < 2, Y >= 0], ids=["added", "retrained"])
def test_one_class_is_fitted_without_touching_the_others(known):
    classifier = WRBFClassifier(random_state=0).fit(X[known], NAMES[known])
    before = classifier.outputs(X)[:, -2:]
    classifier.fit_class(X, NAMES, "barbera")
    assert classifier.classes_.tolist() == ["barbera", "barolo", "grignolino"]
    assert_array_equal(classifier.outputs(X)[:, 1:], before)
    assert classifier.score(X, NAMES) > 0.9
    with pytest.raises(UsageError, match="needs rows"):
        classifier.fit_class(X, NAMES, "chianti")


def test_the_engines_load_no_scikit_learn():
    program = (
        "import sys, logo_classifier.networks.grbf.detector, logo_classifier.networks.wrbf;"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
