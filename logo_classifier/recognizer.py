"""Tells who a page is from. The app, the commands and the Python interface all come here."""

from dataclasses import dataclass, field, replace
from os import PathLike, fspath

import numpy as np
from numpy.typing import ArrayLike

from logo_classifier import first_run
from logo_classifier.errors import ModelError, UsageError
from logo_classifier.model.editing import with_thresholds
from logo_classifier.model.letterhead import shows_letterhead
from logo_classifier.model.marks import Model
from logo_classifier.model.pictures import as_picture
from logo_classifier.model.store import ModelFile
from logo_classifier.model.verdict import Judge, Verdict
from logo_classifier.results import Reason, Result, Status
from logo_classifier.sources.documents import read_pages
from logo_classifier.sources.page import Page
from logo_classifier.vision import poses, windows
from logo_classifier.vision.survey import Survey


@dataclass(frozen=True, eq=False)
class Inspection:
    """A result, with what led to it. Corners are (4, 2), in the pixels that were inspected."""

    result: Result
    outline: np.ndarray | None  # the page's corners, if its edges showed
    logo: np.ndarray | None  # the corners of the best candidate's mark, from its own top left
    inputs: np.ndarray | None  # the 384 inputs there
    turns: int  # the quarter turns of `np.rot90` that make the straightened page upright
    _page: Survey = field(repr=False)
    _verdict: Verdict = field(repr=False)

    @property
    def shows_letterhead(self) -> bool:
        """Whether the page has a letterhead, known or not. An ignored mark is none."""
        if self.result.reason != Reason.UNKNOWN:
            return self.result.reason != Reason.BLANK
        return shows_letterhead(self._page, self._verdict.explained)


class Recognizer:
    """Classifies with one snapshot of a model. Any number of threads may share it."""

    def __init__(
        self, model: Model, *, upper: float | None = None, lower: float | None = None
    ) -> None:
        if not isinstance(model, Model):
            raise UsageError("This takes a model. To open a file, call Recognizer.load(path).")
        self.model = model
        self.thresholds = with_thresholds(model, upper, lower).thresholds
        self._judge = Judge(model)

    @classmethod
    def load(
        cls, path: str | PathLike[str], upper: float | None = None, lower: float | None = None
    ) -> "Recognizer":
        """Raises `ModelError` if the file is missing, damaged or has no senders."""
        model = ModelFile(path).load()
        if not model.senders:
            raise ModelError(f"The model {path} has no senders. Teach one first.")
        return cls(model, upper=upper, lower=lower)

    @property
    def senders(self) -> list[str]:
        return sorted(self.model.senders, key=str.casefold)

    def classify(self, picture: ArrayLike) -> Result:
        """Classify a uint8 picture: RGB or RGBA (height, width, channels), or gray."""
        return self.inspect(picture).result

    def classify_file(self, path: str | PathLike[str]) -> list[Result]:
        """One result for each page. Raises `UnreadableFileError`."""
        return [self.classify_page(page) for page in read_pages(fspath(path))]

    def classify_page(self, page: Page) -> Result:
        return self.inspect_page(page).result

    def inspect(self, picture: ArrayLike) -> Inspection:
        pixels = as_picture(picture)
        return self._inspect(pixels, pixels.shape[1], pixels.shape[0])

    def inspect_page(self, page: Page) -> Inspection:
        found = self._inspect(page.pixels, page.width, page.height)
        return replace(found, result=replace(found.result, file=page.file, page=page.number))

    def _inspect(self, picture: np.ndarray, width: int, height: int) -> Inspection:
        first_run.announce_compiling()
        page, verdict = self._judge.examine(picture)
        reason = verdict.rejection(self.thresholds)
        match = verdict.match if reason not in (Reason.BLANK, Reason.UNKNOWN) else None
        result = Result(
            status=Status.REJECTED if reason else Status.ACCEPTED,
            sender=None if reason else verdict.candidates[0].sender,
            score=verdict.candidates[0].score if verdict.candidates else 0.0,
            reason=reason,
            message=_message(verdict, reason),
            width=width,
            height=height,
            box=page.box_in_picture(match.pose, width / picture.shape[1]) if match else None,
            candidates=verdict.candidates,
        )
        if match is None:
            return Inspection(result, page.outline, None, None, page.turns, page, verdict)
        return Inspection(
            result,
            page.outline,
            logo=poses.corners(page.to_picture @ match.pose),
            inputs=windows.standardize(match.levels),
            turns=(page.turns + poses.turns_of(match.pose)) % 4,
            _page=page,
            _verdict=verdict,
        )


def _message(verdict: Verdict, reason: Reason | None) -> str:
    names = [candidate.sender for candidate in verdict.candidates]
    match reason:
        case None:
            return f"From {names[0]}."
        case Reason.BLANK:
            return "The page is blank."
        case Reason.WEAK:
            return f"Looks like {names[0]}, but the match is too weak."
        case Reason.AMBIGUOUS:
            return f"More than one sender fits: {names[0]} and {names[1]}."
    if verdict.subordinate:
        return f"The logo of {verdict.subordinate} is on the page, but is not its letterhead."
    return "No known logo."
