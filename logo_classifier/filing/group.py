"""Groups an unlabeled pile by the letterheads that recur in it.

Each round makes marks of the likeliest letterheads among the pages that have no group yet, and
looks for them as recognition does. Rounds and marks are limited in number, and a page leaves only
a few kilobytes behind, so time and memory follow the size of the pile.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from logo_classifier import names
from logo_classifier.batch.classify import error_result
from logo_classifier.batch.parts import Pool
from logo_classifier.batch.workers import map_pages
from logo_classifier.disk import Snapshot
from logo_classifier.errors import UnreadableFileError
from logo_classifier.filing.cabinet import Cabinet, Piece
from logo_classifier.filing.heads import Finder, Head, Seen, head_of, marks_at
from logo_classifier.filing.outcomes import Action
from logo_classifier.filing.records import Record
from logo_classifier.filing.sorting import snapshot_of
from logo_classifier.model.marks import Mark, Model
from logo_classifier.model.standing import GRAPHIC, LETTERHEAD
from logo_classifier.model.verdict import Judge
from logo_classifier.progress import Progress, unwatched
from logo_classifier.results import Reason, Result, Status
from logo_classifier.sources.page import Page
from logo_classifier.vision import poses

T = TypeVar("T")

_LEADING_PAGES = 2  # A sheet may have been fed with its blank side first.
_ROUNDS = 3
_MOST_SEEDS = 250  # in a round
_MOST_COMPARED = 2500  # candidates, in a round
_WITNESSES = 10  # pages of each group that are asked about later marks, to link them to it
_ALIKE = 0.6  # the correlation of two candidates' patterns
_NEARLY_BEST = 1.0  # in standing
_SIZE_TOLERANCE = 0.2  # in log width and log height


@dataclass(frozen=True, eq=False)
class Group:
    picture: np.ndarray  # of its logo, in RGB
    files: list[str]


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: list[Group]  # the largest first
    rest: list[str]
    heads: dict[str, Head | None]  # of every file that could be read; None if it is blank
    errors: list[UnreadableFileError]


@dataclass(slots=True, eq=False)
class _Sheet:
    """A file that may have a letterhead."""

    file: str
    head: Head
    seen: list[Seen] = field(default_factory=list)
    tried: set[int] = field(default_factory=set)  # candidates that marks were made of


def find_groups(
    paths: Sequence[str], pool: Pool, ignored: Sequence[Mark] = (), progress: Progress = unwatched
) -> Grouping:
    """Files go by their first page that is not blank. `ignored` marks never make a group."""
    reader = _Reader(pool, progress, len(paths))
    heads: dict[str, Head | None] = {}
    first_look = functools.partial(head_of, Judge(Model(ignored=tuple(ignored))))
    for path, pages in zip(paths, reader.each(first_look, paths), strict=True):
        if pages:
            heads[path] = next(filter(None, pages), None)
    errors = list(reader.errors)
    sheets = [_Sheet(path, head) for path, head in heads.items() if head and len(head.boxes)]
    marks: list[Mark] = []
    members: dict[int, list[_Sheet]] = {}
    rng = np.random.default_rng(0)
    for number in range(_ROUNDS):
        grouped = set(itertools.chain(*members.values()))
        loose = [sheet for sheet in sheets if sheet not in grouped]
        if not (new := reader.marks(_seeds(loose, rng, lonely=number > 0))):
            continue
        witnesses = (own[:: -(-len(own) // _WITNESSES)] for own in members.values())
        reader.look_for(new, len(marks), [*loose, *itertools.chain(*witnesses)])
        marks += new
        members = _gather(sheets, marks)
    groups = [Group(marks[mark].picture, [s.file for s in own]) for mark, own in members.items()]
    groups.sort(key=lambda group: -len(group.files))
    taken = {file for group in groups for file in group.files}
    return Grouping(groups, [path for path in heads if path not in taken], heads, errors)


def file_groups(grouping: Grouping, out: Path, dry_run: bool) -> Generator[Record, None, None]:
    """Copy the groups into numbered folders that no earlier grouping has used."""
    cabinet = Cabinet(out, dry_run, rest=names.UNKNOWN)
    numbered = (f"group-{number:03}" for number in itertools.count(1))
    free = (n for n in numbered if n not in cabinet.journal.folders and not (out / n).exists())
    folders = [(next(free), group.files) for group in grouping.groups]
    for name, files in (*folders, (None, grouping.rest)):
        for file in files:
            source = snapshot_of(file)
            if isinstance(source, Snapshot):
                outcome = cabinet.file(source, [Piece(name)])
                place = next(iter(outcome.destinations), None)
                # A duplicate stays in the group that it was filed in.
                group = outcome.step.copies[0].sender if outcome.step else name
                result = _result(file, grouping.heads[file], group)
                source = Record(result, outcome.action, place, remark=outcome.message)
            yield source
    yield from (Record(error_result(error), Action.LEFT) for error in grouping.errors)


def _result(file: str, head: Head | None, group: str | None) -> Result:
    width, height = head.size if head else (None, None)
    return Result(
        file=file,
        page=head.page if head else 1,
        status=Status.ACCEPTED if group else Status.REJECTED,
        sender=group,
        score=float(bool(group)),
        reason=None if group else Reason.UNKNOWN if head else Reason.BLANK,
        message=f"In {group}." if group else "It shares no letterhead with another document.",
        width=width,
        height=height,
    )


class _Reader:
    """The passes over the pile, under one count of progress."""

    def __init__(self, pool: Pool, progress: Progress, files: int) -> None:
        self._pool, self._progress = pool, progress
        self._done, self._least = 0, 2 * files
        self.errors: list[UnreadableFileError] = []

    def each(self, work: Callable[[Page], T], paths: Sequence[str]) -> Iterator[list[T]]:
        """The values of each file's leading pages, and none for a file that cannot be read."""
        total = max(self._least, self._done + len(paths))

        def report(_done: int, _total: int) -> None:
            self._progress(self._done, total)

        pages = map_pages(work, paths, progress=report, pool=self._pool, most_pages=_LEADING_PAGES)
        for values in pages:
            self._done += 1
            if isinstance(values, UnreadableFileError):
                self.errors.append(values)
            yield [] if isinstance(values, UnreadableFileError) else values

    def marks(self, seeds: Sequence[tuple[_Sheet, int]]) -> list[Mark]:
        wanted = defaultdict(list)
        for sheet, which in seeds:
            sheet.tried.add(which)
            wanted[sheet.file, sheet.head.page].append(sheet.head.boxes[which])
        files = self.each(functools.partial(marks_at, dict(wanted)), [file for file, _ in wanted])
        return [mark for pages in files for marks in pages for mark in marks]

    def look_for(self, marks: Sequence[Mark], first: int, sheets: Sequence[_Sheet]) -> None:
        finder = Finder(marks, first, {(sheet.file, sheet.head.page) for sheet in sheets})
        for sheet, pages in zip(sheets, self.each(finder, [s.file for s in sheets]), strict=True):
            sheet.seen += itertools.chain(*pages)


