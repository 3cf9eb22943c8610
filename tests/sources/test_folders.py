import os
from pathlib import Path

import pytest

from logo_classifier.errors import UsageError
from logo_classifier.sources.folders import find_documents


def make(folder, *names, content=b"x"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def found_in(folder):
    found = find_documents([folder])
    return [Path(path).relative_to(folder).as_posix() for path in found.documents], found.skipped


@pytest.mark.parametrize("kind", [str, Path])
def test_a_lone_path_is_one_path(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.jpg").touch()
    assert find_documents(kind("in")).documents == (str(Path("in/a.jpg")),)


def test_documents_come_in_natural_order_at_any_depth(tmp_path):
    names = ["a/deep/er/1.pdf", "B²/x.tif", "scan2.png", "SCAN10.JPG"]
    make(tmp_path, *names)
    assert found_in(tmp_path) == (names, 0)


def test_hidden_files_pass_silently_and_other_kinds_are_counted(tmp_path):
    make(tmp_path, "Thumbs.db", "._a.jpg", ".git/a.png", "@eaDir/a.jpg", "notes.txt", "a.jpg")
    make(tmp_path, "fax.001", "b.pdf.part", content=b"%PDF-1.4")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert found_in(tmp_path) == (["a.jpg", "fax.001"], 3)


def test_links_are_followed_once_and_broken_ones_are_not_lost(tmp_path):
    make(tmp_path, "in/a.jpg", "elsewhere/b.jpg")
    for name, target in [("loop", "."), ("more", "../elsewhere"), ("gone.pdf", "x"), ("z", "z")]:
        (tmp_path / "in" / name).symlink_to(target)
    assert found_in(tmp_path / "in") == (["a.jpg", "gone.pdf", "more/b.jpg", "z"], 0)


def test_a_folder_that_cannot_be_listed_is_reported_in_its_place(tmp_path, monkeypatch):
    make(tmp_path, "a.jpg", "private/b.jpg", "z.jpg")
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda p: scandir(p + "?" if p.endswith("private") else p))
    assert found_in(tmp_path) == (["a.jpg", "private", "z.jpg"], 0)


def test_a_named_file_is_always_tried_as_it_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(tmp_path, ".notes.txt", "a.jpg")
    assert find_documents(["a.jpg", "./.notes.txt", "a.jpg"]).documents == ("a.jpg", "./.notes.txt")
    for missing in ("b.jpg", ""):
        with pytest.raises(UsageError, match="no file or folder"):
            find_documents(["a.jpg", missing])
