"""The conditions under which the recognizer is measured, one row each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from numpy.random import Generator

from tools.generate import handwork, wording
from tools.generate.camera import photograph
from tools.generate.chance import pick, stream
from tools.generate.letters import letter, plain_letter, print_body
from tools.generate.logos import Logo
from tools.generate.lookalikes import HUES, look_alikes
from tools.generate.page import Page
from tools.generate.paper import LEFT, RIGHT, Paper
from tools.generate.scanner import THRESHOLD, Scanner
from tools.generate.stationery import Stationery, design, logo_size, print_letterhead, print_logo


@dataclass(frozen=True)
class Cast:
    """Who writes the letters of a set."""

    taught: list[Stationery]
    strangers: list[Stationery]
    payment: Logo  # a logo that is nobody's letterhead
    seed: int

    def fellows_of(self, own: Stationery) -> list[Stationery]:
        """The taught senders for one of them, and the strangers for a stranger."""
        return self.taught if any(sender is own for sender in self.taught) else self.strangers


Casting = Callable[[Iterator[Logo], int, int, int], Cast]
Printer = Callable[[Stationery, Cast, Generator], Paper]
Device = Callable[[Paper, Generator], Page]
_OFFICE_SCANNER = Scanner()
_GRAY_SCANNER = Scanner(mode="gray")
_BILEVEL_SCANNER = Scanner(mode="bilevel", noise=6)


def distinct_cast(logos: Iterator[Logo], senders: int, strangers: int, seed: int) -> Cast:
    """Senders with unrelated logos. There are fewer strangers than asked if logos run out."""
    drawn = list(islice(logos, 1 + senders + strangers))
    if len(drawn) < (needed := 1 + senders):
        raise ValueError(
            f"This set needs {needed} distinct logos, and only {len(drawn)} are usable."
        )
    cast = [design(logo, stream(seed, "stationery", i)) for i, logo in enumerate(drawn[1:])]
    return Cast(cast[:senders], cast[senders:], drawn[0], seed)


def _dark_cast(logos: Iterator[Logo], senders: int, strangers: int, seed: int) -> Cast:
    """Without the logos that a black-and-white scan erases: no logo means no answer."""
    dark = (logo for logo in logos if logo.share_darker_than(THRESHOLD - 20) > 0.2)
    return distinct_cast(dark, senders, strangers, seed)


def _look_alike_cast(logos: Iterator[Logo], senders: int, strangers: int, seed: int) -> Cast:
    """One house style down to the small print, so that only the logo tells them apart."""
    rng = stream(seed, "family")
    family = look_alikes(senders, strangers, rng)
    house = design(replace(family[0], name=next(wording.company_names(rng))), rng)
    cast = [replace(house, logo=logo) for logo in family]
    return Cast(cast[:senders], cast[senders:], next(logos), seed)


def _two_color_cast(logos: Iterator[Logo], senders: int, strangers: int, seed: int) -> Cast:
    """Pairs of senders with one logo in two colors. An odd sender joins the last pair."""
    cast = distinct_cast(logos, senders, strangers, seed)
    taught = []
    for index in range(senders):
        own = cast.taught[min(index // 2, senders // 2 - 1)]
        hue = HUES[(seed + index) % len(HUES)]
        logo = replace(own.logo.in_color(hue), name=f"{own.logo.name} {index + 1}")
        taught.append(replace(own, logo=logo, accent=hue))
    return replace(cast, taught=taught)


def _other_than(own: Stationery, senders: list[Stationery], rng: Generator) -> Stationery:
    return pick(rng, [sender for sender in senders if sender is not own])


def _usual(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
    return letter(own, rng)


def _on_band(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
    return letter(replace(own, band=True), rng)


def _on_rule(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
    return letter(replace(own, touching_rule=True), rng)


def _marked(mark: Callable[[Paper, Generator], None]) -> Printer:
    def printer(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
        paper = letter(own, rng)
        mark(paper, rng)
        return paper

    return printer


def _anywhere(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
    """The bare logo at any place, with the text parted to make room for it."""
    paper = plain_letter(own, rng)
    side = own.side * rng.uniform(0.7, 1.4)
    width, height = logo_size(own.logo, side)
    x, y = rng.uniform(12, paper.width - 12 - width), rng.uniform(12, paper.height - 12 - height)
    paper.part(y - 5, height + 10)
    paper.box = print_logo(paper, own.logo, side, x, y)
    return paper


def _print_in_footer(paper: Paper, logo: Logo, side: float, align: float) -> None:
    width, height = logo_size(logo, side)
    print_logo(
        paper, logo, side, 24 + align * (paper.width - 48 - width), paper.height - 24 - height
    )


def _one_mailroom(own: Stationery, cast: Cast, rng: Generator) -> Paper:
    paper = letter(own, rng, wording.recipient(stream(cast.seed, "recipient")))
    center = complex(rng.uniform(112, 135), rng.uniform(78, 88))
    handwork.stamp(paper, center, handwork.STAMP_INKS[cast.seed % 3], rng)
    _print_in_footer(paper, cast.payment, 14, RIGHT)
    return paper


def _with_footer_logo(own: Stationery, cast: Cast, rng: Generator) -> Paper:
    """Half the senders keep to one partner and place, so that it recurs in their examples."""
    paper = letter(own, rng)
    habit = stream(cast.seed, f"partner of {own.logo.name}")
    choice = habit if habit.random() < 0.5 else rng
    partner = _other_than(own, cast.taught, choice)
    _print_in_footer(paper, partner.logo, choice.uniform(11, 18), choice.random())
    return paper


def _showing_through(own: Stationery, _cast: Cast, rng: Generator) -> Paper:
    """This sender's letter from the back, which is blank or holds a letter with no letterhead."""
    paper = plain_letter(own, rng) if rng.random() < 0.6 else Paper(own.size)
    paper.show_through(letter(own, rng), rng.uniform(0.18, 0.45))
    return paper