def _seeds(
    sheets: Sequence[_Sheet], rng: np.random.Generator, lonely: bool
) -> list[tuple[_Sheet, int]]:
    """The most typical of each kind of candidate that recurs, and `lonely` logos after those."""
    candidates = [
        (sheet, which)
        for sheet in sheets
        for which, box in enumerate(sheet.head.boxes)
        if sheet.head.standings[which] > min(sheet.head.standings[0] - _NEARLY_BEST, GRAPHIC)
        and not any(poses.overlaps(seen.box, box) > 0.8 for seen in sheet.seen)
        and which not in sheet.tried
    ]
    if not candidates:
        return []
    compared = np.sort(rng.permutation(len(candidates))[:_MOST_COMPARED])
    candidates = [candidates[k] for k in compared]
    patterns = np.array([sheet.head.patterns[which] for sheet, which in candidates], np.float32)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1e-6
    boxes = np.array([sheet.head.boxes[which] for sheet, which in candidates], np.float32)
    likeness = patterns @ patterns.T
    for sizes in np.log(boxes[:, 2:] - boxes[:, :2]).T:
        likeness[np.abs(sizes[:, np.newaxis] - sizes) > _SIZE_TOLERANCE] = 0
    np.fill_diagonal(likeness, 0)
    likeness[likeness < _ALIKE] = 0
    standing = np.array([sheet.head.standings[which] for sheet, which in candidates])
    support = np.square(likeness).sum(axis=1) + 0.1 * lonely * (standing > LETTERHEAD)
    support *= standing
    # A mark in color also finds gray pages, but not the other way around.
    support *= [1 + sheet.head.colored for sheet, _ in candidates]
    seeds: list[tuple[_Sheet, int]] = []
    while support.max() > 0 and len(seeds) < _MOST_SEEDS:
        best = int(support.argmax())
        seeds.append(candidates[best])
        support[best] = 0
        # Among logos in one house style, only the very closest are the same.
        closest = likeness[best].max()
        support[likeness[best] > max(0.85 * closest, 1 - 3 * (1 - closest))] = 0
    return seeds


