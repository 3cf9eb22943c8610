"""`evaluate`: how a model does on pages whose senders are known."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logo_classifier.cli import options
from logo_classifier.cli.output import Format, progress_bar, say, write_rows
from logo_classifier.errors import UsageError

if TYPE_CHECKING:
    from logo_classifier.experiments.bench import Bench
    from logo_classifier.experiments.findings import Findings

_COLUMNS = (("sender", 28), ("pages", 5), ("accepted", 8), ("rejected", 8), ("wrong", 5))


def evaluate(
    labeled: Annotated[
        Path,
        typer.Argument(
            metavar="LABELED", help="A folder for each sender, and _unknown for strangers."
        ),
    ],
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an HTML page of plots, and CSV.")
    ] = None,
    plot_pages: Annotated[
        int | None,
        typer.Option(min=1, help="The most pages for a sensitivity plot. By default 40."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the report's noise.")] = 0,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
) -> None:
    """Measure the model on pages whose senders are known.

    Counts each sender's accepted, rejected and wrong pages in LABELED/<sender>/.
    """
    recognizer = options.open_recognizer(model, upper, lower, or_samples=True)
    from logo_classifier.experiments.bench import Bench
    from logo_classifier.experiments.findings import examine

    bench = Bench.of_folder(replace(recognizer.model, thresholds=recognizer.thresholds), labeled)
    with progress_bar("Evaluating") as progress:
        findings = examine(bench, progress)
    write_rows(findings.by_sender(), style, _COLUMNS)
    for message in (*findings.coverage.unreadable, findings.summary(), *findings.coverage.notes()):
        say(str(message))
    if report:
        try:
            report.mkdir(parents=True, exist_ok=True)
            page = _report(report, labeled.resolve().name, bench, findings, plot_pages, seed)
        except OSError as error:
            raise UsageError(f"Cannot write the report in {report}: {error.strerror}.") from None
        say(f"The report is {page}")
    if findings.coverage.unreadable:
        raise typer.Exit(1)


def _report(
    folder: Path, name: str, bench: "Bench", findings: "Findings", pages: int | None, seed: int
) -> Path:
    from logo_classifier.experiments.report import write_report
    from logo_classifier.experiments.sensitivity import USUAL_PAGES, Experiment, Settings, sweep

    sample, charts = bench.sample(pages or USUAL_PAGES), []
    for experiment in Experiment:
        with progress_bar(f"Plotting {experiment}") as progress:
            charts.append(sweep(sample, experiment, Settings(seed=seed), progress).chart)
    return write_report(folder, f"Evaluation of {name}", findings, charts, len(sample.cases))
