"""Changes to a model that need no new examples. Each returns a new model."""

import difflib
import unicodedata
from dataclasses import replace

from logo_classifier.errors import UsageError
from logo_classifier.model.marks import Mark, Model, Sender, Settings, Specimens
from logo_classifier.model.neurons import train_mark
from logo_classifier.networks.decision import Thresholds

LONGEST_NAME = 200


def checked_name(name: str) -> str:
    """A sender's name in the one spelling that is stored: macOS decomposes folder names."""
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"A sender's name needs 1 to {LONGEST_NAME} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise UsageError(f"The sender's name {name!r} holds a character that is not text.")
    return name


def sender_named(model: Model, name: str) -> Sender:
    if (name := checked_name(name)) not in model.senders:
        known = {known.casefold(): known for known in model.senders}
        close = difflib.get_close_matches(name.casefold(), known, 1, 0.75)
        hint = f" Did you mean {known[close[0]]!r}?" if close else ""
        raise UsageError(f"There is no sender named {name!r}.{hint}")
    return model.senders[name]


def rename(model: Model, old: str, new: str) -> Model:
    sender, new = sender_named(model, old), checked_name(new)
    if new != sender.name and new in model.senders:
        raise UsageError(f"There is already a sender named {new!r}. Merge the two instead.")
    return _put(remove(model, old), replace(sender, name=new))


def merge(model: Model, source: str, target: str) -> Model:
    """Give `target` all marks and examples of `source`, which goes."""
    gone, kept = sender_named(model, source), sender_named(model, target)
    if gone is kept:
        raise UsageError("A sender cannot be merged into itself.")
    examples = {example.id: example for example in kept.examples + gone.examples}
    both = replace(
        kept,
        marks=kept.marks + gone.marks,
        examples=tuple(examples.values()),
        repeats=kept.repeats or gone.repeats,
    )
    return _put(remove(model, source), both)


def remove(model: Model, name: str) -> Model:
    gone = sender_named(model, name)
    return replace(model, senders={n: s for n, s in model.senders.items() if s is not gone})


def remove_mark(model: Model, name: str, number: int) -> Model:
    """Forget a mark and the examples that show no other. A sender goes with its last mark."""
    sender = sender_named(model, name)
    return _put(model, _with_marks(sender, _without(sender.marks, number)))


def remove_example(model: Model, name: str, example: str) -> Model:
    """Unlearn an example, by its id. A sender goes with its last example."""
    return _put(model, without_example(sender_named(model, name), example))


def ignore_mark(model: Model, name: str, number: int) -> Model:
    """Declare one of a sender's marks "never a sender", as for a stamp or a payment logo."""
    without = remove_mark(model, name, number)
    mark = replace(sender_named(model, name).marks[number], examples=())
    return replace(without, ignored=(*model.ignored, mark))


def stop_ignoring(model: Model, number: int) -> Model:
    return replace(model, ignored=_without(model.ignored, number))


def refit(model: Model, name: str, settings: Settings | None = None) -> Model:
    """Make a sender's networks anew from the crops in the model."""
    sender = sender_named(model, name)
    settings = settings or sender.settings
    marks = tuple(refitted(mark, mark.specimens, settings) for mark in sender.marks)
    return _put(model, replace(sender, marks=marks, settings=settings))


def set_repeats(model: Model, name: str, repeats: bool) -> Model:
    return _put(model, replace(sender_named(model, name), repeats=repeats))


def with_thresholds(model: Model, upper: float | None, lower: float | None) -> Model:
    """Set either threshold or both. A lower one that is not given makes way for the upper."""
    upper = model.thresholds.upper if upper is None else upper
    lower = min(model.thresholds.lower, upper) if lower is None else lower
    return replace(model, thresholds=Thresholds(upper, lower))


def without_example(sender: Sender, example: str) -> Sender:
    marks = []
    for mark in sender.marks:
        if example not in mark.examples:
            marks.append(mark)
            continue
        cut = mark.examples[: len(mark.specimens.crops)]
        if kept := [k for k, shown in enumerate(cut) if shown != example]:
            mark = refitted(mark, mark.specimens.only(kept), sender.settings)
            marks.append(replace(mark, examples=tuple(e for e in mark.examples if e != example)))
    return _with_marks(sender, tuple(marks))


def refitted(mark: Mark, specimens: Specimens, settings: Settings) -> Mark:
    """The same mark, with neurons made anew from these specimens."""
    return replace(train_mark(specimens, settings), examples=mark.examples, drawn=mark.drawn)


def _without(marks: tuple[Mark, ...], number: int) -> tuple[Mark, ...]:
    if not 0 <= number < len(marks):
        raise UsageError(f"There is no mark {number} among {len(marks)}, counted from 0.")
    return marks[:number] + marks[number + 1 :]


def _with_marks(sender: Sender, marks: tuple[Mark, ...]) -> Sender:
    """The sender with these marks, and only the examples that show one of them."""
    shown = {example for mark in marks for example in mark.examples}
    return replace(sender, marks=marks, examples=tuple(e for e in sender.examples if e.id in shown))


def _put(model: Model, sender: Sender) -> Model:
    senders = {**model.senders, sender.name: sender}
    return replace(model, senders={name: kept for name, kept in senders.items() if kept.marks})
