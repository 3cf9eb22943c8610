"""Finding marks of different senders that cannot be told apart."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from logo_classifier.model.marks import Mark, Model, Sender
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey, close_up

_USUAL_WIDTH_MM = 30.0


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


def find_clashes(model: Model, names: Iterable[str]) -> list[Clash]:
    """The marks of other senders that would make these senders' pages ambiguous."""
    judge, clashes = Judge(model), []
    for name in names:
        for mark in model.senders[name].marks if name in model.senders else ():
            for match in judge.matches(as_page(mark))[0]:
                rival = judge.owners[match.mark]
                if rival is not None and rival != name and match.score >= model.thresholds.lower:
                    clashes.append(Clash(name, mark, rival, judge.marks[match.mark]))
    return clashes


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
