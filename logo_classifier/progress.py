"""How long work reports its progress, knowing nothing of terminals or Qt."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. It may raise `CancelledError` to stop."""


def unwatched(done: int, total: int) -> None:
    """The `Progress` of work that nobody watches."""
