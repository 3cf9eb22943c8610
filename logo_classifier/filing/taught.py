"""What a correction taught. It is kept in the journal, so that undo can take it back."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from logo_classifier.model.marks import Model


class Taught(NamedTuple):
    model: str
    sender: str
    example: str

    @staticmethod
    def noted_in(note: dict[str, Any]) -> "Taught | None":
        return Taught(*note["taught"]) if note.get("taught") else None

    def unlearn(self, moved_to: Path | None = None) -> None:
        """Raises `ModelError`. A model that no longer exists has nothing to unlearn."""
        from logo_classifier.model.store import ModelFile  # Most undos need no model.

        if path := next((p for p in (Path(self.model), moved_to) if p and p.exists()), None):
            file = ModelFile(path)
            file.update(self._without)
            file.tidy()

    def _without(self, model: "Model") -> "Model":
        from logo_classifier.model.editing import remove_example

        # A sender that has gone may have been renamed, or merged into any other.
        for name in [self.sender] if self.sender in model.senders else list(model.senders):
            if any(example.id == self.example for example in model.senders[name].examples):
                model = remove_example(model, name, self.example)
        return model
