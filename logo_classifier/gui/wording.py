"""Phrases that several views use."""

from collections.abc import Iterable

from logo_classifier.model.marks import Mark
from logo_classifier.model.teaching import Report
from logo_classifier.plurals import counted

_MOST_CLASHES = 3


def shown_on(mark: Mark) -> str:
    return f"On {counted(len(mark.examples), 'example')}"


def describe_twins(reports: Iterable[Report]) -> str:
    """A warning about senders that cannot be told apart, or "" if there are none."""
    pairs = {frozenset((r.sender, twin)): (r.sender, twin) for r in reports for twin in r.twins}
    clashes = [f"{one} cannot be told from {other}." for one, other in pairs.values()]
    if len(clashes) > _MOST_CLASHES:
        clashes[_MOST_CLASHES:] = [f"And {len(clashes) - _MOST_CLASHES:,} more."]
    advice = "Such pages will go to review. Merge the two, or remove the mark that they share."
    return " ".join([*clashes, advice]) if clashes else ""
