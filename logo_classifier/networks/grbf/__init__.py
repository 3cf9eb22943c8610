"""Generalized radial basis functions (Castaño et al.): a softmax network and its evolution."""

from logo_classifier.networks.grbf.evolution import Evolved, evolve
from logo_classifier.networks.grbf.network import Network, Unit
from logo_classifier.networks.grbf.settings import Settings

__all__ = ["Evolved", "Network", "Settings", "Unit", "evolve"]
