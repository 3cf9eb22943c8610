"""`undo`: taking filing back."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from logo_classifier.cli import options
from logo_classifier.cli.output import Format, say, sum_up, write_rows
from logo_classifier.errors import UsageError


def undo(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The folder that was filed into.")],
    show: Annotated[bool, typer.Option("--list", help="List the runs that can be undone.")] = False,
    run: Annotated[int | None, typer.Option(metavar="ID", help="Undo this run.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Undo every run.")] = False,
    dry_run: options.DryRun = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Take back the last run of filing into OUT.

    What its corrections taught is unlearned.
    """
    from logo_classifier.filing import undo as undoing
    from logo_classifier.filing.outcomes import Action

    if not out.is_dir():
        raise UsageError(f"There is no folder {out}.")
    if show + everything + (run is not None) > 1:
        raise UsageError("Choose one of --list, --run and --all.")
    if show:
        runs = [
            {"run": n, "started": at, "files": files} for n, at, files in undoing.list_runs(out)
        ]
        write_rows(runs, style, (("run", 5), ("started", 25), ("files", 0)))
        if not runs:
            say(undoing.summary(Counter()))
        return
    tally: Counter[Action] = Counter()

    def rows() -> Iterator[dict[str, Any]]:
        for outcome in undoing.undo(out, run, everything, dry_run, model):
            tally[outcome.action] += 1
            yield {
                "file": str(outcome.destinations[-1]),
                "run": outcome.step and outcome.step.run,
                "reason": str(outcome.action) if outcome.message else None,
                "message": outcome.message,
                "action": str(outcome.action),
                "destination": str(outcome.source),
            }

    write_rows(rows(), style, (("action", 8), ("file", 48), ("destination", 0)))
    sum_up(undoing.summary(tally), dry_run)
    raise typer.Exit(int(Action.FAILED in tally))
