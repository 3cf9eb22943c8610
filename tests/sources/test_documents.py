import csv
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps, TiffImagePlugin

from logo_classifier.errors import Fault, UnreadableFileError, UsageError
from logo_classifier.sources import formats
from logo_classifier.sources.documents import open_document, read_page, read_pages
from tests.sources.encoding import difference, encode, letter, numbered, shade

PAGE = letter((600, 848))
GRAY = PAGE.convert("L")
BILEVEL = GRAY.point(lambda level: 255 * (level > 200)).convert("1")
DEEP = Image.fromarray(np.asarray(GRAY).astype(np.uint16) * 257)
INK = np.asarray(GRAY) < 255
CUT_OUT = Image.fromarray(np.dstack([PAGE, np.full(INK.shape, 255, np.uint8)]) * INK[..., None])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "Müller & Söhne 請求書 (1).png"

    def save(content):
        path.write_bytes(content)
        return path

    return save


def fault_of(path):
    with pytest.raises(UnreadableFileError) as caught:
        list(read_pages(path))
    assert caught.value.path == str(path)
    return caught.value.reason


FORMS = {
    "jpeg": (PAGE, "JPEG", {}, PAGE),
    "cmyk": (PAGE.convert("CMYK"), "JPEG", {}, PAGE),
    "progressive": (PAGE, "JPEG", {"progressive": True}, PAGE),
    "gray jpeg": (GRAY, "JPEG", {}, GRAY),
    "broken exif": (PAGE, "JPEG", {"exif": b"Exif\0\0nonsense"}, PAGE),
    "16-bit png": (DEEP, "PNG", {}, GRAY),
    "16-bit tiff": (DEEP, "TIFF", {}, GRAY),
    "float tiff": (Image.fromarray(np.asarray(GRAY, np.float32) / 255), "TIFF", {}, GRAY),
    "transparent": (CUT_OUT, "PNG", {}, PAGE),
    "transparent gray": (CUT_OUT.convert("LA"), "PNG", {}, GRAY),
    "palette": (PAGE.quantize(64), "PNG", {}, PAGE),
    "lzw": (PAGE, "TIFF", {"compression": "tiff_lzw"}, PAGE),
    "group 4": (BILEVEL, "TIFF", {"compression": "group4"}, BILEVEL),
    "webp": (PAGE, "WEBP", {}, PAGE),
    "bmp": (PAGE, "BMP", {}, PAGE),
    "gif": (GRAY, "GIF", {}, GRAY),
    "jpeg 2000": (PAGE, "JPEG2000", {}, PAGE),
    "jpeg 2000 of one level": (GRAY, "JPEG2000", {"num_resolutions": 1}, GRAY),
    "pdf": (PAGE, "PDF", {}, PAGE),
    "bilevel pdf": (BILEVEL, "PDF", {}, BILEVEL),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_same_page_whatever_its_suffix(form, saved, capfd):
    image, kind, options, expected = FORMS[form]
    path = saved(encode(image, kind, **options))
    channels = (3,) if expected.mode == "RGB" else ()
    for floor, shape in [(500_000, (848, 600)), (120_000, (424, 300)), (50_000, (283, 200))]:
        (page,) = read_pages(path, floor)
        assert (page.file, page.number, page.width, page.height) == (str(path), 1, 600, 848)
        assert page.pixels.shape == shape + channels
        assert page.pixels.dtype == np.uint8
        assert page.pixels.flags.carray
        assert difference(page.pixels, expected) < 3
        if channels:
            red, _, blue = page.pixels[shape[0] // 7, shape[1] // 5]
            assert red > 150 > 60 > blue
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_off_file_is_damaged(form, saved, capfd):
    image, kind, options, _ = FORMS[form]
    content = encode(image, kind, **options)
    for share in (0.2, 0.6, 0.97):
        assert fault_of(saved(content[: int(len(content) * share)])) is Fault.DAMAGED
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_a_cut_stack_never_passes_for_a_shorter_one(kind, saved):
    content = numbered(kind, [10, 20, 30])
    for length in range(8, len(content.rstrip(b"\0\n")), 7):
        assert fault_of(saved(content[:length])) is Fault.DAMAGED


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(9))
def test_orientation_is_applied_once(kind, orientation, saved):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = letter((200, 280))
    stored.info["exif"] = exif.tobytes()
    expected = ImageOps.exif_transpose(stored)
    options = {"compression": "tiff_lzw"} if kind == "TIFF" and orientation else {}
    with open_document(saved(encode(stored, kind, exif=exif, **options))) as document:
        for page in (document.page(1), document.page(1)):
            assert (page.width, page.height) == expected.size
            assert difference(page.pixels, expected) < 3


def test_fax_pixels_are_made_square(saved):
    fax = BILEVEL.resize((1728, 1143))
    page = read_page(saved(encode(fax, "TIFF", compression="group3", dpi=(204, 98))))
    assert (page.width, page.height, page.pixels.shape) == (1728, 2379, (1190, 864))
    assert difference(page.pixels, BILEVEL) < 3


def test_a_fax_with_bad_lines_is_read_quietly(saved, capfd):
    content = bytearray(encode(letter().convert("1"), "TIFF", compression="group4"))
    content[3000:3400] = b"\x01" * 400
    assert read_page(saved(content)).width == 1654
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("size", "shape"),
    [((1654, 2339), (1170, 827)), ((1920, 1080), (1080, 1920)), ((9, 5), (5, 9))],
)
def test_the_default_floor(size, shape, saved):
    assert read_page(saved(encode(Image.new("L", size), "JPEG"))).pixels.shape == shape


