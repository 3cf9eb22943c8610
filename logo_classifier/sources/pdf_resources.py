"""Removes from a PDF what its pages list but do not draw.

Many writers give all pages one list of images, fonts and patterns, and PDFium copies a page with
that whole list. One sender's letter would then hold everyone else's, unseen. qpdf's own pruning
leaves patterns, gradients and masks, and whatever those list in turn.
"""

import re
from typing import Any, BinaryIO
from urllib.parse import unquote

import pikepdf
from pikepdf import Array, Dictionary, Object, Stream

# Color spaces stay, since some apply without being named.
_PRUNED = ("/ExtGState", "/Font", "/Pattern", "/Properties", "/Shading", "/XObject")
# This also finds names in strings and comments, which at worst keeps too much.
_NAME = re.compile(rb"/[^\0\t\n\f\r ()<>\[\]{}/%]*")

_Use = tuple[str, str]
"""A kind of resource, and a name."""


def prune(source: BinaryIO, target: BinaryIO) -> None:
    """Copy a PDF without its unused resources. No stream is compressed anew."""
    with pikepdf.open(source) as pdf:
        done: dict[tuple[int, int], set[_Use]] = {}
        for page in pdf.pages:
            _prune(page.obj, done)
        pdf.save(
            target,
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            deterministic_id=True,
        )


def _prune(drawing: Object, done: dict[tuple[int, int], set[_Use]]) -> set[_Use]:
    """Shorten the list of a page, a form, a tiling pattern or a font of drawn glyphs.

    Returns what it names but does not list. Viewers look for that in the list around it.
    """
    if drawing.is_indirect and drawing.objgen in done:
        return done[drawing.objgen]
    unlisted = done[drawing.objgen] = set()
    resources = _entries(drawing.get("/Resources"))
    listed = {kind: _entries(resources.get(kind)) for kind in _PRUNED}
    kept = {kind: Dictionary() for kind in _PRUNED if kind in resources}
    pending = {(kind, name) for name in _names_in(drawing) for kind in _PRUNED}
    for part in _unnamed_parts(drawing):
        pending |= _prune(part, done)
    seen: set[_Use] = set()
    while pending:
        kind, name = use = pending.pop()
        seen.add(use)
        if (resource := listed[kind].get(name)) is None:
            unlisted.add(use)
            continue
        kept[kind][name] = resource
        if (inner := _drawing_of(resource)) is not None:
            pending |= _prune(inner, done) - seen
    if resources:
        drawing["/Resources"] = Dictionary(resources | kept)
    return unlisted


def _names_in(drawing: Object) -> set[str]:
    """The names in a drawing's instructions, spelled as pikepdf spells keys."""
    contents = drawing.get("/Contents")
    parts = (drawing, contents, *_items(contents))
    code = b"\n".join(part.read_bytes() for part in parts if isinstance(part, Stream))
    names = set(_NAME.findall(code))
    return {unquote(name.replace(b"#", b"%"), errors="surrogateescape") for name in names}


def _drawing_of(resource: Object) -> Object | None:
    """The drawing that a resource is, or that it masks with."""
    entries = _entries(resource)
    if entries.get("/Subtype") in ("/Form", "/Type3") or entries.get("/PatternType") == 1:
        return resource
    mask = _entries(entries.get("/SMask")).get("/G")
    return mask if isinstance(mask, Stream) else None


def _unnamed_parts(drawing: Object) -> list[Object]:
    """A font's glyphs, or the forms that show a page's annotations in each of their states."""
    parts = list(_entries(drawing.get("/CharProcs")).values())
    for annotation in _items(drawing.get("/Annots")):
        for look in _entries(_entries(annotation).get("/AP")).values():
            parts += [look] if isinstance(look, Stream) else _entries(look).values()
    return [part for part in parts if isinstance(part, Stream)]


def _entries(value: object) -> dict[str, Any]:
    """Viewers take anything else in a dictionary's place for an empty one."""
    return dict(value.items()) if isinstance(value, Dictionary | Stream) else {}


def _items(value: object) -> list[Object]:
    return list(value) if isinstance(value, Array) else []
