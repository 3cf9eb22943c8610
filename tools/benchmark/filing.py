"""Measure splitting, grouping and sorting at scale, through the commands.

    python -m tools.benchmark.filing split [--stacks 4]
    python -m tools.benchmark.filing group LABELED
    python -m tools.benchmark.filing scale [--files 20000] [--pages 2000] [--timed 2000]

LABELED holds `test/` and `truth.csv`. `scale` pins the commands to cores, which macOS cannot do.
"""

import argparse
import contextlib
import csv
import itertools
import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

import psutil
import pypdfium2

from logo_classifier import locations
from tools.generate.samples import sample_cast
from tools.generate.stack import write_stack

LEAST_GROUP = 3

Row = dict[str, Any]


class Run(NamedTuple):
    rows: list[Row]
    seconds: float
    main_mb: float
    worker_mb: float


def run(*arguments: object, cores: int | None = None) -> Run:
    """Run a command with the sample model, sampling each process's resident memory."""
    command = [sys.executable, "-m", "logo_classifier", *map(str, arguments)]
    command += ["--format", "jsonl", "--model", str(locations.SAMPLE_MODEL)]
    main = worker = 0
    with TemporaryFile() as output:
        start = time.perf_counter()
        process = psutil.Popen(command + ["--jobs", str(cores)] * bool(cores), stdout=output)
        if cores:
            process.cpu_affinity(process.cpu_affinity()[:cores])
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                main = max(main, process.memory_info().rss)
                worker = max([worker, *(child.memory_info().rss for child in process.children())])
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{arguments[0]} ended with status {process.returncode}.")
        output.seek(0)
        return Run([json.loads(line) for line in output], seconds, main / 1e6, worker / 1e6)


def read_truth(folder: Path) -> list[Row]:
    with (folder / "truth.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def score_cuts(rows: Sequence[Row], truth: Sequence[Row]) -> Counter[str]:
    found = {int(row["pages"].partition("-")[0]): row["sender"] for row in rows}
    true = {int(row["page"]): row["sender"] for row in truth if row["starts"] == "1"}
    return Counter(
        true=len(true) - 1,
        missed=len(true.keys() - found.keys()),
        extra=len(found.keys() - true.keys()),
        misfiled=sum(sender not in (None, true.get(page)) for page, sender in found.items()),
    )


def score_groups(rows: Iterable[Row], truth: Sequence[Row]) -> Counter[str]:
    """Pages of no taught sender count as one class, since the truth does not tell them apart."""
    labels = {row["file"]: row for row in truth}
    groups = defaultdict(list)
    for row in rows:
        if row["sender"]:
            groups[row["sender"]].append(labels[Path(row["file"]).name])
    large = [group for group in groups.values() if len(group) >= LEAST_GROUP]
    grouped = list(itertools.chain(*large))
    return Counter(
        groups=len(large),
        grouped=len(grouped),
        pure=sum(max(Counter(page["sender"] for page in group).values()) for group in large),
        untaught=sum(not page["sender"] for page in grouped),
        taught=sum(bool(page["sender"]) for page in truth),
        held=sum(bool(page["sender"]) for page in grouped),
        known=sum(page["kind"] in ("logo", "text") for page in truth),
        known_held=sum(page["kind"] in ("logo", "text") for page in grouped),
    )


def measure_split(scratch: Path, stacks: int) -> None:
    for name, tiff in ("color PDF", False), ("Group 4 TIFF", True):
        total: Counter[str] = Counter()
        for seed in range(201, 201 + stacks):
            folder = scratch / f"{name} {seed}"
            stack = write_stack(folder, sample_cast(), tiff=tiff, seed=seed)
            total.update(score_cuts(run("split", stack, folder / "out").rows, read_truth(folder)))
        right = (total["true"] - total["missed"]) / (total["true"] + total["extra"])
        print(f"{name}, {stacks} x 100 pages: {right:.1%} of cuts right; {dict(total)}")


def measure_group(scratch: Path, labeled: Path) -> None:
    done = run("group", labeled / "test", scratch / "out")
    n = score_groups(done.rows, read_truth(labeled))
    print(f"{len(done.rows)} files in {done.seconds:.0f} s, {n['groups']} groups of 3 or more")
    print(f"pure: {n['pure']} of {n['grouped']} pages, {n['untaught']} of no taught sender")
    print(f"held: {n['held']} of the taught senders' {n['taught']} pages")
    print(f"held, leaving out untaught looks: {n['known_held']} of {n['known']}")


def measure_scale(scratch: Path, files: int, pages: int, timed: int) -> None:
    stack = write_stack(scratch / "stack", sample_cast(), pages=min(100, pages))
    run("split", stack, scratch / "warm")  # Keeps compiling out of the figures.
    for unit, make, size in ("files", _inbox, files), ("pages in one PDF", _long_pdf, pages):
        for count in size // 10, size:
            with TemporaryDirectory(dir=scratch) as folder:
                done = run("sort", make(Path(folder), stack, count), Path(folder, "out"), "--split")
            memory = f"{done.worker_mb:.0f} MB a worker, {done.main_mb:.0f} MB in the main process"
            print(f"{count:,} {unit}: {len(done.rows):,} documents, {done.seconds:.1f} s, {memory}")
        with TemporaryDirectory(dir=scratch) as folder:
            source = make(Path(folder), stack, timed)
            one, two = (
                run("sort", source, Path(folder, f"out {n}"), "--split", cores=n).seconds
                for n in (1, 2)
            )
        print(f"{timed:,} {unit}: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}x")


def _inbox(folder: Path, _stack: Path, count: int) -> Path:
    scans = [path.read_bytes() for path in sorted((locations.SAMPLES / "inbox").glob("s*.jpg"))]
    (inbox := folder / "inbox").mkdir()
    for number, scan in zip(range(count), itertools.cycle(scans)):
        # Bytes after the picture's end keep a file from being passed over as a duplicate.
        (inbox / f"{number}.jpg").write_bytes(scan + str(number).encode())
    return inbox


def _long_pdf(folder: Path, stack: Path, count: int) -> Path:
    with pypdfium2.PdfDocument.new() as whole:
        while len(whole) < count:
            with pypdfium2.PdfDocument(stack) as part:
                whole.import_pages(part, list(range(min(len(part), count - len(whole)))))
        whole.save(folder / "long.pdf")
    return folder / "long.pdf"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure splitting, grouping and sorting.")
    commands = parser.add_subparsers(required=True)
    split, group, scale = map(commands.add_parser, ("split", "group", "scale"))
    split.add_argument("--stacks", type=int, default=4)
    group.add_argument("labeled", type=Path)
    scale.add_argument("--files", type=int, default=20_000)
    scale.add_argument("--pages", type=int, default=2000)
    scale.add_argument(
        "--timed", type=int, default=2000, help="files or pages for one core and two"
    )
    for command, measure in (split, measure_split), (group, measure_group), (scale, measure_scale):
        command.set_defaults(measure=measure)
    arguments = vars(parser.parse_args())
    with TemporaryDirectory() as scratch:
        arguments.pop("measure")(Path(scratch), **arguments)


if __name__ == "__main__":
    main()
