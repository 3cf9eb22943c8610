"""Letters and invoices, printed on a sender's stationery."""

from numpy.random import Generator

from tools.generate import handwork, typeset, wording
from tools.generate.chance import pick
from tools.generate.page import WHITE
from tools.generate.paper import BLACK, CENTER, GRAY, LEFT, RIGHT, Paper, face, px
from tools.generate.stationery import Stationery, print_footer, print_letterhead

_FOOTER_ROOM = 42  # leaves space for a payment or carrier logo
_CLOSING_ROOM = 30


def _paragraphs(paper: Paper, own: Stationery, y: float, count: int, rng: Generator) -> float:
    body = face(own.fonts[0], own.points)
    for _ in range(count):
        lines = typeset.wrap(body, wording.paragraph(rng), px(paper.width - 2 * own.margin))
        if y + 5.2 * len(lines) > paper.height - _FOOTER_ROOM - _CLOSING_ROOM:
            break
        y = paper.write(lines, own.margin, y, body) + 3.5
    return y


def _table(paper: Paper, own: Stationery, y: float, rng: Generator) -> float:
    body, bold = face(own.fonts[0], 9.5), face(own.fonts[1], 9.5)
    left, measure = own.margin, paper.width - 2 * own.margin
    room = int((paper.height - _FOOTER_ROOM - _CLOSING_ROOM - y) / 7) - 2
    rows, total = [("Description", "Qty", "Price", "Amount")], 0.0
    for index in rng.permutation(len(wording.ITEMS))[: max(min(rng.integers(3, 9), room), 1)]:
        quantity, price = rng.integers(1, 12), rng.integers(400, 48000) / 100
        total += quantity * price
        rows.append(
            (wording.ITEMS[index], f"{quantity}", f"{price:.2f}", f"{quantity * price:,.2f}")
        )
    rows.append(("Total due", "", "", f"{total:,.2f}"))
    filled = rng.random() < 0.5
    if filled:
        paper.fill(left, y, measure, 7, own.accent)
    for index, row in enumerate(rows):
        font = bold if index in (0, len(rows) - 1) else body
        color = WHITE if filled and index == 0 else BLACK
        for cell, share in zip(row, (0.015, 0.64, 0.8, 0.985), strict=True):
            paper.write(
                [cell], left + share * measure, y + 1.2, font, color, RIGHT if share > 0.5 else LEFT
            )
        y += 7
        paper.fill(left, y, measure, 0.15, (170, 172, 178))
    return y + 7


def _closing(paper: Paper, own: Stationery, y: float, rng: Generator) -> None:
    body = face(own.fonts[0], own.points)
    y = paper.write([pick(rng, wording.CLOSINGS)], own.margin, y, body)
    handwork.sign(paper, own.margin, y + 7, rng)
    paper.write([pick(rng, wording.DEPARTMENTS)], own.margin, y + 14, body)


def print_body(
    paper: Paper, own: Stationery, y: float, rng: Generator, recipient: list[str] | None = None
) -> None:
    """Everything between letterhead and footer. A given recipient is always set alike."""
    body, bold = face(own.fonts[0], own.points), face(own.fonts[1], own.points)
    y = max(y + 3, 48) + rng.uniform(0, 8)
    details = [wording.date(rng), f"Ref. {rng.integers(10, 99)}-{rng.integers(1000, 9999)}"]
    paper.write(details, paper.width - own.margin, y + pick(rng, (0, 10)), body, BLACK, RIGHT)
    if recipient:
        y = max(y, paper.write(recipient, 24, 72, face("DejaVuSans", 10.5)))
    else:
        y = paper.write(wording.recipient(rng), own.margin, y, body)
    y += rng.uniform(8, 15)
    if rng.random() < 0.35:
        title = f"{pick(rng, ('Invoice', 'Statement', 'Quotation'))} {rng.integers(1000, 99999)}"
        y = paper.write(
            [title], own.margin, y, face(own.fonts[1], 16), pick(rng, (BLACK, own.accent))
        )
        y = _paragraphs(paper, own, _table(paper, own, y + 4, rng), 1, rng)
    else:
        y = paper.write([pick(rng, wording.SUBJECTS)], own.margin, y, bold) + 5
        y = paper.write([pick(rng, wording.GREETINGS)], own.margin, y, body) + 3
        y = _paragraphs(paper, own, y, int(rng.integers(2, 6)), rng)
    _closing(paper, own, y + 1, rng)


def letter(own: Stationery, rng: Generator, recipient: list[str] | None = None) -> Paper:
    paper = Paper(own.size)
    print_body(paper, own, print_letterhead(paper, own), rng, recipient)
    print_footer(paper, own)
    return paper


def plain_letter(own: Stationery, rng: Generator) -> Paper:
    """A letter with no letterhead."""
    paper = Paper(own.size)
    print_body(paper, own, 0, rng)
    return paper


def continuation(own: Stationery, number: int, rng: Generator) -> Paper:
    """A later page of a letter, which has the footer but no logo."""
    paper = Paper(own.size)
    paper.write([f"Page {number}"], paper.width / 2, 16, face(own.fonts[0], 9.5), GRAY, CENTER)
    y = _table(paper, own, 32, rng) if rng.random() < 0.3 else 30
    _closing(paper, own, _paragraphs(paper, own, y, int(rng.integers(2, 9)), rng), rng)
    print_footer(paper, own)
    return paper
