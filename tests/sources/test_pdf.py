"""A scan is decoded directly only where that gives what a viewer shows."""

from concurrent.futures import ThreadPoolExecutor

import pikepdf
import pypdfium2
import pytest

from logo_classifier.errors import Fault, UnreadableFileError
from logo_classifier.sources.documents import open_document, read_page, read_pages
from tests.sources.encoding import difference, encode, letter, numbered, shade

DRAW = b"q 300 0 0 424 0 0 cm /Scan Do Q "


def stream(keys, data):
    return b"<<%b/Length %d>>stream\n%b\nendstream" % (keys, len(data), data)


def assemble(objects, trailer=b""):
    size = len(objects) + 1
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % size
    for number, text in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, text)
    ending = b"trailer<</Root 1 0 R/Size %d%b>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        trailer,
        len(body),
    )
    return body + table + ending


def scan_pdf(content=DRAW, image=b"", page=b"", trailer=b"", catalog=b""):
    picture = b"/Subtype/Image/BitsPerComponent 8/Width %d/Height %d/ColorSpace/Device%b"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%b>>" % catalog,
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 424]/Contents 4 0 R%b/Resources" % page
        + b"<</XObject<</Scan 5 0 R>>/Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        stream(b"", content),
        stream(
            picture % (600, 848, b"RGB") + b"/Filter/DCTDecode" + image,
            encode(letter((600, 848)), "JPEG"),
        ),
        stream(picture % (1, 1, b"Gray"), b"\0"),
        b"<</Subtype/Widget/FT/Tx/T(name)/V(Ann)/F 4/Rect[0 0 300 200]/AP<</N 8 0 R>>>>",
        stream(b"/Subtype/Form/BBox[0 0 300 200]", b"0 0 300 200 re f"),
    ]
    return assemble(objects, trailer)


PLAIN = {
    "scan": {},
    "searchable": {"content": DRAW + b"BT 3 Tr /F 90 Tf 9 9 Td (Dear) Tj ET"},
    "identity decode": {"image": b"/Decode [0 1 0 1 0 1]"},
    **{f"rotate {angle}": {"page": b"/Rotate %d" % angle} for angle in (90, 180, 270)},
}
ALTERED = {
    "covered": {"content": DRAW + b"1 g 0 300 300 124 re f"},
    "written on": {"content": DRAW + b"BT /F 150 Tf 9 9 Td (Dear) Tj ET"},
    "clipped": {"content": b"0 0 300 200 re W n " + DRAW},
    "mirrored": {"content": b"-300 0 0 424 300 0 cm /Scan Do"},
    "small": {"content": b"150 0 0 212 0 0 cm /Scan Do"},
    "cropped": {"page": b"/CropBox[0 0 300 200]"},
    "inverted": {"image": b"/Decode[1 0 1 0 1 0]"},
    "masked": {"image": b"/SMask 6 0 R"},
    "annotated": {"page": b"/Annots[<</Subtype/Square/Rect[0 300 300 424]/IC[0 0 0]/F 4>>]"},
}


@pytest.mark.parametrize("case", PLAIN | ALTERED)
def test_a_page_is_what_a_viewer_shows(case, tmp_path):
    path = tmp_path / "scan.pdf"
    path.write_bytes(scan_pdf(**(PLAIN | ALTERED)[case]))
    page = read_page(path, 1, 120_000)
    with pypdfium2.PdfDocument(path) as viewer:
        assert (page.width, page.height) == viewer[0].get_size()
        assert difference(page.pixels, viewer[0].render(scale=2).to_pil()) < 3
    area = page.pixels.shape[0] * page.pixels.shape[1]
    assert area == pytest.approx(300 * 424 if case in PLAIN else 1.3 * 120_000, rel=0.01)


def test_an_extracted_page_keeps_what_was_filled_in(tmp_path):
    form = scan_pdf(page=b"/Annots[7 0 R]", catalog=b"/AcroForm<</Fields[7 0 R]>>")
    (tmp_path / "form.pdf").write_bytes(form)
    with open_document(tmp_path / "form.pdf") as document:
        (tmp_path / "part.pdf").write_bytes(document.extract([1]))
    assert read_page(tmp_path / "part.pdf", 1, 5000).pixels[-30:].mean() < 5


def shared_list_pdf(form_list, inherited):
    """Three pages with one list. Each draws a tiny image, and a form that draws a second one."""
    image = b"/Subtype/Image/BitsPerComponent 8/ColorSpace/DeviceGray/Width 8/Height 1"
    names, parts, shared = b"", [], b"/Resources 3 0 R"
    for n in range(3):
        first = 4 + 5 * n
        names += b"/A%d %d 0 R/B%d %d 0 R/F%d %d 0 R" % (n, first, n, first + 1, n, first + 2)
        own = b"/Resources<</XObject<</B%d %d 0 R>>>>" % (n, first + 1)
        parts += [
            stream(image, b"direct-%d" % n),
            stream(image, b"nested-%d" % n),
            stream(
                b"/Subtype/Form/BBox[0 0 90 90]"
                + {"own": own, "shared": shared}.get(form_list, b""),
                b"%% drawn-%d\n0 40 %d 9 re f 80 0 0 30 0 60 cm /B%d Do" % (n, 20 + 20 * n, n),
            ),
            stream(b"", b"/F%d Do 80 0 0 30 0 0 cm /A%d Do" % (n, n)),
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 90 90]/Contents %d 0 R%b>>"
            % (first + 3, shared * (not inherited)),
        ]
    tree = b"<</Type/Pages/Count 3/Kids[8 0 R 13 0 R 18 0 R]%b>>" % (shared * inherited)
    return assemble([b"<</Type/Catalog/Pages 2 0 R>>", tree, b"<</XObject<<%b>>>>" % names, *parts])


