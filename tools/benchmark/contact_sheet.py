"""Pages side by side, to see at a glance what failed."""

import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from logo_classifier import Result
from logo_classifier.sources.page import Page

_WIDTH, _HEIGHT, _CAPTION = 400, 480, 76
_ACROSS, _DOWN = 5, 2


class ContactSheets:
    """Writes `<stem>-1.png` and onward, each as soon as it gains a page."""

    def __init__(self, stem: Path) -> None:
        self._stem, self._count = stem, 0
        self._tiles: list[Image.Image] = []

    def add(self, page: Page, result: Result, caption: str) -> None:
        number, place = divmod(self._count, _ACROSS * _DOWN)
        self._count += 1
        self._tiles[place:] = [_tile(page, result, caption)]
        size = _WIDTH * min(place + 1, _ACROSS), (_HEIGHT + _CAPTION) * (place // _ACROSS + 1)
        sheet = Image.new("RGB", size, "white")
        for index, tile in enumerate(self._tiles):
            sheet.paste(tile, (index % _ACROSS * tile.width, index // _ACROSS * tile.height))
        sheet.save(f"{self._stem}-{number + 1}.png", compress_level=1)


def _tile(page: Page, result: Result, caption: str) -> Image.Image:
    picture = Image.fromarray(page.pixels).convert("RGB")
    picture.thumbnail((_WIDTH - 8, _HEIGHT))
    if result.box:
        x, y, width, height = (length * picture.width / page.width for length in result.box)
        ImageDraw.Draw(picture).rectangle(
            (x - 2, y - 2, x + width + 2, y + height + 2), None, "red"
        )
    tile = Image.new("RGB", (_WIDTH, _HEIGHT + _CAPTION), "#444")
    tile.paste(picture, (4, _CAPTION))
    ImageDraw.Draw(tile).text((4, 4), textwrap.fill(caption, 58), font=ImageFont.load_default(13))
    return tile
