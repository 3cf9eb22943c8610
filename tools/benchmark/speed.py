"""Measure speed through Python and the commands, beside ORB, SIFT and decoding alone.

    python -m tools.benchmark.speed [--rows NAME...] [--logos FOLDER]

Inputs are generated. Everything runs on one thread, and contenders take turns on each page, so that
a change in the machine's load falls on all alike. Windows does not report a command's CPU time.
"""

import argparse
import math
import shutil
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np

from logo_classifier import ModelFile, Recognizer, locations
from logo_classifier.batch.processes import ProcessPool
from logo_classifier.experiments.bench import Bench
from logo_classifier.experiments.sensitivity import USUAL_PAGES, Experiment, sweep
from logo_classifier.model.teaching import retrain
from logo_classifier.sources.documents import read_page
from tools.benchmark import filing, markdown, pages
from tools.benchmark.pages import Case
from tools.benchmark.peers import Method, Peer
from tools.benchmark.stopwatch import Cost, command, median, timed
from tools.benchmark.trial import keep_to_one_thread, teach
from tools.benchmark.workshop import USUAL_SENDERS, Office, Workshop
from tools.generate.sets import LabeledSet

T = TypeVar("T")

_FURTHER_FILES = 400  # With fewer, the changing cost of starting a process drowns theirs.
_COLUMNS = ("Work", "Python", "Command", "Decoding", "ORB", "SIFT", "Target", "Met")
_NOTES = """
Times are CPU time on one thread, unless they are marked as elapsed. Each is the median of the
rounds; training many senders, SIFT's indexing and first runs are timed once. A command's time for a
page is what further files add to `classify --jobs 1`, workers included. Decoding is the product's
own, at the size that it reads."""


class Line(NamedTuple):
    work: str
    python: str = "-"
    command: str = "-"
    decoding: str = "-"
    orb: str = "-"
    sift: str = "-"
    target: str = "-"
    met: bool | None = None


def _shown(seconds: float) -> str:
    return f"{1000 * seconds:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def _elapsed(cost: Cost) -> str:
    return f"{_shown(cost.elapsed)} elapsed, {_shown(cost.cpu)} CPU"


def _compared(work: str, times: Mapping[str, float], limit: float | None, rule: str) -> Line:
    """`times` are by column. The limit holds for Python and the command alike."""
    cells: dict[str, Any] = {column: _shown(seconds) for column, seconds in times.items()}
    if limit is None:
        return Line(work, **cells)
    slowest = max(times["python"], times.get("command", 0))
    return Line(work, **cells, target=f"{_shown(limit)}: {rule}", met=slowest <= limit)


def _within(work: str, column: str, cost: Cost, seconds: float) -> Line:
    cell: dict[str, Any] = {column: _elapsed(cost)}
    return Line(work, **cell, target=f"{seconds:g} s", met=cost.elapsed < seconds)


def _in_turns(
    contenders: Mapping[str, Callable[[T], object]], inputs: Sequence[T], rounds: int
) -> dict[str, float]:
    """Each contender's mean CPU time for an input. SIFT is slow, so it has one round."""
    for work in contenders.values():
        work(inputs[0])  # Keeps the loading of kernels out of the time.
    means: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(rounds):
        playing = [name for name in contenders if name != Method.SIFT or number == 0]
        costs = [[timed(contenders[name], one).cpu for name in playing] for one in inputs]
        for name, mean in zip(playing, np.mean(costs, axis=0), strict=True):
            means[name].append(mean)
    return {name: statistics.median(own) for name, own in means.items()}


def _by_command(shop: Workshop, office: Office, paths: Sequence[Path]) -> float:
    """CPU time for a page: the gap between two inboxes, both large enough to start a worker."""
    few = ProcessPool.few_pages + 1
    inboxes = [shop.inbox(paths, count) for count in (few, few + _FURTHER_FILES)]
    gaps = []
    for _ in range(shop.rounds):
        short, long = (
            command("classify", i, "--jobs", 1, "--model", office.model) for i in inboxes
        )
        gaps.append(long.cpu - short.cpu)
    return statistics.median(gaps) / _FURTHER_FILES


def _answered(whose: str, cases: Sequence[Case], recognizer: Recognizer) -> str:
    """A time means little without the answers that it bought."""
    accepted = sum(recognizer.classify_file(case.path)[0].sender is not None for case in cases)
    return f"{whose} ({accepted} of {len(cases)} accepted)"


def _files(name: str, row: str, suffix: str, shop: Workshop) -> Iterator[Line]:
    office = shop.office(row)
    contenders: dict[str, Callable[[Path], object]] = {
        "python": office.recognizer.classify_file,
        "decoding": read_page,
        **{method: peer.guess_file for method, peer in office.peers.items()},
    }
    for whose, cases in shop.mail(row, suffix).items():
        paths = [case.path for case in cases]
        times = _in_turns(contenders, paths, shop.rounds)
        times["command"] = _by_command(shop, office, paths)
        limits = {"1/4 of ORB": times[Method.ORB] / 4, "1.5 x decoding": 1.5 * times["decoding"]}
        rule = max(limits, key=limits.__getitem__)
        work = f"{name}, {_answered(whose, cases, office.recognizer)}"
        yield _compared(work, times, limits[rule], rule)


