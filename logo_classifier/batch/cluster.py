"""A pool on a dask.distributed cluster.

Only this machine touches the files. Workers get their bytes, so they need no shared folder and a
task that runs twice does no harm.
"""

import concurrent.futures
import contextlib
import ipaddress
import os
import tempfile
import threading
import warnings
import weakref
from collections.abc import Hashable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from distributed import Client, Future, KilledWorker, Security

from logo_classifier.batch.parts import Part, Pool
from logo_classifier.batch.processes import ProcessPool
from logo_classifier.errors import Fault, LogoClassifierError, UnreadableFileError, UsageError
from logo_classifier.sources.documents import read_bytes

_CONNECT_SECONDS = 15

# Scattering files, as this warning advises, would lose them along with a worker.
warnings.filterwarnings("ignore", message="Sending large graph")

_worker_thread = threading.local()


def needs_tls(address: str) -> bool:
    """Whether a scheduler address asks for TLS. Refuses one that needs it and does not."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme == "tls":
            return True
        host = parts.hostname or ""
        is_plain = parts.scheme == "tcp" and parts.netloc.count("@") == 0
        if is_plain and (host == "localhost" or ipaddress.ip_address(host).is_loopback):
            return False
    raise UsageError(
        f"The scheduler {address} is not on this machine, so it needs a tls:// address. "
        "Over plain TCP anyone on the network can read the documents and run code."
    )


def _security(address: str) -> Security:
    security = Security(require_encryption=needs_tls(address))
    # A client that finds this out for itself hangs the program at exit.
    if security.require_encryption and not security.get_connection_args("client")["ssl_context"]:
        raise UsageError(
            "A tls:// scheduler needs certificates. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "and likewise ...__TLS__CLIENT__CERT and ...__TLS__CLIENT__KEY."
        )
    return security


class ClusterPool(Pool):
    def __init__(self, address: str) -> None:
        with contextlib.ExitStack() as on_failure:
            try:
                self._client = Client(
                    address,
                    security=_security(address),
                    timeout=_CONNECT_SECONDS,
                    set_as_default=False,
                    direct_to_workers=False,
                )
                on_failure.callback(self._client.close)
                self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except UsageError:
                raise
            except (OSError, RuntimeError, TypeError, ValueError) as error:
                raise UsageError(f"The scheduler {address} cannot be used: {error}") from error
            on_failure.pop_all()
        # With two parts to a thread, one travels while the other is worked on.
        self.slots = 2 * max(1, sum(self._client.nthreads().values()))
        self._lock = threading.Lock()
        self._uploads: weakref.WeakValueDictionary[Hashable, Future] = weakref.WeakValueDictionary()
        self._work: Future | None = None
        self._running: dict[Part, Future] = {}

    def run(self, part: Part) -> None:
        with self._lock:
            # Holding the work keeps it on the cluster between parts.
            work = self._work = self._uploads.get(part.work) or self._upload(part.work, part.work)
            key = (part.file, _modified(part.file))
            content = self._uploads.get(key) or self._upload(key, read_bytes(part.file))
        bare = Part(part.file, part.numbers, part.pixels, None)
        self._running[part] = self._client.submit(_run_part, bare, work, content, pure=False)
        try:
            outcome = self._running[part].result()
        except KilledWorker as error:
            message = "Every cluster worker that was given the file was lost."
            raise UnreadableFileError(part.file, Fault.UNREADABLE, message) from error
        except (concurrent.futures.CancelledError, OSError) as error:
            raise LogoClassifierError(f"The cluster stopped working: {error}") from error
        finally:
            del self._running[part]
        if isinstance(outcome, UnreadableFileError):
            raise outcome
        part.page_count, part.values = outcome

    def interrupt(self) -> None:
        for part, future in self._running.copy().items():
            if part.abandoned:
                future.cancel()

    def close(self) -> None:
        self._client.close()

    def _upload(self, key: Hashable, data: bytes | None) -> Future:
        future = self._uploads[key] = self._client.submit(bytes, data, pure=False)
        return future


def _modified(file: str) -> float | None:
    with contextlib.suppress(OSError):
        return Path(file).stat().st_mtime
    return None


def _run_part(
    part: Part, work: bytes, content: bytes
) -> tuple[int, list[Any]] | UnreadableFileError:
    """On a cluster worker. It decodes in a child process, so a bad file cannot bring it down."""
    if not hasattr(_worker_thread, "pool"):
        _worker_thread.pool = ProcessPool(1)
    done = Part(part.file, part.numbers, part.pixels, work)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "document")
        copy.write_bytes(content)
        try:
            _worker_thread.pool.run(done, os.fspath(copy))
        except UnreadableFileError as error:
            return error
    return done.page_count, done.values