def test_reduction_averages(saved):
    noise = np.random.default_rng(0).integers(0, 256, (90, 60), np.uint8)
    page = read_page(saved(encode(Image.fromarray(noise), "PNG")), 1, 600)
    assert np.abs(page.pixels - noise.reshape(30, 3, 20, 3).mean((1, 3))).max() <= 1


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_pages_come_in_any_order_and_are_extracted_unchanged(kind, saved, tmp_path):
    with open_document(saved(numbered(kind, range(0, 240, 4)))) as document:
        order = [*range(1, 61), 3, 3, 1, 60]
        assert [shade(document.page(n, 500)) for n in order] == [4 * n - 4 for n in order]
        (tmp_path / "part").write_bytes(document.extract([2, 3, 59]))
        with pytest.raises(UsageError, match="no page 61"):
            document.page(61)
    assert [shade(page) for page in read_pages(tmp_path / "part", 500)] == [4, 8, 232]


@pytest.mark.parametrize(("kind", "options"), [("TIFF", {"compression": "jpeg"}), ("PDF", {})])
def test_extraction_does_not_compress_anew(kind, options, saved, tmp_path):
    with open_document(saved(encode(GRAY.copy(), kind, PAGE.copy(), **options))) as document:
        (tmp_path / "part").write_bytes(document.extract([2]))
        assert np.array_equal(read_page(tmp_path / "part").pixels, document.page(2).pixels)


def test_thumbnails_and_second_views_are_not_pages(saved, tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as writer:
        for level, is_thumbnail in [(10, 1), (20, 0), (30, 1), (40, 0)]:
            Image.new("L", (8, 8), level).save(writer, "TIFF", tiffinfo={254: is_thumbnail})
            writer.newFrame()
    assert [shade(page) for page in read_pages(tmp_path / "scan.tif")] == [20, 40]
    assert len(list(read_pages(saved(encode(PAGE, "MPO", PAGE))))) == 1


def test_each_fault_has_its_reason(saved, tmp_path):
    assert fault_of(saved(b"")) is Fault.EMPTY
    assert fault_of(saved(b"BMW invoices are due")) is Fault.UNSUPPORTED
    assert fault_of(tmp_path / "missing.jpg") is Fault.UNREADABLE
    assert fault_of(tmp_path) is Fault.UNREADABLE
    os.mkfifo(tmp_path / "pipe.jpg")
    assert fault_of(tmp_path / "pipe.jpg") is Fault.UNSUPPORTED


def test_too_many_pixels_are_refused_from_the_header(saved):
    content = bytearray(encode(GRAY, "PNG"))
    content[16:24] = struct.pack(">II", 20_000, 20_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    assert fault_of(saved(content)) is Fault.TOO_LARGE


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_too_many_pages_are_refused(kind, saved, monkeypatch):
    monkeypatch.setattr(formats, "MAX_PAGES", 2)
    assert len(list(read_pages(saved(numbered(kind, [1, 2])), 100))) == 2
    assert fault_of(saved(numbered(kind, [1, 2, 3]))) is Fault.TOO_LARGE


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")  # pytest resets the reader's own filter
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "PDF"]), st.data())
def test_garbled_bytes_give_a_page_or_our_own_error(saved, kind, data):
    content = bytearray(numbered(kind, [90]))
    for position in data.draw(st.lists(st.integers(0, len(content) - 1), max_size=3)):
        content[position] = data.draw(st.integers(0, 255))
    try:
        outcome = read_page(saved(content), 1, 500).pixels.size
    except UnreadableFileError as error:
        outcome = len(error.message)
    assert outcome > 0


@pytest.mark.skipif("LOGO_CLASSIFIER_DATA" not in os.environ, reason="needs the public test files")
def test_files_from_the_wild(capfd):
    folder = Path(os.environ["LOGO_CLASSIFIER_DATA"], "formats")
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        if row["outcome"] == "needs-password":
            assert fault_of(folder / row["file"]) is Fault.LOCKED
            continue
        first, *rest = read_pages(folder / row["file"])
        shape = ["square", "landscape", "portrait"][np.sign(first.width - first.height)]
        assert (1 + len(rest), shape) == (int(row["pages"]), row["shape"]), row["file"]
    with (
        open_document(folder / "old-style-jpeg-compression.tif") as document,
        pytest.raises(UnreadableFileError, match="cannot be split"),
    ):
        document.extract([1])
    assert capfd.readouterr().err == ""