def _gather(sheets: Sequence[_Sheet], marks: Sequence[Mark]) -> dict[int, list[_Sheet]]:
    """The groups, each under the number of its first mark."""
    showing = defaultdict(list)
    for sheet in sheets:
        for seen in sheet.seen:
            showing[seen.mark].append((sheet, seen))
    strays = {mark for mark, shown in showing.items() if _is_on_other_letterheads(shown)}
    heading = {sheet: _heading(sheet, strays) for sheet in sheets}
    group_of = _link(heading, marks)
    order = {mark: rank for rank, mark in enumerate(group_of)}
    members = defaultdict(list)
    for sheet in sheets:
        # A stamp or a note may outshine a letterhead that is in its usual place.
        at_home = [seen.mark for seen in sheet.seen if seen.at_home and seen.mark in group_of]
        leading = [mark for mark in heading[sheet] if mark in group_of] or at_home
        colors = {group_of[mark] for mark in leading if _is_colored(marks[mark])}
        if leading and (sheet.head.colored or len(colors) <= 1):
            members[group_of[min(leading, key=order.__getitem__)]].append(sheet)
    return {mark: own for mark, own in members.items() if len(own) >= _fewest(marks[mark])}


def _link(heading: Mapping[_Sheet, Sequence[int]], marks: Sequence[Mark]) -> dict[int, int]:
    """Each mark's group. Marks that head the same pages are one letterhead, scanned differently.

    A mark only ever joins a group. It never joins two groups together.
    """
    headed = defaultdict(list)
    for sheet, own in heading.items():
        for mark in own:
            headed[mark].append(sheet)
    group_of: dict[int, int] = {}
    first_group: dict[_Sheet, int] = {}
    for mark in sorted(headed, key=lambda m: (not _is_colored(marks[m]), -len(headed[m]))):
        sheets, colored = headed[mark], _is_colored(marks[mark])
        votes = Counter(
            first_group[s] for s in sheets if s in first_group and s.head.colored == colored
        )
        group, count = votes.most_common(1)[0] if votes else (mark, 0)
        if count >= (2 if len(sheets) > 3 else 1):
            group_of[mark] = group
        elif sum(sheet not in first_group for sheet in sheets) >= _fewest(marks[mark]):
            group_of[mark] = mark
        else:
            continue
        for sheet in sheets:
            first_group.setdefault(sheet, group_of[mark])
    return group_of


def _is_colored(mark: Mark) -> bool:
    return bool(mark.specimens.colored[0])


def _fewest(mark: Mark) -> int:
    """The pages that make a group. Two may well share a word, such as "Welcome", by chance."""
    return 3 if mark.specimens.typeset else 2


def _heading(sheet: _Sheet, strays: set[int]) -> list[int]:
    """The marks that stand as high as anything on the sheet, stamps and the like aside."""
    marks = [seen for seen in sheet.seen if seen.mark not in strays]
    stamps = [seen for seen in sheet.seen if seen.mark in strays]
    best = sheet.head.standings[_apart_from(sheet, stamps)].max(initial=LETTERHEAD - 0.5)
    return [seen.mark for seen in marks if seen.standing > best - _NEARLY_BEST]


def _apart_from(sheet: _Sheet, marks: Sequence[Seen]) -> np.ndarray:
    """Which of the sheet's candidates touch none of these marks."""
    apart = np.ones(len(sheet.head.boxes), bool)
    for seen in marks:
        apart &= poses.shared_areas(sheet.head.boxes, seen.box) == 0
    return apart


def _is_on_other_letterheads(shown: Sequence[tuple[_Sheet, Seen]]) -> bool:
    """Whether a mark is a stamp, a recipient or a heading: what outranks it keeps changing."""
    together = Counter(seen.mark for sheet, _ in shown for seen in sheet.seen)
    companions = {mark for mark, count in together.items() if count > 0.8 * len(shown)}
    outranked = 0
    for sheet, own in shown:
        head = sheet.head
        others = _apart_from(sheet, [seen for seen in sheet.seen if seen.mark in companions])
        logo_above = (head.standings > GRAPHIC) & (head.boxes[:, 3] < own.box[1])
        ahead = (head.standings > own.standing) | logo_above | (not own.at_home)
        outranked += (others & ahead & (head.standings > LETTERHEAD)).any()
    return outranked > 0.6 * len(shown)
