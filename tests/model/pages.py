"""The sample senders' pages, by name."""

import csv

import numpy as np

from logo_classifier import Lesson, Recognizer, locations
from logo_classifier.model import format
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach
from logo_classifier.sources.documents import read_page

INBOX, EXAMPLES = locations.SAMPLES / "inbox", locations.SAMPLES / "examples"
BANK, FREIGHT, WATER = "Lindenmoor Bank", "Birchfield Freight", "Aspenfield Water"
with (locations.SAMPLES / "truth.csv").open(encoding="utf-8") as _file:
    TRUTH = [(r["file"], int(r["page"]), r["sender"] or None) for r in csv.DictReader(_file)]
STRANGERS = sorted(INBOX.glob("stranger-*"))


def examples(sender):
    return sorted((EXAMPLES / sender).iterdir())


def lessons(sender):
    return [Lesson(path) for path in examples(sender)]


def letter(sender):
    """A page of the sender's that is not among the examples."""
    return next(INBOX / file for file, _, own in TRUTH if own == sender)


def pixels(path):
    return read_page(path).pixels


def taught(*senders, **options):
    return teach(Model(), {sender: lessons(sender) for sender in senders}, **options)[0]


def answers(model, *paths):
    recognizer = Recognizer(model)
    return [recognizer.classify_file(path)[0].sender for path in paths]


def weights(sender):
    """All that is stored of a sender, in a form that compares bit for bit."""
    catalog, arrays = format.flatten(Model({sender.name: sender}))
    return catalog["senders"], {name: np.float64(array).tobytes() for name, array in arrays.items()}


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}
