import csv
import io
import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from logo_classifier import locations
from tests.cli.commands import run
from tests.model.pages import BANK, INBOX, STRANGERS, TRUTH, letter

JSONL = "--format", "jsonl"
FIELDS = "file page status sender score reason message width height box candidates"


def test_the_samples_give_the_same_rows_with_any_number_of_jobs():
    # Up to 32 pages are classified by the command's own process.
    alone = run("classify", "--samples", *JSONL, "--jobs", 1)
    spread = run("classify", locations.SAMPLES / "examples", "--samples", *JSONL, "--jobs", 2)
    assert spread.rows[60:] == alone.rows
    assert {(Path(r["file"]).name, r["page"], r["sender"]) for r in alone.rows} == set(TRUTH)
    assert (alone.status, " ".join(alone.rows[0])) == (0, FIELDS)
    assert alone.err == "20 pages accepted, 7 rejected.\n"


def test_bad_files_get_a_row_each_and_the_rest_carry_on(tmp_path):
    whole = letter(BANK).read_bytes()
    files = {"1.jpg": whole[:9000], "2.png": b"", "3.jpg": whole, "a.txt": b"x", ".4.jpg": b"x"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = run("classify", tmp_path, *JSONL)
    assert [(r["status"], r["reason"], r["page"]) for r in done.rows] == [
        ("error", "damaged", None),
        ("error", "empty", None),
        ("accepted", None, 1),
    ]
    assert (done.status, done.rows[0]["score"]) == (1, None)
    assert "2 files unreadable, 1 unsupported file skipped" in done.err
    assert "the sample model is used" in done.err
    assert not locations.data_folder().exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_stay_text_in_every_format(tmp_path, sample_model, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=1+1.jpg", "請求書 [b]<b>.jpg", os.fsdecode(b"caf\xe9.jpg"), "a\n\x1b[2J.jpg"]
    for name in names:
        shutil.copy(letter(BANK), name)
    run("senders", "rename", BANK, "@Söhne", "--model", sample_model)
    words = "classify", *names, "--model", sample_model
    assert [(r["file"], r["sender"]) for r in run(*words, *JSONL).rows] == [
        (name, "@Söhne") for name in names
    ]
    row = next(csv.DictReader(io.StringIO(run(*words, "--format", "csv").out, newline="")))
    assert (" ".join(row), row["file"], row["sender"]) == (FIELDS, "'=1+1.jpg", "'@Söhne")
    table = run(*words).out
    assert (len(table.splitlines()), names[1] in table, "\x1b" in table) == (5, True, False)


def test_thresholds_and_the_model_variable(sample_model, monkeypatch):
    monkeypatch.setenv(locations.MODEL_VARIABLE, str(sample_model))
    done = run("classify", letter(BANK), STRANGERS[0], "--upper", 1, "--lower", 0.3, *JSONL)
    assert [row["reason"] for row in done.rows] == ["weak", "unknown"]
    assert (done.status, "sample model" in done.err) == (0, False)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ((), "Name a file or folder"),
        (("missing.pdf",), "no file or folder missing.pdf"),
        ((".",), "no documents"),
        ((INBOX, "--model", "missing.h5"), "no model at missing.h5"),
        ((INBOX, "--model", STRANGERS[0]), "not a logo-classifier model"),
        ((INBOX, "--upper", 0.2, "--lower", 0.4), "must not exceed"),
        ((INBOX, "--jobs", 0), "--jobs"),
    ],
)
def test_a_wrong_call_has_status_2_and_no_rows(tmp_path, monkeypatch, words, complaint):
    monkeypatch.chdir(tmp_path)
    done = run("classify", *words)
    assert (done.status, done.out, list(tmp_path.iterdir())) == (2, "", [])
    assert complaint in done.err


def test_a_page_is_recognized_however_it_was_saved(tmp_path):
    page = Image.open(letter(BANK))
    bilevel = page.convert("L").point(lambda level: 255 * (level > 200), "1")
    turned = Image.Exif()
    turned[0x0112] = 6
    page.rotate(90, expand=True).save(tmp_path / "exif.jpg", exif=turned)
    page.convert("CMYK").save(tmp_path / "cmyk.jpg")
    page.quantize(64).save(tmp_path / "palette.gif")
    page.resize((page.width * 4, page.height * 4)).save(tmp_path / "large.jpg")
    page.save(tmp_path / "poster.pdf", resolution=20)
    page.save(tmp_path / "page.bmp")
    bilevel.resize((1728, 1174)).save(tmp_path / "fax.tif", compression="group3", dpi=(204, 98))
    assert [row["sender"] for row in run("classify", tmp_path, *JSONL).rows] == [BANK] * 7


@pytest.mark.skipif("LOGO_CLASSIFIER_DATA" not in os.environ, reason="needs the real documents")
def test_files_from_other_projects():
    folder = Path(os.environ["LOGO_CLASSIFIER_DATA"], "formats")
    rows = run("classify", folder, *JSONL).rows
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        for expected in csv.DictReader(file):
            own = [row for row in rows if Path(row["file"]).name == expected["file"]]
            if expected["outcome"] != "read":
                assert [row["status"] for row in own] == ["error"], expected
                continue
            assert [row["status"] for row in own] == ["rejected"] * int(expected["pages"]), expected
            ratio = own[0]["width"] / own[0]["height"]
            shape = "landscape" if ratio > 1.02 else "portrait" if ratio < 0.98 else "square"
            assert shape == expected["shape"], expected
