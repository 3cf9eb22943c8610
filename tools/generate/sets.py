"""Labeled sets, in memory or on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.generate.chance import stream
from tools.generate.invented import invented_logos
from tools.generate.letters import plain_letter
from tools.generate.logos import Logo, folder_logos
from tools.generate.page import Page, save
from tools.generate.rows import ROWS
from tools.generate.tables import write_table

_MOST_STRANGER_LOGOS = 1000  # further pages reuse them, which bounds the memory


@dataclass(frozen=True)
class Labeled:
    page: Page
    sender: str  # empty if the page must be rejected
    kind: str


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
        stranger_logos = min(self._strangers, _MOST_STRANGER_LOGOS)
        self.cast = self._row.casting(logo_source(logos, seed), senders, stranger_logos, seed)

    def examples(self) -> Iterator[Labeled]:
        """The pages to teach from, sender by sender."""
        for own in self.cast.taught:
            for index in range(self._row.examples):
                rng = stream(self._seed, f"example {own.logo.name}", index)
                paper = self._row.print_example(own, self.cast, rng)
                yield Labeled(self._row.example_device(paper, rng), own.logo.name, "logo")

    def tests(self) -> Iterator[Labeled]:
        """The taught senders' pages in turn, then the strangers'."""
        row, cast = self._row, self.cast
        for index in range(self._pages):
            rng, own = stream(self._seed, "test", index), cast.taught[index % len(cast.taught)]
            page = row.test_device(row.print_test(own, cast, rng), rng)
            yield (
                Labeled(page, "", self._name)
                if row.reject
                else Labeled(page, own.logo.name, "logo")
            )
        for index in range(self._strangers):
            rng = stream(self._seed, "stranger", index)
            own = cast.strangers[index % len(cast.strangers)]
            plain = rng.random() < row.plain_share
            paper = plain_letter(own, rng) if plain else row.print_test(own, cast, rng)
            yield Labeled(row.test_device(paper, rng), "", "plain" if plain else "stranger")

    def write(self, out: Path) -> None:
        """Write train/<sender>/, test/, truth.csv and boxes.csv into a new or empty folder."""
        make_empty_folder(out)
        boxes, truth = [], []
        for index, example in enumerate(self.examples()):
            name = f"{example.sender}/{index % self._row.examples:02}{example.page.suffix}"
            (out / "train" / example.sender).mkdir(parents=True, exist_ok=True)
            save([example.page], out / "train" / name)
            boxes.append((name, *(example.page.box or ())))
        (out / "test").mkdir()
        for index, test in enumerate(self.tests()):
            name = f"{index:05}{test.page.suffix}"
            save([test.page], out / "test" / name)
            truth.append((name, test.sender, test.kind))
        write_table(out / "boxes.csv", ("file", "x", "y", "w", "h"), boxes)
        write_table(out / "truth.csv", ("file", "sender", "kind"), truth)


def make_empty_folder(out: Path) -> None:
    """Refuse a folder in use: its files would be overwritten, or mixed in with no label."""
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        raise FileExistsError(f"{out} is not empty. Name a new folder.")
