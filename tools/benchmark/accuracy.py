"""Measure the pages accepted and the wrong accepts, beside ORB and SIFT.

    python -m tools.benchmark.accuracy DATA [--rows NAME...] [--out DIR] [--no-peers]

DATA holds the labeled sets `letters`, `receipts` and `photos`, and the folders `desks` and `logos`.
The exit status is 1 if there was a wrong accept.
"""

import argparse
import multiprocessing
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from logo_classifier.engines import Engine
from tools.benchmark import markdown, pages
from tools.benchmark.pages import Case
from tools.benchmark.peers import Method
from tools.benchmark.scoring import Score
from tools.benchmark.trial import Scores, keep_to_one_thread, run_trial
from tools.generate.chance import stream
from tools.generate.rows import ROWS
from tools.generate.sets import LabeledSet, make_empty_folder

Targets = Mapping[str | None, float]
"""The least percentage accepted, of one kind of page or, under None, of all."""

REAL: dict[str, Targets] = {
    "letters": {"logo": 97, "text": 90},
    "receipts": {None: 99},
    "photos": {None: 97},
}
GENERATED: dict[str, float | None] = {
    "thousand": 98,  # first, as it takes longest
    "scans": 100,
    "one-example": 99,
    "camera": 99.5,
    "camera-taught": 99,
    **dict.fromkeys(("quarter-turns", "skew", "gray", "black-and-white", "100-dpi"), 97),
    **dict.fromkeys(("stamp", "pen-stroke"), 97),
    "anywhere": 99,
    **dict.fromkeys(("band", "rule", "band-untaught", "rule-untaught"), 98),
    **dict.fromkeys(("look-alikes", "lone-sender"), 98),
    "one-mailroom": 99,
    "footer-logo": 98,
    **dict.fromkeys(("show-through", "two-logos", "shared-gray")),
}
STRANGERS = ("strangers", "strangers-gray", "strangers-black-and-white", "strangers-camera")
_DRAWS = 3
_COLUMNS = ("Set", "Pages", "To reject", "Wrong accepts", "Accepted", "Target", "Met")

_Files = tuple[list[Case], Iterable[Case]]


@dataclass(frozen=True)
class Row:
    group: str
    files: Callable[[argparse.Namespace, Path], _Files]  # examples and tests, given a folder
    targets: Targets = field(default_factory=dict)
    peers: tuple[Method, ...] = ()


def _real(name: str, options: argparse.Namespace, _folder: Path) -> tuple[list[Case], list[Case]]:
    return pages.read_examples(options.data / name), pages.read_tests(options.data / name)


def _redrawn(name: str, draw: int, options: argparse.Namespace, folder: Path) -> _Files:
    return pages.redrawn(*_real(name, options, folder), stream(options.seed, name, draw))


def _foreign(name: str, options: argparse.Namespace, _folder: Path) -> _Files:
    """Every page of the other real sets, and the desks, as strangers."""
    paths = sorted((options.data / "desks").glob("*.jpg"))
    for other in REAL:
        if other != name:
            paths += sorted((options.data / other).glob("train/*/*"))
            paths += sorted((options.data / other).glob("test/*"))
    return pages.read_examples(options.data / name), [Case(p, "", "stranger") for p in paths]


def _generated(name: str, options: argparse.Namespace, folder: Path) -> _Files:
    count = options.pages or max(ROWS[name].pages, 200)
    labeled = LabeledSet(name, options.data / "logos", options.seed, options.senders, count, count)
    return _written(labeled, range(len(labeled)), folder)


