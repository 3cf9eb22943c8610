"""What invented companies are called, and what they write. No person is named."""

from collections.abc import Iterator
from itertools import product

from numpy.random import Generator

from tools.generate.chance import pick


def _list(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


_STARTS = _list(
    """Alder, Amber, Aspen, Birch, Bram, Brisk, Cedar, Cinder, Clover, Copper, Dun, Elm, Ember,
    Fen, Fern, Flint, Gale, Glim, Harrow, Hazel, Heron, Iver, Juni, Kestrel, Lark, Linden, Lumen,
    Maple, Marl, Moss, Nettle, Nor, Oriel, Osprey, Pebble, Quill, Rowan, Sable, Sorrel, Tarn,
    Teal, Umber, Vesper, Wren, Yarrow, Zephyr"""
)
_ENDS = _list(
    """vale, mere, wyn, holt, fold, spire, reach, haven, crest, gate, brook, stead, moor, quay,
    lume, vane, tide, forge, loom, field, cove, span, row, dell"""
)
_TRADES = _list(
    """Energy, Insurance, Freight, Bank, Water, Telecom, Foods, Medical, Print, Travel, Timber,
    Optics, Legal, Motors, Gardens, Software, Textiles, Marine, Dairy, Tools, Estates, Labs"""
)
_STREETS = _list("Road, Street, Avenue, Lane, Way, Square, Park, Drive")
_MONTHS = _list(
    """January, February, March, April, May, June, July, August, September, October, November,
    December"""
)
DEPARTMENTS = _list(
    """Accounts Payable, Purchasing Department, Facilities Office, Customer Service, Legal
    Department, Billing Office, Contracts Team, Operations, Head of Finance, Office Manager"""
)
SUBJECTS = _list(
    """Renewal of your service agreement, Confirmation of your order, Change to our payment terms,
    Your annual statement, Notice of scheduled maintenance, Reply to your inquiry, Updated delivery
    schedule, Reminder of an open balance, Quotation for the coming year, Your account review"""
)
GREETINGS = ("Dear customer,", "Dear Sir or Madam,", "Dear colleagues,", "To whom it may concern:")
CLOSINGS = ("Sincerely,", "Kind regards,", "Yours faithfully,", "With best regards,")
ITEMS = _list(
    """Monthly service fee, Installation and setup, Replacement parts, Delivery and handling,
    Inspection on site, Annual license, Consulting hours, Storage, Extended warranty, Packaging,
    Equipment rental, Training session, Safety certificate, Express surcharge"""
)
_SENTENCES = (
    "Thank you for your letter, which we have now been able to review in full.",
    "We are pleased to confirm that your request has been approved.",
    "The new terms take effect on the first day of next month.",
    "Please quote the reference above whenever you write or call.",
    "Our records show that the last payment reached us on time.",
    "A copy of the signed agreement is enclosed for your files.",
    "If any of these details are wrong, let us know within thirty days.",
    "The work should take no more than two days, and your service will not be interrupted.",
    "We have adjusted the balance, and the credit will appear on your next statement.",
    "Prices remain unchanged for all orders placed before the end of the quarter.",
    "Our team will contact your office to arrange a convenient date.",
    "You do not need to take any action at this time.",
    "Delivery is planned for the second week, subject to your written confirmation.",
    "We apologize for the delay and appreciate your patience.",
    "The enclosed schedule lists each site together with its share of the cost.",
    "Either party may end the agreement by giving three months of notice.",
    "Payment is due by bank transfer to the account shown below.",
    "We value your business and look forward to another year of working together.",
    "Following the inspection, two minor items were found and have since been corrected.",
    "Should you have questions, our office is open on weekdays from eight to five.",
)


def company_names(rng: Generator) -> Iterator[str]:
    """Distinct names of two words. The first thousand differ in their first word."""
    stems = ["".join(parts) for parts in product(_STARTS, _ENDS)]
    rng.shuffle(stems)
    for turn in range(len(_TRADES)):
        for index, stem in enumerate(stems):
            yield f"{stem} {_TRADES[(index + turn) % len(_TRADES)]}"


def address(rng: Generator) -> list[str]:
    return [
        f"{rng.integers(1, 480)} {pick(rng, _STARTS)} {pick(rng, _STREETS)}",
        f"{pick(rng, _STARTS)}{pick(rng, _ENDS)} {rng.integers(10000, 99999)}",
    ]


def small_print(rng: Generator, name: str) -> list[str]:
    """Contact lines, with a telephone range and a domain that are reserved for fiction."""
    contact = [f"Tel. 555-01{rng.integers(100):02}", f"www.{name.split()[0].lower()}.example"]
    return address(rng) + contact[: rng.integers(1, 3)]


def recipient(rng: Generator) -> list[str]:
    company = f"{pick(rng, _STARTS)}{pick(rng, _ENDS)} {pick(rng, _TRADES)}"
    return [company, pick(rng, DEPARTMENTS), *address(rng)]


def date(rng: Generator, years: range = range(2021, 2026)) -> str:
    return f"{pick(rng, _MONTHS)} {rng.integers(1, 29)}, {pick(rng, years)}"


def paragraph(rng: Generator) -> str:
    chosen = rng.choice(len(_SENTENCES), rng.integers(2, 6), replace=False)
    return " ".join(_SENTENCES[index] for index in chosen)
