"""Weighted radial basis functions (Reyneri and Sgarbi): neurons, their start and their learning."""

from logo_classifier.networks.wrbf.initialization import (
    Spread,
    calibrate,
    farthest_point_subsets,
    initialize,
)
from logo_classifier.networks.wrbf.layer import Activation, Layer
from logo_classifier.networks.wrbf.learning import Rates, train, train_group

__all__ = [
    "Activation",
    "Layer",
    "Rates",
    "Spread",
    "calibrate",
    "farthest_point_subsets",
    "initialize",
    "train",
    "train_group",
]