def _strangers(name: str, options: argparse.Namespace, folder: Path) -> _Files:
    """These rows have the same senders and examples, and each takes its own share of the mail."""
    logos, count = options.data / "logos", options.strangers
    labeled = LabeledSet(name, logos, options.seed, options.senders, strangers=count)
    start, stop = (count * (STRANGERS.index(name) + end) // len(STRANGERS) for end in (0, 1))
    return _written(labeled, range(start, stop), folder)


def _written(labeled: LabeledSet, indices: range, folder: Path) -> _Files:
    examples = pages.write_examples(labeled, folder)
    (folder / "test").mkdir()
    return examples, pages.passing_tests(labeled, indices, folder / "test")


def _generated_row(name: str, target: float | None) -> Row:
    if target is None:  # A threshold chosen afterwards rejects everything, and proves nothing.
        return Row("generated", partial(_generated, name))
    # SIFT would need a quarter of an hour for the examples of 1,000 senders alone.
    peers = (Method.ORB,) if name == "thousand" else tuple(Method)
    return Row("generated", partial(_generated, name), {None: target}, peers)


TABLE = {
    **{name: Row("real", partial(_real, name), REAL[name], tuple(Method)) for name in REAL},
    **{name: _generated_row(name, target) for name, target in GENERATED.items()},
    **{name: Row("trial", partial(_strangers, name)) for name in STRANGERS},
    **{f"{name}-foreign": Row("foreign", partial(_foreign, name)) for name in REAL},
    **{
        f"{name}-draw-{draw}": Row("draws", partial(_redrawn, name, draw), REAL[name])
        for name in REAL
        for draw in range(1, _DRAWS + 1)
    },
}


def measure(name: str, options: argparse.Namespace) -> Scores:
    row = TABLE[name]
    with TemporaryDirectory() as scratch:
        return run_trial(
            *row.files(options, Path(scratch, name)),
            Path(scratch),
            engine=options.engine,
            methods=[method for method in row.peers if method in options.peers],
            every=options.every_real if row.group == "real" else options.every,
            out=options.out and options.out / name,
        )


def meets(score: Score, targets: Targets) -> bool:
    counts = ((*score.counts(kind), least) for kind, least in targets.items())
    return not score.wrong and all(100 * part >= least * whole for part, whole, least in counts)


def _accepted(score: Score) -> str:
    def share(kind: str | None) -> str:
        part, whole = score.counts(kind)
        return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"

    kinds = ", ".join(f"`{kind}` {share(kind)}" for kind in sorted(score.taught))
    return f"{share(None)}: {kinds}" if len(score.taught) > 1 else share(None)


def _line(name: str, scores: Scores, peers: Iterable[Method]) -> str:
    score, targets = scores.product, TABLE[name].targets
    wanted = [f"{least:g}%" + (f" of `{kind}`" if kind else "") for kind, least in targets.items()]
    return markdown.line(
        [
            f"`{name}`",
            f"{score.taught.total() + score.to_reject:,}",
            f"{score.to_reject:,}",
            len(score.wrong),
            _accepted(score),
            ", ".join(wanted) or "all rejected",
            "yes" if meets(score, targets) else "**no**",
            *(_accepted(scores.peers[peer]) if peer in scores.peers else "-" for peer in peers),
        ]
    )


def _notes(options: argparse.Namespace, scores: Mapping[str, Scores]) -> str:
    total = sum(own.product.taught.total() + own.product.to_reject for own in scores.values())
    wrong = [f"- `{name}`: {page}" for name, own in scores.items() for page in own.product.wrong]
    notes = [
        f"\nSeed {options.seed}, engine {options.engine}. Pages of kind `either` may be rejected, "
        "and are left out of the overall share."
    ]
    if any(own.peers for own in scores.values()):
        notes.append(
            f"The peers saw 1 page in {options.every_real} of the real sets and 1 in "
            f"{options.every} of the generated ones. They were told where each example's logo is, "
            "and got the lowest threshold with no wrong accept on the pages that they saw."
        )
    return "\n".join([*notes, f"\nWrong accepts in {total:,} pages: {len(wrong)}.\n", *wrong])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, groups = parser.add_argument, list(dict.fromkeys(row.group for row in TABLE.values()))
    add("data", type=Path, metavar="DATA")
    add(
        "--rows",
        nargs="+",
        choices=[*groups, *TABLE],
        default=groups,
        metavar="NAME",
        help=f"rows, or groups of them: {', '.join(groups)}",
    )
    add("--seed", type=int, default=1)
    add("--engine", type=Engine, choices=list(Engine), default=Engine.WRBF)
    add("--out", type=Path, help="a new folder for the table, contact sheets and failed pages")
    add("--peers", nargs="+", type=Method, choices=list(Method), default=list(Method))
    add("--no-peers", dest="peers", action="store_const", const=[])
    add(
        "--every",
        type=int,
        default=7,
        metavar="N",
        help="peers see every Nth generated page; N should share no factor with the senders",
    )
    add("--every-real", type=int, default=1, metavar="N", help="and every Nth real page")
    add("--pages", type=int, help="taught senders' pages in a generated row, and as many strangers")
    add("--senders", type=int, help="in each generated row, in place of its own number")
    add("--strangers", type=int, default=10_000, help="pages in all the rows of the trial")
    add("--jobs", type=int, help="rows measured at once; by default, one a core")
    return parser


def main() -> None:
    options = _parser().parse_args()
    names = [name for name, row in TABLE.items() if {name, row.group} & set(options.rows)]
    if options.out:
        make_empty_folder(options.out)
    heading = markdown.heading([*_COLUMNS, *(method.name for method in options.peers)])
    print(heading, flush=True)
    done = {}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.jobs, context, keep_to_one_thread) as pool:
        running = {pool.submit(measure, name, options): name for name in names}
        try:
            for future in as_completed(running):
                name = running[future]
                done[name] = future.result()
                print(_line(name, done[name], options.peers), flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    scores = {name: done[name] for name in names}
    print(notes := _notes(options, scores))
    if options.out:
        lines = [_line(name, own, options.peers) for name, own in scores.items()]
        (options.out / "accuracy.md").write_text("\n".join([heading, *lines, notes, ""]), "utf-8")
    raise SystemExit(any(own.product.wrong for own in scores.values()))


if __name__ == "__main__":
    main()
