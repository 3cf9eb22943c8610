"""A two-class network for one class against "none of these", as the recognizer uses it."""

import numpy as np
from numpy.typing import ArrayLike

from logo_classifier.networks.arrays import as_examples
from logo_classifier.networks.grbf.evolution import Evolved, evolve
from logo_classifier.networks.grbf.polishing import Objective, Penalties
from logo_classifier.networks.grbf.settings import Settings
from logo_classifier.progress import Progress, unwatched

# In hundreds of dimensions, only a small step of a center is ever an improvement.
DETECTOR = Settings(nodes=(2, 4, 6), generations=40, population=50, hidden_step=0.1)
_PENALTIES = Penalties(weights=0.03, centers=30.0, relevance=10.0)
_POLISHING_STEPS = 30
# The logit far from every node: a probability under 1%.
_GREATEST_BIAS = -5.0


def evolve_detector(
    own: ArrayLike,
    others: ArrayLike,
    settings: Settings = DETECTOR,
    *,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Evolved:
    """Evolve and polish a radial network whose class 0 is `own`, and whose class 1 is all else.

    A softmax is free to recognize `others` and give the rest of the space to `own`. Here nodes
    start on `own` and can only speak for it, so a pattern unlike all that was seen gets class 1.
    """
    own = as_examples(own)
    patterns = np.concatenate([own, as_examples(others, own.shape[1])])
    labels = np.arange(len(patterns)) >= len(own)
    network, curve = evolve(patterns, labels, settings, seed=seed, around=own, progress=progress)
    objective = Objective(network, patterns, labels, _PENALTIES)
    least, most = objective.limits()
    *_, least_weights, least_bias = objective.unpack(least)
    *_, most_weights, most_bias = objective.unpack(most)
    least_weights[:, 0] = most_weights[:, 1] = least_bias[1] = 0
    most_bias[0] = _GREATEST_BIAS
    return Evolved(objective.minimize(_POLISHING_STEPS, (least, most)), curve)
