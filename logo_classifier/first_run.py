"""The first run compiles the kernels: where they are kept, and saying what the wait is for."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

NOTICE = "Compiling for this computer. That takes up to half a minute, on first use only."


def provide_cache() -> None:
    """Call before numba loads, which refuses to run unless it can write its cache somewhere.

    It tries the package and then the user's cache folder. A service account may have neither.
    """
    usual = Path(__file__).parent, platformdirs.user_cache_path("numba", appauthor=False)
    if not os.environ.get("NUMBA_CACHE_DIR") and not any(map(_can_write, usual)):
        # The cache is code, so it cannot go into a folder that other users could prepare.
        os.environ["NUMBA_CACHE_DIR"] = private = tempfile.mkdtemp(prefix="logo-classifier-")
        atexit.register(shutil.rmtree, private, ignore_errors=True)


@functools.cache
def announce_compiling() -> None:
    """From now on, log one warning if a kernel is not in the cache."""
    import logging

    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, started: event.Event) -> None:
            module = started.data["dispatcher"].py_func.__module__
            if not self.has_spoken and str(module).startswith(f"{__package__}."):
                self.has_spoken = True
                logging.getLogger(__package__).warning(NOTICE)

        def on_end(self, ended: event.Event) -> None:
            """Nothing to add: the results follow."""

    event.register("numba:compile", Announcer())


def _can_write(folder: Path) -> bool:
    """Whether a folder can be written to, or else made."""
    return os.access(next(filter(os.path.exists, (folder, *folder.parents)), folder), os.W_OK)
