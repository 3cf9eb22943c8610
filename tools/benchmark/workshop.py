"""The generated files, models and peers of the speed benchmark, each made when first needed."""

import itertools
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from logo_classifier import Recognizer
from tools.benchmark import pages
from tools.benchmark.pages import Case
from tools.benchmark.peers import Method, Peer
from tools.benchmark.stopwatch import Cost, timed
from tools.benchmark.trial import teach
from tools.generate.sets import LabeledSet

USUAL_SENDERS = 20


class Office:
    """One generated row's examples on disk, and what has been taught from them."""

    def __init__(self, labeled: LabeledSet, folder: Path, methods: Iterable[Method]) -> None:
        self.folder, self.model, self._methods = folder, folder / "model.h5", methods
        self.examples = pages.write_examples(labeled, folder)
        self.senders = len(labeled.cast.taught)
        self.training = timed(teach, self.model, self.examples)
        self.recognizer = Recognizer.load(self.model)
        self.indexing: dict[Method, Cost] = {}

    @cached_property
    def peers(self) -> dict[Method, Peer]:
        """Asking for them also fills in `indexing`."""
        peers = {}

        def index(method: Method) -> None:
            peers[method] = Peer(method, self.examples)

        self.indexing = {method: timed(index, method) for method in self._methods}
        return peers


@dataclass
class Workshop:
    scratch: Path
    logos: Path | None
    seed: int
    pages: int  # of taught senders for each timing, and as many of strangers
    rounds: int
    few: int
    many: int
    files: int
    methods: list[Method]
    _offices: dict[tuple[str, int], Office] = field(default_factory=dict)

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def office(self, row: str = "scans", senders: int | None = None) -> Office:
        key = row, senders or self.few
        if key not in self._offices:
            self._offices[key] = Office(self._labeled(*key), self.folder(), self.methods)
        return self._offices[key]

    def mail(
        self, row: str, suffix: str | None = None, senders: int | None = None
    ) -> dict[str, list[Case]]:
        """A row's test pages, as files."""
        labeled, folder = self._labeled(row, senders or self.few), self.folder()
        cases = [pages.write_test(labeled, index, folder, suffix) for index in range(len(labeled))]
        return {"taught senders": cases[: self.pages], "strangers": cases[self.pages :]}

    def inbox(self, paths: Iterable[Path], count: int) -> Path:
        """A folder of `count` links to these files, taken in turn."""
        folder = self.folder()
        for number, path in zip(range(count), itertools.cycle(paths)):
            os.link(path, folder / f"{number:06}{path.suffix}")
        return folder

    def _labeled(self, row: str, senders: int) -> LabeledSet:
        return LabeledSet(row, self.logos, self.seed, senders, self.pages, self.pages)
