"""The files that a benchmark teaches from, and those that it tests on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from tools.generate.page import save
from tools.generate.sets import LabeledSet
from tools.generate.tables import read_table

_FIT_TO_TEACH = ("logo", "text", "photo")


@dataclass(frozen=True)
class Case:
    """A file whose first page is labeled."""

    path: Path
    sender: str  # empty if the page must be rejected
    kind: str
    logo: str = ""  # the name of a generated page's logo
    box: tuple[int, ...] | None = None  # of an example's logo, which only the peers are told


def read_examples(folder: Path) -> list[Case]:
    """From `train/<sender>/` and `boxes.csv`."""
    boxes = {
        row["file"]: tuple(int(row[column]) for column in "xywh")
        for row in read_table(folder / "boxes.csv")
    }
    return [
        Case(path, path.parent.name, "example", box=boxes.get(f"{path.parent.name}/{path.name}"))
        for path in sorted(folder.glob("train/*/*"))
    ]


def read_tests(folder: Path) -> list[Case]:
    """From `test/` and `truth.csv`."""
    return [
        Case(folder / "test" / row["file"], row["sender"], row["kind"], row.get("logo", ""))
        for row in read_table(folder / "truth.csv")
    ]


def write_examples(labeled: LabeledSet, folder: Path) -> list[Case]:
    labeled.write_examples(folder)
    return read_examples(folder)


def write_test(labeled: LabeledSet, index: int, folder: Path, suffix: str | None = None) -> Case:
    test = labeled.test(index)
    path = folder / f"{index:05}{suffix or test.page.suffix}"
    save([test.page], path)
    return Case(path, test.sender, test.kind, test.logo)


def passing_tests(labeled: LabeledSet, indices: Iterable[int], folder: Path) -> Iterator[Case]:
    """Files that last until the next is asked for, as 10,000 would take gigabytes."""
    for index in indices:
        case = write_test(labeled, index, folder)
        yield case
        case.path.unlink()


def by_sender(cases: Iterable[Case]) -> dict[str, list[Case]]:
    senders = defaultdict(list)
    for case in cases:
        senders[case.sender].append(case)
    return senders


def redrawn(
    examples: list[Case], tests: list[Case], rng: Generator
) -> tuple[list[Case], list[Case]]:
    """As many examples of each sender, drawn from all its clear pages, and the rest to test."""
    clear = by_sender(examples + [case for case in tests if case.kind in _FIT_TO_TEACH])
    drawn = [
        clear[sender][index]
        for sender, own in by_sender(examples).items()
        for index in rng.permutation(len(clear[sender]))[: len(own)]
    ]
    return drawn, [case for case in examples + tests if case not in drawn]
