"""A pool of worker processes on this machine.

The workers are plain child processes. Forking is unsafe beside Qt's threads, `multiprocessing`
runs the caller's main module again, and its pools cannot tell whose task killed a worker.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import time
from typing import Any

from logo_classifier.batch.parts import Part, Pool
from logo_classifier.errors import Fault, LogoClassifierError, UnreadableFileError, UsageError

PATIENCE = 60.0
"""The seconds that opening a file, or decoding one page, may take."""

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class _WorkerLostError(Exception):
    """The process ended before it had answered."""


class _Worker:
    """A child process, started when first needed and again after it has ended."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = False
        self._work: bytes | None = None
        self.part: Part | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            search_path = {"PYTHONPATH": os.pathsep.join(sys.path)}
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "logo_classifier.batch.serve", str(self._patience)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | search_path | dict.fromkeys(_THREAD_LIMITS, "1"),
                # Ctrl-C is for the parent alone, which then stops its workers.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        return self._process

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process, self._is_ready, self._work = None, False, None
            with contextlib.suppress(OSError), process:
                process.kill()
            process.wait()

    def run(self, part: Part, path: str) -> None:
        # A second try tells a page that kills its decoder from a worker that was killed.
        for _ in range(2):
            if part.abandoned:
                return
            try:
                self._converse(part, path)
                return
            except _WorkerLostError:
                had_started, silence = self._is_ready, time.monotonic() - self._last_heard
                self.stop()
            if had_started and silence >= self._patience:
                fault = f"Decoding was stopped after {self._patience:g} seconds on one page."
                raise UnreadableFileError(part.file, Fault.DAMAGED, fault)
        if not had_started:
            raise LogoClassifierError("A worker process could not be started.")
        raise UnreadableFileError(part.file, Fault.DAMAGED, "The file crashes its decoder.")

    def _converse(self, part: Part, path: str) -> None:
        if not self._is_ready:
            self._exchange()
            self._is_ready = True
        work = b"" if part.work and part.work == self._work else part.work
        numbers = part.numbers[len(part.values) :]
        answer = self._exchange((path, part.file, numbers, part.pixels, work))
        while isinstance(answer, tuple):
            part.page_count, value = answer
            part.values.append(value)
            self._work = part.work or self._work
            answer = self._exchange()
        if answer is not None:
            self._work = None
            raise answer

    def _exchange(self, request: object = None) -> Any:
        process = self.start()
        assert process.stdin
        assert process.stdout
        self._last_heard = time.monotonic()
        try:
            if request:
                process.stdin.write(pickle.dumps(request))
                process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise _WorkerLostError from error


class ProcessPool(Pool):
    """Up to `jobs` processes, by default one for each core. The first starts at once."""

    # A worker needs longer to load a recognizer than the caller needs for this many pages.
    few_pages = 32

    def __init__(self, jobs: int | None = None, patience: float = PATIENCE) -> None:
        self.slots = _cores() if jobs is None else jobs
        if self.slots < 1:
            raise UsageError(f"The number of jobs must be at least 1, not {jobs}.")
        self._workers = [_Worker(patience) for _ in range(self.slots)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._workers[-1].start()

    def run(self, part: Part, copy: str | None = None) -> None:
        """Do a part, reading from `copy` in place of the file it names if that is given."""
        worker = self._idle.get()
        worker.part = part
        try:
            worker.run(part, copy or part.file)
        finally:
            worker.part = None
            self._idle.put(worker)

    def interrupt(self) -> None:
        for worker in self._workers:
            if (part := worker.part) and part.abandoned:
                worker.kill()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
