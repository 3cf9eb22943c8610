"""Single steps on disk that survive a crash and never overwrite."""

import contextlib
import errno
import functools
import hashlib
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self


@dataclass(frozen=True)
class Snapshot:
    """A file at one moment. Take it before reading the file, to learn later if it has changed."""

    path: Path
    size: int
    modified_ns: int

    @classmethod
    def take(cls, path: str | Path) -> Self:
        given = Path(path)
        status = given.stat()
        # A link to a file stays a link: moving it must not take away what it points to.
        return cls(given.parent.resolve() / given.name, status.st_size, status.st_mtime_ns)

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.path)

    def is_current(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return self == self.take(self.path)
        return False

    def is_settled(self, seconds: float) -> bool:
        """Whether it was last written a while ago. A date far ahead is only a wrong clock."""
        return abs(time.time() - self.modified_ns / 1e9) >= seconds


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def holds(path: Path, digest: str) -> bool:
    return path.is_file() and digest_of(path) == digest


def write_synced(content: IO[bytes], target: Path, modified_ns: int) -> str:
    """Write a new file through to the disk. Returns the digest of what is read back from it."""
    with target.open("xb") as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())
    # Some shares let only a file's owner set its date.
    with contextlib.suppress(PermissionError):
        os.utime(target, ns=(modified_ns, modified_ns))
    return digest_of(target)


def copy_synced(source: Path, target: Path, modified_ns: int) -> str:
    with source.open("rb") as content:
        digest = write_synced(content, target, modified_ns)
    copy_permissions(source, target)
    return digest


def copy_permissions(source: Path, target: Path) -> None:
    """Keep a private scan private. On Windows this would only make the copy undeletable."""
    if os.name == "posix":
        with contextlib.suppress(OSError):
            shutil.copymode(source, target)


def publish(staged: Path, target: Path) -> None:
    """Give a finished file its name, or raise `FileExistsError`. The staged name may remain."""
    make_folder(target.parent)
    try:
        # Unlike a POSIX rename, a link refuses to replace a file.
        os.link(staged, target)
    except OSError:
        # FAT and many shares have no links.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target)) from None
        staged.rename(target)
    sync_folder(target.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Make a folder's list of names durable, where the system offers that."""
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)
