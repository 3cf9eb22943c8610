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
from logo_classifier.vision.likeness import Usual

_SPECIMENS = "crops", "box", "parts", "places", "colored", "contrasts"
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
        return Mark(
            Specimens(**take(entry["shapes"], _SPECIMENS), typeset=entry["typeset"]),
            Layer(**take(entry["shapes"], _NEURONS), order=entry["order"]),
            **take(entry["shapes"], _VIEWS),
            usual=Usual(**entry["usual"]),
            examples=tuple(entry["examples"]),
            drawn=entry["drawn"],
            curve=tuple(entry["curve"]),
            detector=entry["detector"] and detector(**entry["detector"]),
        )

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
    ignored = tuple(map(mark, catalog["ignored"]))
    return Model(senders, ignored, Thresholds(**catalog["thresholds"]), Engine(catalog["engine"]))