def _two_letterheads(own: Stationery, cast: Cast, rng: Generator) -> Paper:
    """Two taught logos, or two unknown ones. A page with one of each has no clear truth."""
    paper, side = Paper(own.size), min(own.side, 24)
    other = _other_than(own, cast.fellows_of(own), rng)
    pair = zip((own, other), rng.permutation([LEFT, RIGHT]), strict=True)
    bare = replace(own, side=side, small_print=[], ruled=False)
    bottom = max(print_letterhead(paper, replace(bare, logo=s.logo, align=a)) for s, a in pair)
    print_body(paper, own, bottom, rng)
    return paper


@dataclass(frozen=True)
class Row:
    """How a set is made. The defaults are the `scans` row."""

    senders: int = 20
    least_senders: int = 1
    examples: int = 5
    pages: int = 60
    casting: Casting = distinct_cast
    print_example: Printer = _usual
    print_test: Printer = _usual
    example_device: Device = _OFFICE_SCANNER
    test_device: Device = _OFFICE_SCANNER
    reject: bool = False  # the taught senders' test pages must be rejected too
    plain_share: float = 0  # of the strangers' pages, those with no letterhead


_STRANGERS = Row(senders=100, pages=0, plain_share=0.25)

ROWS = {
    "scans": Row(),
    "one-example": Row(examples=1),
    "camera": Row(test_device=photograph),
    "camera-taught": Row(example_device=photograph),
    "quarter-turns": Row(test_device=Scanner(turns=(1, 2, 3))),
    "skew": Row(test_device=Scanner(skew=(7, 8), oversize=True)),
    "gray": Row(test_device=_GRAY_SCANNER),
    "black-and-white": Row(casting=_dark_cast, test_device=_BILEVEL_SCANNER),
    "100-dpi": Row(test_device=Scanner(dpi=100)),
    "stamp": Row(print_test=_marked(handwork.stamp_logo)),
    "pen-stroke": Row(print_test=_marked(handwork.stroke_logo)),
    "anywhere": Row(print_test=_anywhere),
    "band": Row(print_example=_on_band, print_test=_on_band),
    "rule": Row(print_example=_on_rule, print_test=_on_rule),
    "band-untaught": Row(print_test=_on_band),
    "rule-untaught": Row(print_test=_on_rule),
    "look-alikes": Row(casting=_look_alike_cast),
    "lone-sender": Row(senders=1, casting=_look_alike_cast),
    "one-mailroom": Row(senders=2, print_example=_one_mailroom, print_test=_one_mailroom),
    "footer-logo": Row(
        least_senders=2, print_example=_with_footer_logo, print_test=_with_footer_logo
    ),
    "show-through": Row(print_test=_showing_through, reject=True),
    "two-logos": Row(least_senders=2, print_test=_two_letterheads, reject=True),
    "shared-gray": Row(
        least_senders=2, casting=_two_color_cast, test_device=_GRAY_SCANNER, reject=True
    ),
    "thousand": Row(senders=1000, examples=2, pages=1000),
    "strangers": _STRANGERS,
    "strangers-gray": replace(_STRANGERS, test_device=_GRAY_SCANNER),
    "strangers-black-and-white": replace(_STRANGERS, test_device=_BILEVEL_SCANNER),
    "strangers-camera": replace(_STRANGERS, test_device=photograph),
    "plain": Row(pages=0, plain_share=1),
}
