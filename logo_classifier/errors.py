"""Errors that users can act on. Each message names the cause and, where there is one, the fix."""

from enum import StrEnum
from pathlib import Path


class Fault(StrEnum):
    """Why a file could not be read: the `reason` of an `error` row."""

    DAMAGED = "damaged"
    EMPTY = "empty"
    LOCKED = "locked"
    TOO_LARGE = "too-large"
    UNREADABLE = "unreadable"
    UNSUPPORTED = "unsupported"


class LogoClassifierError(Exception):
    """Base of every error that is meant to be shown to the user."""

    exit_status = 2


class UsageError(LogoClassifierError, ValueError):
    """The call is wrong: a missing path, an unknown sender, an impossible setting."""


class ModelError(LogoClassifierError):
    """A model file cannot be read or written."""


class UnreadableFileError(LogoClassifierError):
    """A document cannot be read."""

    exit_status = 1

    def __init__(self, path: str | Path, reason: Fault, message: str) -> None:
        # Passing all three on lets the error be pickled back from a worker process.
        super().__init__(path, reason, message)
        self.path, self.reason, self.message = str(path), reason, message

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class CancelledError(LogoClassifierError):
    """Raised by a progress callback to stop the work that called it."""

    exit_status = 130


def describe(error: OSError) -> str:
    """The system's refusal as the end of a sentence, with the path that it is about."""
    place = f" ({error.filename2 or error.filename})" if error.filename else ""
    return f"{error.strerror or error}{place}."