def _guess_frame(peer: Peer, frame: np.ndarray) -> None:
    peer.guess(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY))


def _frames(shop: Workshop) -> Iterator[Line]:
    office = shop.office()
    contenders: dict[str, Callable[[np.ndarray], object]] = {
        "python": office.recognizer.classify,
        **{method: partial(_guess_frame, peer) for method, peer in office.peers.items()},
    }
    for whose, cases in shop.mail("camera").items():
        times = _in_turns(contenders, [read_page(case.path).pixels for case in cases], shop.rounds)
        work = f"Decoded 1080p frame, {_answered(whose, cases, office.recognizer)}"
        yield _compared(work, times, times[Method.ORB] / 4, "1/4 of ORB")


def _small_and_large(shop: Workshop) -> tuple[Office, Office]:
    """With two examples a sender. The large one has the small one's senders too."""
    return shop.office("thousand"), shop.office("thousand", shop.many)


def _senders(shop: Workshop) -> Iterator[Line]:
    small, large = _small_and_large(shop)
    mail = shop.mail("thousand")
    # The small model's strangers are among the large one's senders.
    mail["strangers"] = shop.mail("thousand", senders=shop.many)["strangers"]
    contenders = {"small": small.recognizer.classify_file, "large": large.recognizer.classify_file}
    for whose, cases in mail.items():
        paths = [case.path for case in cases]
        python, limit = _in_turns(contenders, paths, shop.rounds), None
        for office, seconds in zip((small, large), python.values(), strict=True):
            times = {"python": seconds, "command": _by_command(shop, office, paths)}
            work = (
                f"JPEG, model of {office.senders:,}, {_answered(whose, cases, office.recognizer)}"
            )
            line = _compared(work, times, None, "")
            if limit:
                met = all(times[column] <= 2 * limit[column] for column in times)
                line = line._replace(target=f"twice that at {small.senders}", met=met)
            limit = times
            yield line


def _training(shop: Workshop) -> Iterator[Line]:
    office = shop.office()
    contenders: dict[str, Callable[[list[Case]], object]] = {
        "python": lambda examples: teach(shop.folder() / "model.h5", examples),
        "command": lambda _: command(
            "train", office.folder / "train", "--model", shop.folder() / "model.h5"
        ),
        Method.ORB: partial(Peer, Method.ORB),
    }
    times = _in_turns(contenders, [office.examples], shop.rounds)
    if Method.SIFT in office.peers:
        times[Method.SIFT] = office.indexing[Method.SIFT].cpu
    work = f"Training {office.senders} senders from {len(office.examples)} pages, saved"
    whole = times.pop("command")  # It includes starting Python, which ORB's time does not.
    line = _compared(work, times, times[Method.ORB], "ORB's, through Python")
    yield line._replace(command=_shown(whole))


def _training_many(shop: Workshop) -> Iterator[Line]:
    small, large = _small_and_large(shop)
    few = median(
        timed(teach, shop.folder() / "model.h5", small.examples) for _ in range(shop.rounds)
    )
    each = few.cpu / len(small.examples)
    yield Line(f"Training {small.senders} senders, for each page", _shown(each))
    yield _compared(
        f"Training {large.senders:,} senders ({_shown(large.training.cpu)}), for each page",
        {"python": large.training.cpu / len(large.examples)},
        1.25 * each,
        "linear, within a quarter",
    )


def _teaching(shop: Workshop, office: Office, seconds: float) -> Iterator[Line]:
    newcomer = LabeledSet("scans", seed=shop.seed + 2, senders=1)
    examples = pages.write_examples(newcomer, shop.folder())
    name, paths = examples[0].sender, [example.path for example in examples]

    def copy() -> Path:
        return Path(shutil.copy(office.model, shop.folder()))

    def retrain_saved(model: Path) -> None:
        ModelFile(model).update(lambda old: retrain(old, [name])[0])

    costs = []
    for _ in range(shop.rounds):
        model = copy()
        whole = command("teach", name, *paths, "--model", copy())
        costs.append((timed(teach, model, examples), timed(retrain_saved, model), whole))
    taught, retrained, whole = map(median, zip(*costs, strict=True))
    among = f"beside {office.senders:,}, loaded and saved"
    line = _within(f"Teaching a sender from {len(paths)} pages {among}", "python", taught, seconds)
    yield line._replace(command=_elapsed(whole), target=f"{line.target}, through Python")
    yield _within(f"Retraining a sender {among}", "python", retrained, seconds)


