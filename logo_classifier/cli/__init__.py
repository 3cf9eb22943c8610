"""The `logo-classifier` command. Commands import what is slow to load only once they run."""

import atexit
import gc
import os
import signal
import sys

import typer

from logo_classifier import startup
from logo_classifier.cli import camera, classify, evaluate, filing, options, senders, teach, undo
from logo_classifier.cli.desktop import add_to_menu, gui, gui_by_default
from logo_classifier.cli.output import say
from logo_classifier.errors import LogoClassifierError, describe

app = typer.Typer(
    help="Tells who a paper document is from, by its logo. With no command, opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback(invoke_without_command=True)
def _start(context: typer.Context, version: options.Version = False) -> None:
    gui_by_default(context)


app.command()(gui)
app.command()(classify.classify)
app.command()(camera.camera)
app.command()(teach.train)
app.command()(teach.teach)
app.command()(filing.sort)
app.command()(undo.undo)
app.command()(filing.watch)
app.command()(filing.split)
app.command()(filing.group)
app.command()(evaluate.evaluate)
app.command()(add_to_menu)
app.add_typer(senders.app, name="senders")


def main() -> None:
    # Work is spread over processes; threads within each would only get in the way.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    startup.reuse_memory()
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    # Collecting what the libraries leave behind would take a fifth of a second at exit.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="logo-classifier")
    except LogoClassifierError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:  # Even asking whether a path exists can be refused.
        say(f"Error: {describe(error)}")
        sys.exit(LogoClassifierError.exit_status)
