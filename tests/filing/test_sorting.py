import os
import struct
from pathlib import Path

import pytest
from PIL import Image

from logo_classifier import Recognizer
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.sorting import Sorter
from logo_classifier.model import editing
from logo_classifier.sources.documents import read_pages
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, scan, shared_list_pdf, stack


@pytest.fixture
def sort(tmp_path, pool, sample_recognizer):
    def run(paths, recognizer=sample_recognizer, dry_run=False, **options):
        sorter = Sorter(Cabinet(tmp_path / "out", dry_run), pool, **options)
        return [
            (r.action, r.result.reason, r.destination and r.destination.parent.name, r.span)
            for r in sorter.sort(recognizer, paths)
        ]

    return run


def test_every_kind_of_file_has_its_outcome_once(sort, tmp_path):
    paths = deliver(
        tmp_path / "in",
        a_jpg=scan("bank"),
        twin_jpg=scan("bank"),
        odd_jpg=scan("stranger"),
        half_jpg=scan("freight")[:9000],
        back_pdf=stack("PDF", "blank", "freight", "plain"),
        two_pdf=stack("PDF", "bank", "stranger"),
    )
    plan = sort(paths, move=True, dry_run=True)
    assert not (tmp_path / "out").exists()
    assert sort(paths, move=True) == plan
    assert plan == [
        ("moved", None, BANK, "1"),
        ("duplicate", None, BANK, "1"),
        ("moved", "unknown", "_review", "1"),
        ("left", "damaged", None, None),
        ("moved", None, FREIGHT, "1-3"),
        ("moved", "mixed", "_review", "1-2"),
    ]
    assert sorted(contents(tmp_path / "in")) == ["half.jpg", "twin.jpg"]
    assert sort([paths[1], paths[3]], move=True) == []


def test_a_fresh_file_is_neither_moved_nor_called_damaged(sort, tmp_path):
    paths = deliver(tmp_path / "in", a_jpg=scan("bank"), half_jpg=scan("bank")[:9000])
    for path in paths:
        os.utime(path)
    assert sort(paths, move=True) == [("waiting", "unfinished", None, None)] * 2


def test_files_that_another_program_takes_are_no_fault(tmp_path, pool, sample_recognizer):
    paths = deliver(tmp_path / "in", listed_jpg=scan("bank"), admitted_jpg=scan("freight"))
    Path(paths[0]).unlink()
    lost_drive = str(tmp_path / "share" / "scan.jpg")
    records = Sorter(Cabinet(tmp_path / "out"), pool).sort(sample_recognizer, [*paths, lost_drive])
    first = next(records)
    Path(paths[1]).unlink()
    assert [(r.action, "has gone" in r.message) for r in (first, *records)] == [
        ("waiting", True),
        ("waiting", True),
        ("left", False),
    ]


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_a_split_gives_each_page_once_and_unchanged(kind, sort, tmp_path):
    pages = "bank", "blank", "plain", "stranger", "freight", "blank"
    (path,) = deliver(tmp_path / "in", stack_x=stack(kind, *pages))
    assert sort([path], split=True) == [
        ("copied", None, BANK, "1-3"),
        ("copied", "unknown", "_review", "4"),
        ("copied", None, FREIGHT, "5-6"),
    ]
    pieces = sorted((tmp_path / "out").glob("[!.]*/*"), key=lambda piece: piece.name)
    came_out = [page.pixels.tobytes() for piece in pieces for page in read_pages(piece)]
    assert came_out == [page.pixels.tobytes() for page in read_pages(path)]


def test_a_repeating_logo_sends_its_run_to_review(sort, tmp_path, sample_recognizer):
    paths = deliver(tmp_path / "in", stack_pdf=stack("PDF", "bank", "bank", "freight"))
    recognizer = Recognizer(editing.set_repeats(sample_recognizer.model, BANK, True))
    assert sort(paths, recognizer, split=True) == [
        ("copied", "cut", "_review", "1-2"),
        ("copied", None, FREIGHT, "3"),
    ]


def test_no_sender_gets_the_scan_of_another_inside_a_piece(sort, tmp_path):
    paths = deliver(tmp_path / "in", stack_pdf=shared_list_pdf("bank", "freight"))
    assert [row[2:] for row in sort(paths, split=True)] == [(BANK, "1"), (FREIGHT, "2")]
    for sender, held in (BANK, [True, False]), (FREIGHT, [False, True]):
        (piece,) = (tmp_path / "out" / sender).iterdir()
        assert [scan(kind) in piece.read_bytes() for kind in ("bank", "freight")] == held


def test_a_letter_that_is_in_a_stack_twice_is_filed_twice(sort, tmp_path):
    paths = deliver(tmp_path / "in", stack_pdf=stack("PDF", *["bank", "plain"] * 2))
    assert [row[2:] for row in sort(paths, split=True)] == [(BANK, "1-2"), (BANK, "3-4")]


def test_an_old_style_jpeg_tiff_goes_to_review_whole(sort, tmp_path):
    pages = [scan("bank"), scan("freight")]
    tiff = b"II*\0" + struct.pack("<I", 8)
    for number, jpeg in enumerate(pages, 1):
        (source,) = deliver(tmp_path, page_jpg=jpeg)
        width, height = Image.open(source).size
        at = len(tiff) + 2 + 12 * 11 + 4
        jpeg += b"\0" * (len(jpeg) % 2)
        tags = {256: width, 257: height, 258: 8, 259: 6, 262: 6, 273: at, 277: 3, 278: height}
        tags |= {279: len(jpeg), 513: at, 514: len(jpeg)}
        entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        following = at + len(jpeg) if number < len(pages) else 0
        tiff += struct.pack("<H", len(tags)) + entries + struct.pack("<I", following) + jpeg
    paths = deliver(tmp_path / "in", old_tif=tiff)
    assert sort(paths, split=True, move=True) == [("moved", "unsplit", "_review", "1-2")]
    assert (tmp_path / "out/_review/old.tif").read_bytes() == tiff
