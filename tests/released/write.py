"""Writes a small mailroom that uses every part of the model format and of the journal.

Run it once for a release, with that release's code, and keep the result beside this file:

    python tests/released/write.py /tmp/mailroom
"""

import os
import shutil
import sys
from pathlib import Path

from PIL import Image

from logo_classifier import Box, Lesson, ModelFile, Recognizer, locations
from logo_classifier.batch.workers import open_pool
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.review import Desk, is_waiting
from logo_classifier.filing.sorting import Sorter
from logo_classifier.filing.undo import undo
from logo_classifier.model import editing

BANK, FREIGHT, WATER = "Lindenmoor Bank", "Birchfield / Freight", "Aspenfield Water"
SCANNED = 1_700_000_000


def sample(name):
    return locations.SAMPLES / "inbox" / f"{name}.jpg"


def example(sender):
    return Lesson(locations.SAMPLES / "examples" / sender / "letter-1.jpg")


def teach(file):
    file.teach({FREIGHT: [example("Birchfield Freight")]}, engine="grbf")
    file.teach({BANK: [Lesson(sample("scan-03"), Box(125, 43, 223, 75))]}, engine="wrbf")
    file.teach({"Stamp": [example("Pebblereach Foods")]}, upper=0.55, lower=0.25)
    file.update(lambda model: editing.ignore_mark(model, "Stamp", 0))
    file.update(lambda model: editing.set_repeats(model, BANK, True))


def scan(path, *names):
    first, *more = (Image.open(sample(name)) for name in names)
    pages = {"save_all": True, "append_images": more, "resolution": 120} if more else {}
    first.save(path, quality=20, optimize=True, **pages)
    os.utime(path, (SCANNED, SCANNED))
    return str(path)


def file_mail(file, inbox, out, pool):
    def sort(*paths, **options):
        list(Sorter(Cabinet(out), pool, **options).sort(Recognizer(file.load()), paths))

    Cabinet(out).journal.begin()
    sort(scan(inbox / "bank.jpg", "scan-03"))
    # Something in the way of its folder cancels a step.
    (out / "_review").touch()
    sort(water := scan(inbox / "water.jpg", "scan-04"))
    (out / "_review").unlink()
    (torn := inbox / "torn.jpg").write_bytes(sample("scan-01").read_bytes()[:2000])
    os.utime(torn, (SCANNED, SCANNED))
    stack = scan(inbox / "stack.pdf", "scan-02", "scan-04")
    sort(water, stack, str(torn), move=True, split=True)
    desk = Desk(out)
    first, *others = filter(is_waiting, desk.records())
    desk.correct(first, WATER, file)
    list(desk.recheck(Recognizer(file.load()), others, pool, is_in_hand=lambda path: True))
    sort(scan(inbox / "blank.jpg", "blank"), move=True)
    list(undo(out))


def main(folder):
    (folder / "inbox").mkdir(parents=True)
    teach(file := ModelFile(folder / "model.h5"))
    with open_pool(1) as pool:
        file_mail(file, folder / "inbox", folder / "filed", pool)
    shutil.rmtree(file.album.folder)
    for spare in [*folder.glob("model.h5.*"), *folder.rglob("lock")]:
        spare.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
