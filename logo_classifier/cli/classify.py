"""`classify`: one row for each page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import typer

from logo_classifier import locations
from logo_classifier.cli import options
from logo_classifier.cli.output import Format, progress_bar, say, write_rows
from logo_classifier.errors import UsageError
from logo_classifier.plurals import counted
from logo_classifier.results import Result, Status


def classify(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Files and folders.")
    ] = None,
    style: options.FormatOption = Format.TABLE,
    samples: Annotated[
        bool, typer.Option("--samples", help="Classify the bundled samples with their model.")
    ] = False,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Tell who each page is from."""
    from logo_classifier.batch.classify import classify_files
    from logo_classifier.batch.workers import open_pool
    from logo_classifier.sources.folders import find_documents

    if samples:
        paths, model = [*(paths or ()), str(locations.SAMPLES / "inbox")], locations.SAMPLE_MODEL
    if not paths:
        raise UsageError("Name a file or folder to classify, or try --samples.")
    found = find_documents(paths)
    if not found.documents:
        raise UsageError(f"There are no documents in {', '.join(paths)}.")
    tally: Counter[Status] = Counter()

    def rows(results: Iterable[Result]) -> Iterator[dict[str, Any]]:
        for result in results:
            tally[result.status] += 1
            yield result.as_row()

    with open_pool(jobs, scheduler) as pool:
        many = len(found.documents) > pool.few_pages
        recognizer = options.open_recognizer(model, upper, lower, or_samples=True, in_workers=many)
        with progress_bar("Classifying", beside_rows=True) as progress:
            results = classify_files(recognizer, found.documents, progress=progress, pool=pool)
            write_rows(rows(results), style)
    summary = (
        f"{counted(tally[Status.ACCEPTED], 'page')} accepted, {tally[Status.REJECTED]:,} rejected"
    )
    if tally[Status.ERROR]:
        summary += f", {counted(tally[Status.ERROR], 'file')} unreadable"
    if found.skipped:
        summary += f", {counted(found.skipped, 'unsupported file')} skipped"
    say(summary + ".")
    if tally[Status.ERROR]:
        raise typer.Exit(1)
