"""Weighted radial basis functions (Reyneri and Sgarbi): neurons, their start and their learning."""

from logo_classifier.networks.wrbf.initialization import (
    Spread,
    calibrate,
    farthest_point_subsets,
    initialize,
)
from logo_classifier.networks.wrbf.layer import Activation, Layer
from logo_classifier.networks.wrbf.learning import Rates, train, train_group
from logo_classifier.networks.wrbf.network import Design, Kind, Network, Trained, fit, fit_class

__all__ = [
    "Activation",
    "Design",
    "Kind",
    "Layer",
    "Network",
    "Rates",
    "Spread",
    "Trained",
    "calibrate",
    "farthest_point_subsets",
    "fit",
    "fit_class",
    "initialize",
    "train",
    "train_group",
]
