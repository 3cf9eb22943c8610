"""Spreads work on pages over a pool, and gathers the values file by file, in order."""

import contextlib
import functools
import itertools
import math
import os
import pickle
import queue
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from logo_classifier.batch.parts import Part, Pool, T, apply
from logo_classifier.batch.processes import ProcessPool
from logo_classifier.errors import Fault, UnreadableFileError, UsageError
from logo_classifier.progress import Progress, unwatched
from logo_classifier.sources.page import MAX_PAGES, READING_PIXELS, Page

_FILES_AHEAD = 16  # For each slot: enough to ride out a slow file, few enough for flat memory
_SHORTEST_PART = 4
_TICK_SECONDS = 0.1


def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    """`jobs` processes, one for each core by default, or the cluster at `scheduler`.

    A pool opened before the model is loaded starts up meanwhile. Use it in a `with` block.
    """
    if scheduler is None:
        return ProcessPool(jobs)
    try:
        from logo_classifier.batch.cluster import ClusterPool
    except ModuleNotFoundError as error:
        raise UsageError(
            "A scheduler needs the cluster extra: pip install 'logo-classifier[cluster]'"
        ) from error
    return ClusterPool(scheduler)


def map_pages(
    work: Callable[[Page], T],
    paths: Sequence[str | Path],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    *,
    pool: Pool | None = None,
    pixels: int = READING_PIXELS,
    most_pages: int = MAX_PAGES,
) -> Generator[list[T] | UnreadableFileError, None, None]:
    """For each file in turn, `work(page)` for all its pages, or the reason it cannot be read.

    `work` and its values must be picklable, from a module other than `__main__`. Decoding always
    happens in another process, so a crash or a hang costs one file. A file is closed by the time
    it is yielded. `pool` is used in place of `jobs` and `scheduler`, and left open. Only
    the first `most_pages` of a file are read.

    `progress` is called in the caller's thread, at least ten times a second while waiting, with
    pages done and pages in all. An unopened file counts as one page, so the total can grow. An
    exception from it, Ctrl-C or closing the generator stops the workers at once.
    """
    with contextlib.nullcontext(pool) if pool else open_pool(jobs, scheduler) as ready:
        batch = _Batch(work, ready, pixels, most_pages, len(paths))
        with contextlib.closing(batch):
            yield from batch.outcomes(paths, progress)


@dataclass(slots=True)
class _File:
    path: str
    parts: list[Part] = field(default_factory=list)
    unfinished: int = 0
    page_count: int = 1
    error: UnreadableFileError | None = None


class _Batch(Generic[T]):
    """One call's state. A file's first page is read alone, which tells how to divide the rest."""

    def __init__(
        self, work: Callable[[Page], T], pool: Pool, pixels: int, most_pages: int, files: int
    ) -> None:
        self._work, self._pool, self._pixels, self._most_pages = work, pool, pixels, most_pages
        self._done, self._total = 0, files
        self._threads = ThreadPoolExecutor(pool.slots, "pages")
        self._running: dict[Future[None], tuple[_File, Part]] = {}
        self._finished: queue.SimpleQueue[Future[None]] = queue.SimpleQueue()

    def outcomes(
        self, paths: Sequence[str | Path], progress: Progress
    ) -> Generator[list[T] | UnreadableFileError, None, None]:
        waiting = (_File(os.fspath(path)) for path in paths)
        window: deque[_File] = deque()
        while True:
            for file in itertools.islice(waiting, _FILES_AHEAD * self._pool.slots - len(window)):
                window.append(file)
                self._submit(file, range(1, 2))
            if not window:
                return
            while window[0].unfinished:
                with contextlib.suppress(queue.Empty):
                    self._collect(self._finished.get(timeout=_TICK_SECONDS))
                under_way = sum(len(part.values) for _, part in self._running.values())
                progress(self._done + under_way, self._total)
            yield self._outcome(window.popleft())

    def close(self) -> None:
        for _, part in self._running.values():
            part.abandoned = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        # Repeated, because a part may just be passing from a thread to its worker.
        while running := [future for future in self._running if not future.done()]:
            self._pool.interrupt()
            wait(running, _TICK_SECONDS)
        self._threads.shutdown()

    @functools.cached_property
    def _pickled_work(self) -> bytes:
        return pickle.dumps(self._work, pickle.HIGHEST_PROTOCOL)

    def _submit(self, file: _File, numbers: range) -> None:
        work = None if self._total <= self._pool.few_pages else self._pickled_work
        part = Part(file.path, numbers, self._pixels, work)
        file.parts.append(part)
        file.unfinished += 1
        future = self._threads.submit(self._pool.run, part)
        self._running[future] = file, part
        future.add_done_callback(self._finished.put)

    def _collect(self, future: Future[None]) -> None:
        file, part = self._running.pop(future)
        file.unfinished -= 1
        self._done += len(part.numbers)
        try:
            future.result()
        except UnreadableFileError as error:
            file.error = _earlier(file, part, error)
            return
        if part is file.parts[0]:
            self._divide(file, part.page_count)
        elif part.page_count != file.page_count and not part.abandoned:
            changed = "The file changed while it was being read."
            file.error = _earlier(
                file, part, UnreadableFileError(file.path, Fault.UNREADABLE, changed)
            )

    def _divide(self, file: _File, page_count: int) -> None:
        file.page_count = page_count
        rest = range(2, min(page_count, self._most_pages) + 1)
        self._total += len(rest)
        # Each part opens the file anew, so their number must not grow with its length.
        length = max(_SHORTEST_PART, math.ceil(len(rest) / (2 * self._pool.slots)))
        for start in range(0, len(rest), length):
            self._submit(file, rest[start : start + length])

    def _outcome(self, file: _File) -> list[T] | UnreadableFileError:
        try:
            return file.error or [
                value if part.work else apply(self._work, value)
                for part in file.parts
                for value in part.values
            ]
        except UnreadableFileError as error:
            return error


def _earlier(file: _File, part: Part, error: UnreadableFileError) -> UnreadableFileError | None:
    """The error on the earliest page, whichever came in first. Later parts are given up."""
    if part.abandoned:
        return file.error
    for later in file.parts[file.parts.index(part) + 1 :]:
        later.abandoned = True
    return error
