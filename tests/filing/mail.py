"""Real sample letters, as files that were scanned long ago."""

import io

import pypdfium2
from PIL import Image

from logo_classifier import locations
from tests.filing.inboxes import put
from tests.sources.encoding import encode

BANK, FREIGHT = "Lindenmoor Bank", "Birchfield Freight"
_FILES = {
    "bank": "scan-03",
    "freight": "scan-02",
    "stranger": "stranger-01",
    "plain": "no-logo",
    "blank": "blank",
}


def scan(kind):
    return (locations.SAMPLES / "inbox" / f"{_FILES[kind]}.jpg").read_bytes()


def example(sender, number):
    return (locations.SAMPLES / "examples" / sender / f"letter-{number}.jpg").read_bytes()


def stack(kind, *pages):
    first, *more = (Image.open(io.BytesIO(scan(page))) for page in pages)
    options = {"compression": "jpeg"} if kind == "TIFF" else {"resolution": 150}
    return encode(first, kind, *more, quality=85, **options)


def shared_list_pdf(*pages):
    """As some writers make them: one list of images, of which each page draws one."""
    numbers = range(len(pages))
    names = b"".join(b"/I%d %d 0 R" % (n, 4 + 3 * n) for n in numbers)
    kids = b" ".join(b"%d 0 R" % (6 + 3 * n) for n in numbers)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (len(pages), kids),
        b"<</XObject<<%b>>>>" % names,
    ]
    for n, page in enumerate(map(scan, pages)):
        draw = b"595 0 0 842 0 0 cm /I%d Do" % n
        objects += [
            b"<</Type/XObject/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceRGB"
            % Image.open(io.BytesIO(page)).size
            + b"/BitsPerComponent 8/Filter/DCTDecode/Length %d>>stream\n%b\nendstream"
            % (len(page), page),
            b"<</Length %d>>stream\n%b\nendstream" % (len(draw), draw),
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources 3 0 R/Contents %d 0 R>>"
            % (5 + 3 * n),
        ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % item for item in enumerate(objects, 1))
    whole = io.BytesIO()
    with pypdfium2.PdfDocument(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF") as pdf:
        pdf.save(whole)
    return whole.getvalue()


def deliver(folder, **files):
    """Each keyword is a file's name, with _ for its dot."""
    for name, content in files.items():
        put(folder / name.replace("_", "."), content)
    return [str(folder / name.replace("_", ".")) for name in files]
