"""`senders`: listing and changing who has been taught."""

from typing import Annotated

import typer

from logo_classifier.cli import options
from logo_classifier.cli.output import Format, say, write_rows

app = typer.Typer(help="List, rename, merge or remove senders.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The sender's name.")]


@app.command("list")
def list_senders(
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Show each sender with its number of marks and examples."""
    file = options.model_file(model)
    senders = (file.load() if model else file.load_or_empty()).senders.values()
    rows = (
        {"sender": sender.name, "marks": len(sender.marks), "examples": len(sender.examples)}
        for sender in sorted(senders, key=lambda sender: sender.name.casefold())
    )
    write_rows(rows, style, (("sender", 28), ("marks", 5), ("examples", 0)))
    if not senders:
        say("No sender has been taught yet.")


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Give a sender another name."""
    from logo_classifier.model import editing

    options.model_file(model).update(lambda current: editing.rename(current, old, new))
    say(f"Renamed {old} to {new}.")


@app.command()
def merge(
    source: Annotated[str, typer.Argument(metavar="FROM")],
    into: Annotated[str, typer.Argument(metavar="INTO")],
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Give INTO all that FROM was taught, and remove FROM."""
    from logo_classifier.model import editing

    options.model_file(model).update(lambda current: editing.merge(current, source, into))
    say(f"Merged {source} into {into}.")


@app.command()
def repeats(
    name: Name,
    answer: Annotated[bool, typer.Option("--yes/--no", help="Whether it does.")] = True,
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Say that a sender's logo is also on its later pages.

    Splitting then asks before it cuts between two of its letterheads.
    """
    from logo_classifier.model import editing

    options.model_file(model).update(lambda current: editing.set_repeats(current, name, answer))
    say(f"The logo of {name} {'repeats' if answer else 'does not repeat'} on later pages.")


@app.command()
def remove(
    name: Name,
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
) -> None:
    """Forget a sender, and delete the model's copies of its examples."""
    from logo_classifier.model import editing

    file = options.model_file(model)
    file.update(lambda current: editing.remove(current, name))
    file.tidy()
    say(f"Removed {name}. The model as it was is {file.previous}")
