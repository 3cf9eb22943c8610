"""How well a model does on one sender's own examples, for comparing before and after."""

from typing import NamedTuple

import numpy as np

from logo_classifier.model.album import Album
from logo_classifier.model.clashes import as_page
from logo_classifier.model.marks import Mark, Model
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import windows
from logo_classifier.vision.survey import survey

_MOST_PAGES = 12


class Trial(NamedTuple):
    recognized: int
    pages: int
    own_output: float  # the network's weakest, on the sender's own marks
    rival_output: float  # its strongest, on any other sender's
    curve: np.ndarray  # the mean of the marks' learning curves


def try_sender(model: Model, name: str, album: Album) -> Trial:
    """Where the copies of the examples are gone, the crops in the model stand in for them."""
    sender, judge = model.senders[name], Judge(model)
    pictures = (album.recall(example.id) for example in sender.examples[:_MOST_PAGES])
    pages = [survey(picture) for picture in pictures if picture is not None]
    pages = pages or [as_page(m, n) for m in sender.marks for n in range(len(m.specimens.crops))]
    verdicts = [judge.verdict(page) for page in pages[:_MOST_PAGES]]
    accepted = [v.candidates[0].sender for v in verdicts if not v.rejection(model.thresholds)]
    others = [
        mark for other in model.senders.values() if other is not sender for mark in other.marks
    ]
    rivals = np.concatenate([_patterns(mark, 1) for mark in others]) if others else None
    steps = min(len(mark.curve) for mark in sender.marks)
    return Trial(
        accepted.count(name),
        len(verdicts),
        min(float(mark.outputs(_patterns(mark)).min()) for mark in sender.marks),
        0 if rivals is None else max(float(mark.outputs(rivals).max()) for mark in sender.marks),
        np.mean([mark.curve[:steps] for mark in sender.marks], axis=0),
    )


def _patterns(mark: Mark, most: int | None = None) -> np.ndarray:
    box, crops = mark.specimens.box[np.newaxis], mark.specimens.crops[:most]
    levels = [windows.sample(windows.integral_of(crop), box)[0, 0] for crop in crops]
    return windows.standardize(np.array(levels))
