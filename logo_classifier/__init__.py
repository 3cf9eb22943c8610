"""Tells who a paper document is from, by its logo."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from logo_classifier import first_run
from logo_classifier.errors import LogoClassifierError, ModelError, UnreadableFileError, UsageError
from logo_classifier.results import Box, Candidate, Reason, Result, Status

if TYPE_CHECKING:
    from logo_classifier.model.lessons import Lesson
    from logo_classifier.model.store import ModelFile
    from logo_classifier.recognizer import Recognizer

__all__ = [
    "Box",
    "Candidate",
    "Lesson",
    "LogoClassifierError",
    "ModelError",
    "ModelFile",
    "Reason",
    "Recognizer",
    "Result",
    "Status",
    "UnreadableFileError",
    "UsageError",
]

first_run.provide_cache()

# These bring in numba, OpenCV and h5py, which `--help` must not wait for.
_ON_FIRST_USE = {"Lesson": "model.lessons", "ModelFile": "model.store", "Recognizer": "recognizer"}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)
