"""Teaches the product and its peers from one set of files, and tries them on another."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
from threadpoolctl import threadpool_limits

from logo_classifier import Lesson, ModelFile, Recognizer, Result
from logo_classifier.engines import Engine
from logo_classifier.sources.documents import read_page
from tools.benchmark.contact_sheet import ContactSheets
from tools.benchmark.pages import Case, by_sender
from tools.benchmark.peers import Guess, Method, Peer
from tools.benchmark.scoring import Score, describe, is_missed, is_wrong, with_hindsight


class Scores(NamedTuple):
    product: Score
    peers: dict[Method, Score]


def keep_to_one_thread() -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    # OpenCV's TIFF reader warns of every tag that it does not know.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


def teach(model: Path, examples: Iterable[Case], engine: Engine | None = None) -> None:
    """As `train` does it: the product is not told where the logos are."""
    lessons = {
        sender: [Lesson(case.path) for case in own] for sender, own in by_sender(examples).items()
    }
    ModelFile(model).teach(lessons, engine=engine)


def run_trial(
    examples: Sequence[Case],
    tests: Iterable[Case],
    scratch: Path,
    *,
    engine: Engine | None = None,
    methods: Iterable[Method] = (),
    every: int = 1,
    out: Path | None = None,
) -> Scores:
    """The peers see one page in `every`. Failed pages and their contact sheets go to `out`."""
    teach(scratch / "model.h5", examples, engine)
    recognizer, score = Recognizer.load(scratch / "model.h5"), Score()
    peers = {method: Peer(method, examples) for method in methods}
    guesses: dict[Method, list[tuple[Case, Guess]]] = {method: [] for method in peers}
    failures = _Failures(out) if out else None
    for index, case in enumerate(tests):
        result = recognizer.classify_page(read_page(case.path))
        score.add(case, result.sender, _remark(result))
        if failures:
            failures.consider(case, result)
        if index % every == 0:
            for method, peer in peers.items():
                guesses[method].append((case, peer.guess_file(case.path)))
    if failures and (score.wrong or score.missed):
        shutil.copy(scratch / "model.h5", failures.folder)
    return Scores(score, {method: with_hindsight(own) for method, own in guesses.items()})


class _Failures:
    """A folder of the pages that went wrong, made when the first one does."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sheets = {fault: ContactSheets(folder / fault) for fault in ("wrong", "rejected")}

    def consider(self, case: Case, result: Result) -> None:
        if is_wrong(case, result.sender):
            self._keep("wrong", case, result)
        elif is_missed(case, result.sender):
            self._keep("rejected", case, result)

    def _keep(self, fault: str, case: Case, result: Result) -> None:
        (self.folder / fault).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(case.path, self.folder / fault / "-".join(case.path.parts[-3:]))
        caption = f"{describe(case)}: {_remark(result)}"
        self._sheets[fault].add(read_page(case.path), result, caption)


def _remark(result: Result) -> str:
    scores = ", ".join(f"{sender} {score:.2f}" for sender, score in result.candidates[:2])
    return f"{result.message} [{scores}]"
