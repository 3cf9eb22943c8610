"""The unit of work, a run of pages in one file, and what a pool that does such work offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from logo_classifier.errors import Fault, UnreadableFileError
from logo_classifier.sources.page import Page

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Part:
    """Some pages of a file. A pool fills in `page_count`, and `values` as each page is done.

    `work` is a pickled callable that turns a page into its value. Without it, the value is the
    page itself.
    """

    file: str
    numbers: range
    pixels: int
    work: bytes | None
    page_count: int = 0
    values: list[Any] = field(default_factory=list)
    abandoned: bool = False


class Pool(ABC):
    """Workers that stay ready between calls of `map_pages`, for one call at a time."""

    slots: int
    """How many parts can run at once."""

    few_pages: int = 0
    """Up to this many pages, the caller does the work itself and the pool only decodes."""

    @abstractmethod
    def run(self, part: Part) -> None:
        """Do a part, or raise `UnreadableFileError`. Called from `slots` threads at once."""

    @abstractmethod
    def interrupt(self) -> None:
        """Make the running calls of `run` whose parts are abandoned end soon."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def apply(work: Callable[[Page], T], page: Page) -> T:
    """Do the work on a page. A page that makes it fail costs only its own file."""
    try:
        return work(page)
    except UnreadableFileError:
        raise
    except Exception as error:
        message = f"Page {page.number} could not be processed ({error!r})."
        raise UnreadableFileError(page.file, Fault.UNREADABLE, message) from error
