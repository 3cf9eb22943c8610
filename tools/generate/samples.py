"""The sample pages that ship with the product."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tools.generate import handwork
from tools.generate.camera import photograph
from tools.generate.chance import stream
from tools.generate.letters import continuation, letter, plain_letter
from tools.generate.page import Page, save
from tools.generate.paper import Paper
from tools.generate.rows import Cast, distinct_cast
from tools.generate.scanner import Scanner
from tools.generate.sets import logo_source
from tools.generate.tables import write_table

_SEED = 2
_EXAMPLES = 3
# Noise and resolution are what make files large, and the samples travel in the wheel.
_SCANNER = Scanner(dpi=120, skew=(0, 1.2), shift=2.5, brightness=0.03, noise=0)
_FAX = Scanner(mode="bilevel", brightness=0.03, noise=6)
_QUALITY = 55
_PHOTO_QUALITY = 75

_Sheet = tuple[Page, str, str]  # with its sender and kind


def sample_cast() -> Cast:
    """The 20 sample senders, and 12 strangers."""
    cast = distinct_cast(logo_source(None, _SEED), 20, 12, _SEED)
    larger = [replace(own, side=22 + (own.side - 16) / 2) for own in cast.taught + cast.strangers]
    return replace(cast, taught=larger[:20], strangers=larger[20:])


def _inbox(cast: Cast) -> Iterator[tuple[str, list[_Sheet]]]:
    rng = stream(_SEED, "inbox")
    for number, own in enumerate(cast.taught[:14], 1):
        paper = letter(own, rng)
        if number % 5 == 0:
            handwork.stamp(paper, 128 + 66j, handwork.STAMP_INKS[0], rng)
        scanner = replace(
            _SCANNER, turns=(2,) if number == 7 else (0,), mode="gray" if number == 9 else "color"
        )
        yield f"scan-{number:02}.jpg", [(scanner(paper, rng), own.logo.name, "logo")]
    for number, own in enumerate(cast.taught[14:18], 1):
        yield (
            f"photo-{number:02}.jpg",
            [(photograph(letter(own, rng), rng), own.logo.name, "photo")],
        )
    files = (("fax.tif", _FAX), ("two-pages.pdf", _SCANNER))
    for (name, scanner), own in zip(files, cast.taught[18:], strict=True):
        first, second = scanner(letter(own, rng), rng), scanner(continuation(own, 2, rng), rng)
        yield name, [(first, own.logo.name, "logo"), (second, "", "plain")]
    for number, own in enumerate(cast.strangers[:3], 1):
        yield f"stranger-{number:02}.jpg", [(_SCANNER(letter(own, rng), rng), "", "stranger")]
    yield "no-logo.jpg", [(_SCANNER(plain_letter(cast.strangers[3], rng), rng), "", "plain")]
    yield "blank.jpg", [(_SCANNER(Paper(), rng), "", "blank")]


def write_samples(out: Path) -> None:
    """Write examples/<sender>/, inbox/ and truth.csv, over those of an earlier run."""
    cast = sample_cast()
    for own in cast.taught:
        rng, folder = stream(_SEED, own.logo.name), out / "examples" / own.logo.name
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(1, _EXAMPLES + 1):
            save([_SCANNER(letter(own, rng), rng)], folder / f"letter-{number}.jpg", _QUALITY)
    (out / "inbox").mkdir(exist_ok=True)
    truth = []
    for name, sheets in _inbox(cast):
        quality = _PHOTO_QUALITY if name.startswith("photo") else _QUALITY
        save([page for page, _, _ in sheets], out / "inbox" / name, quality)
        truth += [(name, number, *sheet[1:]) for number, sheet in enumerate(sheets, 1)]
    write_table(out / "truth.csv", ("file", "page", "sender", "kind"), sorted(truth))
