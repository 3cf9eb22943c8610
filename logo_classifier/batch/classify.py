"""Classifies many files."""

import contextlib
from collections.abc import Generator
from typing import TYPE_CHECKING

from logo_classifier.batch.parts import Pool
from logo_classifier.batch.workers import map_pages
from logo_classifier.errors import UnreadableFileError
from logo_classifier.progress import Progress, unwatched
from logo_classifier.results import Result, Status
from logo_classifier.sources.folders import Paths, as_paths

if TYPE_CHECKING:
    from logo_classifier.recognizer import Recognizer


def classify_files(
    recognizer: "Recognizer",
    paths: Paths,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    *,
    pool: Pool | None = None,
) -> Generator[Result, None, None]:
    """A result for each page, in order, and one for each unreadable file. See `map_pages`."""
    files = as_paths(paths)
    outcomes = map_pages(recognizer.classify_page, files, jobs, scheduler, progress, pool=pool)
    with contextlib.closing(outcomes):
        for outcome in outcomes:
            yield from [error_result(outcome)] if isinstance(outcome, Exception) else outcome


def error_result(error: UnreadableFileError) -> Result:
    return Result(file=error.path, status=Status.ERROR, reason=error.reason, message=error.message)
