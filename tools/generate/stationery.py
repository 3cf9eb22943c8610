"""A sender's stationery: its logo's size and place, its small print, its fonts."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate import typeset, wording
from tools.generate.chance import pick
from tools.generate.logos import Logo
from tools.generate.page import WHITE, Box, Color
from tools.generate.paper import A4, CENTER, GRAY, LEFT, PER_MM, RIGHT, US_LETTER, Paper, face, px


@dataclass(frozen=True)
class Stationery:
    logo: Logo
    company: str
    small_print: list[str]
    accent: Color
    size: tuple[float, float]
    side: float  # the logo has the area of a square with this side
    align: float
    margin: float
    top: float
    gap: float  # between the logo and the small print
    fonts: tuple[str, str]
    points: float
    ruled: bool
    footer_columns: bool
    band: bool = False
    touching_rule: bool = False


def _accent(logo: Logo) -> Color:
    """The logo's main color, dark enough to carry white text."""
    pixels = logo.pixels[::4, ::4].reshape(-1, 3)
    ink = pixels[
        np.argsort(-np.ptp(pixels, axis=1).astype(int) + pixels.min(1) // 2, kind="stable")
    ]
    color = ink[len(ink) // 50].astype(float)
    red, green, blue = (int(v) for v in color * min(1, 105 / (color @ (0.3, 0.59, 0.11) + 1)))
    return red, green, blue


def design(logo: Logo, rng: Generator) -> Stationery:
    company = logo.name.title()
    return Stationery(
        logo=logo,
        company=company,
        small_print=wording.small_print(rng, company),
        accent=_accent(logo),
        size=pick(rng, (A4, A4, US_LETTER)),
        side=rng.uniform(16, 30),
        align=pick(rng, (LEFT, LEFT, CENTER, RIGHT, RIGHT)),
        margin=rng.uniform(18, 26),
        top=rng.uniform(12, 20),
        gap=rng.uniform(3, 9),
        fonts=pick(rng, typeset.FAMILIES),
        points=pick(rng, (9.5, 10.5)),
        ruled=rng.random() < 0.5,
        footer_columns=rng.random() < 0.5,
    )


def logo_size(logo: Logo, side: float) -> tuple[float, float]:
    height, width = logo.pixels.shape[:2]
    scale = min(side / (width * height) ** 0.5, 100 / width, 45 / height)
    return width * scale, height * scale


def print_logo(
    paper: Paper, logo: Logo, side: float, x: float, y: float, white: bool = False
) -> Box:
    width, height = (max(px(length), 1) for length in logo_size(logo, side))
    source = logo.coverage() if white else logo.pixels
    ink = cv2.resize(source, (width, height), interpolation=cv2.INTER_AREA)
    if white:
        paper.paint(ink, x, y, WHITE)
    else:
        paper.overprint(ink, x, y)
    return px(x), px(y), width, height


def print_letterhead(paper: Paper, own: Stationery) -> float:
    """Print the logo with its small print, and return the y below them."""
    width, height = logo_size(own.logo, own.side)
    measure = paper.width - 2 * own.margin
    x = own.margin + own.align * (measure - width)
    small = face(own.fonts[0], 7)
    text_height = 1.06 * small.height / PER_MM * len(own.small_print)
    text_top = own.top + max(height - text_height, 0) / 2
    if own.touching_rule:
        text_top = own.top + height - text_height - 1
    bottom = max(own.top + height, text_top + text_height)
    if own.band:
        paper.fill(0, 0, paper.width, bottom + 7, own.accent)
    paper.box = print_logo(paper, own.logo, own.side, x, own.top, white=own.band)
    color = WHITE if own.band else GRAY
    if own.align == CENTER and not (own.band or own.touching_rule):
        lines = ["  -  ".join(own.small_print)]
        bottom = paper.write(
            lines, paper.width / 2, own.top + height + own.gap / 2, small, color, CENTER
        )
    elif own.align == RIGHT:
        paper.write(own.small_print, x - own.gap, text_top, small, color, RIGHT)
    else:
        paper.write(own.small_print, x + width + own.gap, text_top, small, color)
    if own.touching_rule:
        paper.fill(own.margin, own.top + height - 0.3, measure, 0.7, own.accent)
    elif own.ruled and not own.band:
        paper.fill(own.margin, bottom + 5, measure, 0.35, own.accent)
    return bottom + 8


def print_footer(paper: Paper, own: Stationery) -> None:
    small, y = face(own.fonts[0], 7), paper.height - 20
    measure = paper.width - 2 * own.margin
    if own.ruled:
        paper.fill(own.margin, y - 2, measure, 0.2, own.accent)
    if own.footer_columns:
        columns = ([own.company, "Registered office"], own.small_print[:2], own.small_print[2:])
        for align, lines in zip((LEFT, CENTER, RIGHT), columns, strict=True):
            paper.write(lines, own.margin + align * measure, y, small, GRAY, align)
    else:
        lines = [", ".join([own.company, *own.small_print[:2]])]
        paper.write(lines, paper.width / 2, y, small, GRAY, CENTER)
