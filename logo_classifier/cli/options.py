"""Options that several commands share, and the model that they select."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logo_classifier import locations, startup
from logo_classifier.cli.output import Format, say

if TYPE_CHECKING:
    from logo_classifier.model.store import ModelFile
    from logo_classifier.recognizer import Recognizer


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"logo-classifier {version('logo-classifier')}")
        raise typer.Exit


def _say_idle(option: typer.CallbackParam, value: float | None) -> None:
    if value is not None:
        say(f"--{option.name} has no effect on this command.")


ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        envvar=locations.MODEL_VARIABLE,
        metavar="FILE.h5",
        help="The model. By default, your own in the user data folder.",
    ),
]
Upper = Annotated[
    float | None, typer.Option(min=0, max=1, help="The score that the sender must exceed.")
]
Lower = Annotated[
    float | None, typer.Option(min=0, max=1, help="The score that all others must stay under.")
]
Idle = Annotated[
    float | None,
    typer.Option(min=0, max=1, callback=_say_idle, help="Has no effect on this command."),
]
"""A threshold where no page is judged, so that a script can give all commands the same options."""
Version = Annotated[
    bool,
    typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to write the rows.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes. By default, one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this dask cluster.")
]


def model_file(model: Path | None) -> "ModelFile":
    with startup.importing():
        from logo_classifier.model.store import ModelFile
    return ModelFile(model or locations.own_model())


def open_recognizer(
    model: Path | None,
    upper: float | None,
    lower: float | None,
    *,
    or_samples: bool,
    in_workers: bool = False,
) -> "Recognizer":
    """With `or_samples`, the sample model stands in while the user's own is empty.

    `in_workers` says that this process only hands the recognizer on, and so runs no kernel.
    """
    if not in_workers:
        startup.start_numba()
    with startup.importing():
        from logo_classifier.recognizer import Recognizer
    if model is None and or_samples:
        if (own := model_file(None).load_or_empty()).senders:
            return Recognizer(own, upper=upper, lower=lower)
        say("No sender has been taught yet, so the sample model is used.")
        model = locations.SAMPLE_MODEL
    return Recognizer.load(model_file(model).path, upper, lower)
