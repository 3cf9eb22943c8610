"""Where the letters in a file of several pages begin, and who each is from."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from logo_classifier.results import Reason, Result, Status


class Doubt(StrEnum):
    """Why a document is held back, whoever its first page is from."""

    MIXED = "mixed"
    CUT = "cut"
    UNSPLIT = "unsplit"
    UNCONFIRMED = "unconfirmed"
    UNFINISHED = "unfinished"


class Reading(NamedTuple):
    result: Result
    letterhead: bool  # the page shows one, known or not, or it opens its file


@dataclass(frozen=True, slots=True)
class Letter:
    """Pages that belong together, counted from 1, and the result that they are filed by."""

    pages: range
    result: Result


def as_one(readings: Sequence[Reading]) -> Letter:
    """A whole file as one letter, which is in doubt if a later page has another letterhead."""
    letter = _letter(readings, range(1, len(readings) + 1))
    for later, letterhead in readings[letter.result.page :]:
        if letterhead and later.sender != letter.result.sender:
            whose = f"the letterhead of {later.sender}" if later.sender else "another letterhead"
            return doubted(letter, Doubt.MIXED, f"Page {later.page} shows {whose}.")
    return letter


def cut(readings: Sequence[Reading], repeating: Collection[str] = ()) -> list[Letter]:
    """A letter for each letterhead, with the plain and blank pages that follow it.

    The logo of a `repeating` sender may begin a letter or continue one. Such pages in a row stay
    together, in doubt.
    """
    printed = [n for n, (result, _) in enumerate(readings, 1) if result.reason != Reason.BLANK]
    pieces = cut_at(readings, [number for number in printed[1:] if readings[number - 1].letterhead])
    letters: list[Letter] = []
    for sender, same in itertools.groupby(pieces, lambda letter: letter.result.sender):
        run = list(same)
        if sender in repeating and len(run) > 1:
            joined = Letter(range(run[0].pages.start, run[-1].pages.stop), run[0].result)
            message = f"{sender} repeats its logo, so these may be up to {len(run)} documents."
            run = [doubted(joined, Doubt.CUT, message)]
        letters += run
    return letters


def cut_at(
    readings: Sequence[Reading], starts: Collection[int], proposed: Sequence[Letter] = ()
) -> list[Letter]:
    """The letters that begin at these pages. One that is as it was `proposed` keeps its doubt."""
    unchanged = {letter.pages: letter for letter in proposed}
    edges = sorted({1, *starts, len(readings) + 1})
    spans = itertools.starmap(range, itertools.pairwise(edges))
    return [unchanged.get(pages) or _letter(readings, pages) for pages in spans]


def doubted(letter: Letter, doubt: Doubt, message: str) -> Letter:
    held = replace(
        letter.result, status=Status.REJECTED, sender=None, reason=doubt, message=message
    )
    return Letter(letter.pages, held)


def _letter(readings: Sequence[Reading], pages: range) -> Letter:
    results = [readings[number - 1].result for number in pages]
    return Letter(pages, next((r for r in results if r.reason != Reason.BLANK), results[0]))