def _help(shop: Workshop) -> Iterator[Line]:
    cost = median(command("--help") for _ in range(2 * shop.rounds + 1))
    yield _within("`--help`", "command", cost, 0.2)


def _one_file(shop: Workshop) -> Iterator[Line]:
    office, path = shop.office(), shop.mail("scans")["taught senders"][0].path
    run = partial(command, "classify", path, "--model", office.model)
    run()  # Compiles whatever only the command needs.
    cost = median(run() for _ in range(shop.rounds))
    yield _within("`classify` of one file, as a whole process", "command", cost, 1.5)


def _first_run(shop: Workshop) -> Iterator[Line]:
    office = shop.office()
    for arguments in (
        ("classify", office.examples[0].path, "--model", office.model),
        ("train", office.folder / "train", "--model", shop.folder() / "model.h5"),
    ):
        cost = command(*arguments, variables={"NUMBA_CACHE_DIR": str(shop.folder())})
        yield _within(
            f"The first `{arguments[0]}`, which compiles the kernels", "command", cost, 20
        )


def _memory(shop: Workshop) -> Iterator[Line]:
    scans = shutil.copytree(locations.SAMPLES / "inbox", shop.folder() / "inbox")
    first = None
    for count in math.ceil(shop.files / 10), shop.files:
        run = filing.run("classify", shop.inbox(sorted(scans.glob("*.jpg")), count))
        peaks = f"{run.main_mb:.0f} MB, and {run.worker_mb:.0f} MB a worker"
        line = Line(f"Peak memory for {count:,} of the sample files", command=peaks)
        if first:
            flat = run.main_mb < 1.1 * first.main_mb and run.worker_mb < 1.1 * first.worker_mb
            line = line._replace(target="flat, within a tenth", met=flat)
        first = run
        yield line


def _noise_plots(shop: Workshop) -> Iterator[Line]:
    office = shop.office()
    file = ModelFile(office.model)

    def plot(experiment: Experiment) -> tuple[Cost, Cost]:
        start, moments = Cost(time.process_time(), time.perf_counter()), []

        def note(_sweep: object) -> None:
            moments.append(
                Cost(time.process_time() - start.cpu, time.perf_counter() - start.elapsed)
            )

        sweep(Bench.of_examples(file.load(), file.album).sample(USUAL_PAGES), experiment, show=note)
        return moments[0], moments[-1]

    for experiment in Experiment.INPUT_NOISE, Experiment.PICTURE_NOISE:
        plots = [plot(experiment) for _ in range(shop.rounds)]
        first, last = map(median, zip(*plots, strict=True))
        work = f"The `{experiment}` curves for {office.senders} senders"
        yield _within(f"{work}, first points", "python", first, 1)
        yield _within(f"{work}, complete", "python", last, 10)


TABLE: dict[str, Callable[[Workshop], Iterator[Line]]] = {
    "jpeg": partial(_files, "200 dpi color JPEG", "scans", ".jpg"),
    "tiff": partial(_files, "Group 4 TIFF", "black-and-white", ".tif"),
    "pdf": partial(_files, "Scanned PDF", "scans", ".pdf"),
    "frame": _frames,
    "senders": _senders,
    "train": _training,
    "train-many": _training_many,
    "teach": lambda shop: _teaching(shop, shop.office(), 0.5),
    "teach-many": lambda shop: _teaching(shop, shop.office("thousand", shop.many), 2),
    "help": _help,
    "one-file": _one_file,
    "first-run": _first_run,
    "memory": _memory,
    "noise-plot": _noise_plots,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--rows", nargs="+", choices=TABLE, default=TABLE, metavar="NAME", help=", ".join(TABLE))
    add("--logos", type=Path, help="a folder of logos, in place of invented ones")
    add("--seed", type=int, default=101)
    add("--pages", type=int, default=20, help="of taught senders for a timing, and of strangers")
    add("--rounds", type=int, default=3)
    add("--few", type=int, default=USUAL_SENDERS, help="senders in the usual model")
    add("--many", type=int, default=1000, help="senders in the large model")
    add("--files", type=int, default=2000, help="for the memory, beside a tenth as many")
    add(
        "--no-sift",
        dest="methods",
        action="store_const",
        const=[Method.ORB],
        default=list(Method),
        help="the targets need only ORB",
    )
    options = vars(parser.parse_args())
    keep_to_one_thread()
    print(markdown.heading(_COLUMNS), flush=True)
    with TemporaryDirectory() as scratch:
        names, shop = options.pop("rows"), Workshop(Path(scratch), **options)
        for name in names:
            for *cells, met in TABLE[name](shop):
                verdict = "-" if met is None else "yes" if met else "**no**"
                print(markdown.line([*cells, verdict]), flush=True)
    print(_NOTES)


if __name__ == "__main__":
    main()
