"""Labeled sets, in memory or on disk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tools.generate.chance import stream
from tools.generate.invented import invented_logos
from tools.generate.letters import plain_letter
from tools.generate.logos import Logo, folder_logos
from tools.generate.page import Page, save
from tools.generate.rows import ROWS
from tools.generate.tables import write_table

_LEAST_STRANGER_LOGOS = 2  # one page may show two
_MOST_STRANGER_LOGOS = 1000  # further pages reuse them, which bounds the memory


@dataclass(frozen=True)
class Labeled:
    page: Page
    sender: str  # empty if the page must be rejected
    kind: str
    logo: str  # the name of the letterhead's logo, taught or not; empty on a plain page


def logo_source(folder: Path | None, seed: int) -> Iterator[Logo]:
    rng = stream(seed, "logos")
    return folder_logos(folder, rng) if folder else invented_logos(rng)


class LabeledSet:
    """One row's pages, each made when it is asked for. Counts left out are the row's own."""

    def __init__(
        self,
        row: str,
        logos: Path | None = None,
        seed: int = 1,
        senders: int | None = None,
        pages: int | None = None,
        strangers: int | None = None,
    ) -> None:
        if row not in ROWS:
            raise ValueError(f"There is no row {row!r}. Choose from: {', '.join(ROWS)}.")
        self._name, self._row, self._seed = row, ROWS[row], seed
        senders = self._row.senders if senders is None else senders
        if senders < self._row.least_senders:
            raise ValueError(f"The row {row!r} needs {self._row.least_senders} or more senders.")
        self._pages = self._row.pages if pages is None else pages
        self._strangers = (self._pages or 60) if strangers is None else strangers
        wanted = min(max(self._strangers, _LEAST_STRANGER_LOGOS), _MOST_STRANGER_LOGOS)
        self.cast = self._row.casting(logo_source(logos, seed), senders, wanted, seed)
        if missing := wanted - len(self.cast.strangers):
            # The folder ran out. Another seed keeps these from copying the senders' small print.
            invented = self._row.casting(logo_source(None, seed + 1), 0, missing, seed + 1)
            self.cast = replace(self.cast, strangers=self.cast.strangers + invented.strangers)

    def examples(self) -> Iterator[Labeled]:
        """The pages to teach from, sender by sender."""
        for own in self.cast.taught:
            for index in range(self._row.examples):
                rng = stream(self._seed, f"example {own.logo.name}", index)
                paper = self._row.print_example(own, self.cast, rng)
                page = self._row.example_device(paper, rng)
                yield Labeled(page, own.logo.name, "logo", own.logo.name)

    def __len__(self) -> int:
        """The number of test pages."""
        return self._pages + self._strangers

    def tests(self) -> Iterator[Labeled]:
        """The taught senders' pages in turn, then the strangers'."""
        return map(self.test, range(len(self)))

    def test(self, index: int) -> Labeled:
        """One of `tests()`, without making those before it."""
        row, cast = self._row, self.cast
        if index < self._pages:
            rng, own = stream(self._seed, "test", index), cast.taught[index % len(cast.taught)]
            page, name = row.test_device(row.print_test(own, cast, rng), rng), own.logo.name
            sender, kind = ("", self._name) if row.reject else (name, "logo")
            return Labeled(page, sender, kind, name)
        index -= self._pages
        rng, own = (
            stream(self._seed, "stranger", index),
            cast.strangers[index % len(cast.strangers)],
        )
        if rng.random() < row.plain_share:
            return Labeled(row.test_device(plain_letter(own, rng), rng), "", "plain", "")
        page = row.test_device(row.print_test(own, cast, rng), rng)
        return Labeled(page, "", "stranger", own.logo.name)

    def write_examples(self, out: Path) -> None:
        """Write train/<sender>/ and boxes.csv into a new or empty folder."""
        make_empty_folder(out)
        boxes = []
        for index, example in enumerate(self.examples()):
            name = f"{example.sender}/{index % self._row.examples:02}{example.page.suffix}"
            (out / "train" / example.sender).mkdir(parents=True, exist_ok=True)
            save([example.page], out / "train" / name)
            boxes.append((name, *(example.page.box or ())))
        write_table(out / "boxes.csv", ("file", "x", "y", "w", "h"), boxes)

    def write(self, out: Path) -> None:
        """Write the examples, test/ and truth.csv."""
        self.write_examples(out)
        (out / "test").mkdir()
        truth = []
        for index, test in enumerate(self.tests()):
            name = f"{index:05}{test.page.suffix}"
            save([test.page], out / "test" / name)
            truth.append((name, test.sender, test.kind, test.logo))
        write_table(out / "truth.csv", ("file", "sender", "kind", "logo"), truth)


def make_empty_folder(out: Path) -> None:
    """Refuse a folder in use: its files would be overwritten, or mixed in with no label."""
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        raise FileExistsError(f"{out} is not empty. Name a new folder.")