def streams_of_piece(content, numbers, folder):
    """All that a piece of this PDF holds. Its pages must look as they did, and not be empty."""
    whole, part = folder / "stack.pdf", folder / "part.pdf"
    whole.write_bytes(content)
    with open_document(whole) as document:
        part.write_bytes(document.extract(numbers))
    for number, page in zip(numbers, read_pages(part, 5000), strict=True):
        assert (page.pixels == read_page(whole, number, 5000).pixels).all()
        assert page.pixels.min() < 200
    with pikepdf.open(part) as pdf:
        return b"".join(o.read_bytes() for o in pdf.objects if isinstance(o, pikepdf.Stream))


@pytest.mark.parametrize("numbers", [[2], [1, 3]])
@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.parametrize("form_list", ["own", "shared", "none"])
def test_a_piece_holds_all_that_it_draws_and_no_more(form_list, inherited, numbers, tmp_path):
    held = streams_of_piece(shared_list_pdf(form_list, inherited), numbers, tmp_path)
    for kind in b"direct", b"nested", b"drawn":
        assert [n + 1 for n in range(3) if b"%b-%d" % (kind, n) in held] == numbers


# The kind of resource, its entry, and how a page uses it. X is its name, and @ the drawing.
ROUTES = {
    "pattern": (b"/Pattern", b"@", b"/Pattern cs /X scn 0 0 90 90 re f"),
    "mask": (b"/ExtGState", b"<</SMask<</S/Luminosity/G @>>>>", b"/X gs 0 0 90 90 re f"),
    "glyph": (
        b"/Font",
        b"<</Type/Font/Subtype/Type3/FontBBox[0 0 90 90]/FontMatrix[1 0 0 1 0 0]"
        b"/FirstChar 97/Widths[90]"
        b"/Encoding<</Differences[97/a]>>/CharProcs<</a @>>/Resources 3 0 R>>",
        b"BT /X 1 Tf (a) Tj ET",
    ),
    "stamp": (b"/XObject", b"@", b""),
}


@pytest.mark.parametrize("spelling", [b"N", b"#4E#20", b"\xe9", b"#C3#A9"])
@pytest.mark.parametrize("route", ROUTES)
def test_no_route_to_an_image_brings_other_pages_along(route, spelling, tmp_path):
    kind, entry, use = ROUTES[route]
    image = b"/Subtype/Image/BitsPerComponent 8/ColorSpace/DeviceGray/Width 8/Height 1"
    tiling = b"/PatternType 1/PaintType 1/TilingType 1/XStep 90/YStep 90"
    keys = tiling if route == "pattern" else b"/Subtype/Form/Group<</S/Transparency>>"
    lists, parts = {b"/XObject": b"", kind: b""}, []
    for n in range(2):
        first, name = 4 + 4 * n, b"/%b%d" % (spelling, n)
        drawing = b"%d 0 R" % (first + 1)
        lists[b"/XObject"] += b"/I%d %d 0 R" % (n, first)
        lists[kind] += name + b" " + entry.replace(b"@", drawing)
        code = b"90 0 d0 0 50 9 9 re f " * (route == "glyph") + b"80 0 0 30 0 0 cm /I%d Do" % n
        stamp = b"/Annots[<</Subtype/Stamp/Rect[0 0 90 90]/F 4/AP<</N %b>>>>]" % drawing
        parts += [
            stream(image, b"secret-%d" % n),
            stream(keys + b"/BBox[0 0 90 90]/Resources 3 0 R", code),
            stream(b"", use.replace(b"/X", name)),
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 90 90]/Resources 3 0 R/Contents[%d 0 R]%b>>"
            % (first + 2, stamp * (route == "stamp")),
        ]
    shared = b"<<%b>>" % b"".join(b"%b<<%b>>" % pair for pair in lists.items())
    tree = b"<</Type/Pages/Count 2/Kids[7 0 R 11 0 R]>>"
    content = assemble([b"<</Type/Catalog/Pages 2 0 R>>", tree, shared, *parts])
    held = streams_of_piece(content, [2], tmp_path)
    assert (b"secret-0" in held, b"secret-1" in held) == (False, True)


def test_a_poster_is_drawn_to_the_same_budget(tmp_path):
    (tmp_path / "poster.pdf").write_bytes(encode(letter((600, 848)), "PDF", resolution=5))
    page = read_page(tmp_path / "poster.pdf")
    assert (page.width, page.pixels.shape) == (8640, (1174, 831, 3))


def test_a_password_is_named_as_the_cause(tmp_path):
    key = b"<%b>" % (b"ab" * 32)
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O%b/U%b>>/ID[<00><00>]" % (key, key)
    (tmp_path / "locked.pdf").write_bytes(scan_pdf(trailer=lock))
    with pytest.raises(UnreadableFileError, match="password") as caught:
        read_page(tmp_path / "locked.pdf")
    assert caught.value.reason is Fault.LOCKED


def test_threads_can_read_at_once(tmp_path):
    (tmp_path / "stack.pdf").write_bytes(numbered("PDF", range(20)))
    with ThreadPoolExecutor(4) as threads:
        read = threads.map(
            lambda path: [shade(page) for page in read_pages(path, 5000)],
            [tmp_path / "stack.pdf"] * 8,
        )
        assert list(read) == [list(range(20))] * 8
