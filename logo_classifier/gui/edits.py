"""The difference between two models, which can be applied to a third and turned around."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from logo_classifier.errors import UsageError
from logo_classifier.model import format
from logo_classifier.model.marks import Mark, Model, Sender


@dataclass(frozen=True)
class Edit:
    """Only what a change touched, so that other programs' changes outlive its undoing."""

    senders: Mapping[str, tuple[Sender | None, Sender | None]]  # before and after
    unignored: tuple[Mark, ...]
    ignored: tuple[Mark, ...]
    options: Mapping[str, tuple[object, object]]  # the model's own fields, before and after

    @classmethod
    def between(cls, before: Model, after: Model) -> "Edit":
        """`after` must have been made from `before`: untouched parts are the same objects."""
        names = before.senders.keys() | after.senders.keys()
        senders = {name: (before.senders.get(name), after.senders.get(name)) for name in names}
        options = {
            name: (getattr(before, name), getattr(after, name)) for name in ("thresholds", "engine")
        }
        return cls(
            {name: (old, new) for name, (old, new) in senders.items() if old is not new},
            tuple(mark for mark in before.ignored if mark not in after.ignored),
            tuple(mark for mark in after.ignored if mark not in before.ignored),
            {name: (old, new) for name, (old, new) in options.items() if old != new},
        )

    def __bool__(self) -> bool:
        return bool(self.senders or self.unignored or self.ignored or self.options)

    def reversed(self) -> "Edit":
        return Edit(
            {name: (new, old) for name, (old, new) in self.senders.items()},
            self.ignored,
            self.unignored,
            {name: (new, old) for name, (old, new) in self.options.items()},
        )

    def conflicts(self, model: Model) -> list[str]:
        """The touched senders that `model` does not have as this edit found them."""
        return sorted(
            name
            for name, (old, _) in self.senders.items()
            if _digest(old) != _digest(model.senders.get(name))
        )

    def apply(self, model: Model) -> Model:
        """Raises `UsageError` rather than overwrite what another program has taught."""
        if conflicts := self.conflicts(model):
            raise UsageError(
                f"Another program has changed {conflicts[0]} meanwhile, so it is left as it is."
            )
        senders = {**model.senders, **{name: new for name, (_, new) in self.senders.items()}}
        gone = {_digest(Sender("", (mark,))) for mark in self.unignored}
        kept = [mark for mark in model.ignored if _digest(Sender("", (mark,))) not in gone]
        return replace(
            model,
            senders={name: sender for name, sender in senders.items() if sender},
            ignored=(*kept, *self.ignored),
            **{name: new for name, (_, new) in self.options.items()},  # type: ignore[arg-type]
        )


def _digest(sender: Sender | None) -> bytes | None:
    """The same for a sender before and after it has been through the file."""
    if sender is None:
        return None
    catalog, arrays = format.flatten(Model({sender.name: sender}))
    numbers = [array.astype("float32").tobytes() for array in arrays.values()]
    return hashlib.sha256(b"".join([json.dumps(catalog).encode(), *numbers])).digest()
