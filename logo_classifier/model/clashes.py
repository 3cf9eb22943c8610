"""Finding marks of different senders that cannot be told apart."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from logo_classifier.model.marks import Mark, Model, Sender
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey, close_up

_USUAL_WIDTH_MM = 30.0
_NEIGHBORS = 2


class Clash(NamedTuple):
    sender: str
    mark: Mark
    rival: str
    twin: Mark  # the rival's mark, which also answers to `mark`

    def stands_in(self, model: Model) -> bool:
        """Whether both senders still have these marks."""
        return all(
            name in model.senders and mark in model.senders[name].marks
            for name, mark in ((self.sender, self.mark), (self.rival, self.twin))
        )


def find_clashes(
    model: Model, names: Collection[str], pages: Iterable[tuple[str, Mark, Survey]] = ()
) -> list[Clash]:
    """The marks of other senders that would make these senders' pages ambiguous, or the reverse.

    Crops show marks that overlap. `pages`, each of a sender's mark, also show those that do not.
    """
    judge, lower = Judge(model), model.thresholds.lower
    clashes: list[Clash] = []

    def search(name: str, mark: Mark, page: Survey) -> dict[str, float]:
        matches, outputs = judge.matches(page)
        for match in matches:
            rival, twin = judge.owners[match.mark], judge.marks[match.mark]
            if rival is not None and rival != name and match.score >= lower:
                clashes.extend([Clash(name, mark, rival, twin), Clash(rival, twin, name, mark)])
        return outputs

    neighbors: dict[str, None] = {}
    for name in names:
        for mark in model.senders[name].marks if name in model.senders else ():
            outputs = search(name, mark, as_page(mark))
            others = sorted((o for o in outputs if o not in names), key=lambda o: -outputs[o])
            neighbors |= dict.fromkeys(others[:_NEIGHBORS])
    # A mark that is only a part of another shows in the other's crop, but not the other in its.
    for name in neighbors:
        for mark in model.senders[name].marks:
            search(name, mark, as_page(mark))
    for name, mark, page in pages:
        # A logo in the footer is no rival.
        if any(c.sender != name and c.score >= lower for c in judge.verdict(page).candidates):
            search(name, mark, page)
    return [clash for clash in clashes if clash.sender in names]


def is_stray(clash: Clash, before: Model, after: Model) -> bool:
    """Whether a new mark comes from misfiled pages of its rival, rather than being both's logo."""
    old = before.senders.get(clash.sender, Sender(clash.sender))
    if not clash.stands_in(after) or {e.id for e in old.examples} & set(clash.mark.examples):
        return False
    sender, rival = after.senders[clash.sender], after.senders[clash.rival]
    share = len(clash.mark.examples) / len(sender.examples)
    return len(sender.marks) > 1 and share < len(clash.twin.examples) / len(rival.examples)


def as_page(mark: Mark, specimen: int = 0) -> Survey:
    """One of a mark's crops, as a page that can be searched."""
    specimens = mark.specimens
    crop, place = specimens.crops[specimen], specimens.places[specimen]
    width_mm = np.nan_to_num(place[2] - place[0], nan=_USUAL_WIDTH_MM)
    return close_up(
        crop if specimens.colored[specimen] else light.gray_of(crop),
        specimens.in_crop(np.vstack([poses.UNIT_BOX, specimens.parts])),
        (specimens.box[2] - specimens.box[0]) / width_mm,
        specimens.contrasts[specimen],
    )
