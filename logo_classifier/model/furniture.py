"""Finding new marks that are on other senders' pages too, as the office's own stamp is."""

from collections.abc import Collection, Iterable

from logo_classifier.model.limits import FOUND
from logo_classifier.model.marks import Mark, Model
from logo_classifier.model.standing import HEAD_MM
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey

_WITNESSES = 2


def find_furniture(
    model: Model, names: Collection[str], pages: Iterable[tuple[str, Survey]]
) -> dict[str, list[Mark]]:
    """These senders' marks that stand beside the sender's own on the first `pages` of others.

    `pages` are examples, each with its sender's name, and are read only as far as needed.
    A mark that the user pointed out is never suspected.
    """
    suspects = {mark: name for name in names for mark in model.senders[name].marks}
    suspects = {mark: name for mark, name in suspects.items() if not mark.drawn}
    sightings = dict.fromkeys(suspects, 0)
    for sender, page in pages:
        if not (asked := [mark for mark, name in suspects.items() if name != sender]):
            continue
        shown = _beside_own(model, sender, {suspects[mark] for mark in asked}, page)
        for mark in asked:
            sightings[mark] += mark in shown
            if mark not in shown or sightings[mark] == _WITNESSES:
                del suspects[mark]
        if not suspects:
            break
    found: dict[str, list[Mark]] = {}
    for name in names:
        if marks := [m for m in model.senders[name].marks if sightings.get(m) == _WITNESSES]:
            found[name] = marks
    return found


def _beside_own(model: Model, sender: str, others: set[str], page: Survey) -> set[Mark]:
    """The marks that a page shows, apart from its sender's and from partners' at its foot."""
    judge = Judge(Model({name: model.senders[name] for name in sorted({sender, *others})}))
    matches = [match for match in judge.matches(page)[0] if match.score > FOUND]
    own = [match.box for match in matches if judge.owners[match.mark] == sender]
    return {
        judge.marks[match.mark]
        for match in matches
        if own
        and match.place[1] < 1.5 * HEAD_MM
        and not any(poses.shared_areas(box, match.box) for box in own)
    }
