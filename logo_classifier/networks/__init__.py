"""The networks of both papers, and the rule that turns their outputs into an answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logo_classifier.networks.estimators import GRBFClassifier, WRBFClassifier

__all__ = ["GRBFClassifier", "WRBFClassifier"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes longer than recognizing a stack of pages.
    if name in __all__:
        return getattr(import_module(f"{__name__}.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
