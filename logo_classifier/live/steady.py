"""An answer that is calm enough to show in large type."""

import math

from logo_classifier.results import Result

_CONFIRM_SECONDS = 0.12
_LINGER_SECONDS = 0.35


class SteadyAnswer:
    """Shows an answer once it has held for a moment, and drops it soon after it was last given."""

    def __init__(self) -> None:
        self._shown: Result | None = None
        self._confirmed = -math.inf
        self._latest: Result | None = None
        self._latest_since = -math.inf

    def update(self, result: Result | None, seconds: float) -> Result | None:
        """Take one frame's result, None without a sheet, and return what to show."""
        if _gist(result) != _gist(self._latest):
            self._latest_since = seconds
        self._latest = result
        if _gist(result) == _gist(self._shown) or seconds - self._latest_since >= _CONFIRM_SECONDS:
            self._shown, self._confirmed = result, seconds
        elif seconds - self._confirmed > _LINGER_SECONDS:
            self._shown = None
        return self._shown


def _gist(result: Result | None) -> tuple[str | None, str | None] | None:
    return None if result is None else (result.sender, result.reason)
