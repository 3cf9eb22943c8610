"""A model as a catalog in JSON and a few flat arrays, which load fast at any number of senders."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from logo_classifier.engines import Engine
from logo_classifier.model.marks import Example, Mark, Model, Sender, Settings, Specimens
from logo_classifier.networks.decision import Thresholds
from logo_classifier.networks.grbf import Network
from logo_classifier.networks.wrbf import Layer
from logo_classifier.vision import windows
from logo_classifier.vision.likeness import Usual

_SPECIMENS = "crops", "box", "parts", "places", "colored", "banded", "contrasts"
_NEURONS = "centers", "weights", "bias"
_VIEWS = "views", "levels"
_DETECTOR = "exponents", "weights", "bias"


def flatten(model: Model) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The catalog holds each array's shape, in the order in which the flat arrays hold them."""
    pieces: dict[str, list[np.ndarray]] = defaultdict(list)

    def put(owner: object, names: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
        for name in names:
            pieces[name].append(getattr(owner, name).ravel())
        return {name: getattr(owner, name).shape for name in names}

    def entry(mark: Mark) -> dict[str, Any]:
        return {
            "shapes": put(mark.specimens, _SPECIMENS)
            | put(mark.neurons, _NEURONS)
            | put(mark, _VIEWS),
            "order": mark.neurons.order,
            "typeset": mark.specimens.typeset,
            "usual": mark.usual._asdict(),
            "examples": mark.examples,
            "drawn": mark.drawn,
            "curve": mark.curve,
            "detector": mark.detector
            and {
                "hidden": put(mark.detector.hidden, _NEURONS),
                "output": put(mark.detector, _DETECTOR),
            },
        }

    catalog = {
        "engine": model.engine,
        "thresholds": asdict(model.thresholds),
        "senders": [
            {
                "name": sender.name,
                "repeats": sender.repeats,
                "settings": vars(sender.settings),
                "examples": [vars(example) for example in sender.examples],
                "marks": [entry(mark) for mark in sender.marks],
            }
            for sender in model.senders.values()
        ],
        "ignored": [entry(mark) for mark in model.ignored],
    }
    return catalog, {name: np.concatenate(arrays) for name, arrays in pieces.items()}


def restore(catalog: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    """Raises `KeyError`, `TypeError` or `ValueError` where the two do not fit together."""
    for name in arrays.keys() - {"places"}:
        _require(np.isfinite(arrays[name]).all())
    taken: dict[str, int] = defaultdict(int)

    def take(shapes: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        found = {}
        for name in names:
            shape = shapes[name]
            start, taken[name] = taken[name], taken[name] + math.prod(shape)
            found[name] = arrays[name][start : taken[name]].reshape(shape)
        return found

    def detector(hidden: Mapping[str, Any], output: Mapping[str, Any]) -> Network:
        return Network(Layer(**take(hidden, _NEURONS)), **take(output, _DETECTOR))

    def mark(entry: Mapping[str, Any]) -> Mark:
        restored = Mark(
            Specimens(**take(entry["shapes"], _SPECIMENS), typeset=entry["typeset"]),
            Layer(**take(entry["shapes"], _NEURONS), order=entry["order"]),
            **take(entry["shapes"], _VIEWS),
            usual=Usual(**entry["usual"]),
            examples=tuple(entry["examples"]),
            drawn=entry["drawn"],
            curve=tuple(entry["curve"]),
            detector=entry["detector"] and detector(**entry["detector"]),
        )
        _check(restored)
        return restored

    senders = {
        entry["name"]: Sender(
            entry["name"],
            tuple(map(mark, entry["marks"])),
            tuple(Example(**example) for example in entry["examples"]),
            Settings(**entry["settings"]),
            entry["repeats"],
        )
        for entry in catalog["senders"]
    }
    for name, sender in senders.items():
        shown = {example for mark in sender.marks for example in mark.examples}
        _require(
            isinstance(name, str) and sender.marks and shown <= {e.id for e in sender.examples}
        )
    ignored = tuple(map(mark, catalog["ignored"]))
    return Model(senders, ignored, Thresholds(**catalog["thresholds"]), Engine(catalog["engine"]))


def _check(mark: Mark) -> None:
    """Checksums find damage, but not a file that another program wrote wrongly."""
    specimens, neurons = mark.specimens, mark.neurons.neurons
    count, height, width, channels = specimens.crops.shape
    left, top, right, bottom = specimens.box.tolist()
    _require(count and channels == 3 and specimens.crops.dtype == np.uint8)
    _require(0 <= left < right <= width and 0 <= top < bottom <= height)
    _require(specimens.places.shape == (count, 4) and specimens.parts.shape[1:] == (4,))
    _require(
        specimens.colored.shape == specimens.banded.shape == specimens.contrasts.shape == (count,)
    )
    _require(specimens.colored.dtype == bool and neurons and mark.neurons.inputs == windows.INPUTS)
    _require(mark.views.shape == (neurons, 4) and mark.levels.shape == (neurons,))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The catalog and the arrays do not make a model.")
