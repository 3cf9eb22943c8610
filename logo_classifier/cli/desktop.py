"""`gui` and `add-to-menu`: the desktop app."""

import os
from pathlib import Path
from typing import Annotated

import typer

from logo_classifier import locations
from logo_classifier.cli import options
from logo_classifier.cli.camera import Source
from logo_classifier.cli.output import say


def gui(
    source: Source = None,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
) -> None:
    """Open the desktop app."""
    from logo_classifier.gui.display import connect

    application = connect()
    from logo_classifier.gui.application import run

    raise typer.Exit(run(application, source, model, upper, lower))


def gui_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        named = os.environ.get(locations.MODEL_VARIABLE)
        gui(model=Path(named) if named else None)


def add_to_menu(
    remove: Annotated[
        bool, typer.Option("--remove", help="Take it out of the menu again.")
    ] = False,
) -> None:
    """Add the app to the desktop's menu."""
    from logo_classifier.gui import launcher

    if remove:
        launcher.entry().unlink(missing_ok=True)
        say("The app is no longer in the menu.")
    else:
        say(f"The app is in the menu: {launcher.add()}")
