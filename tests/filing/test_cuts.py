from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier.filing import cuts
from logo_classifier.results import Result, Status


def stack(pages):
    """A capital is that sender's letterhead, ? an unknown one, - a plain page and . a blank."""
    return [
        cuts.Reading(
            Result(page=number, status=Status.ACCEPTED, sender=page)
            if page.isupper()
            else Result(
                page=number, status=Status.REJECTED, reason="blank" if page == "." else "unknown"
            ),
            page not in "-.",
        )
        for number, page in enumerate(pages, 1)
    ]


def shown(pages, letters):
    return [
        (pages[x.pages.start - 1 : x.pages.stop - 1], x.result.sender or x.result.reason)
        for x in letters
    ]


def test_a_letterhead_starts_a_letter_and_blank_backs_stay():
    pages = ".A.-.A?-B."
    assert shown(pages, cuts.cut(stack(pages))) == [
        (".A.-.", "A"),
        ("A", "A"),
        ("?-", "unknown"),
        ("B.", "B"),
    ]
    assert shown("-A", cuts.cut(stack("-A"))) == [("-", "unknown"), ("A", "A")]


def test_a_repeating_logo_puts_only_its_own_cuts_in_doubt():
    pages = "A.A-BBA-"
    assert shown(pages, cuts.cut(stack(pages), {"A"})) == [
        ("A.A-", "cut"),
        ("B", "B"),
        ("B", "B"),
        ("A-", "A"),
    ]


def test_a_whole_file_goes_by_its_first_printed_page_unless_another_letterhead_follows():
    expected = {".A-A": "A", "A-B": "mixed", "A?": "mixed", "-A": "mixed", "??": "unknown"}
    for pages, outcome in (expected | {"..": "blank"}).items():
        assert shown(pages, [cuts.as_one(stack(pages))]) == [(pages, outcome)]


def test_editing_a_cut_settles_that_doubt_alone():
    pages = "AABAA"
    proposed = cuts.cut(stack(pages), {"A"})
    edited = cuts.cut_at(stack(pages), {2, 3, 4}, proposed)
    assert shown(pages, edited) == [("A", "A"), ("A", "A"), ("B", "B"), ("AA", "cut")]


@settings(derandomize=True, deadline=None)
@given(st.text("AB?-.", min_size=1, max_size=14), st.sets(st.sampled_from("AB")))
def test_each_page_comes_out_once_and_never_under_another_letterhead(pages, repeating):
    letters = cuts.cut(stack(pages), repeating)
    assert [n for letter in letters for n in letter.pages] == list(range(1, len(pages) + 1))
    for own, outcome in shown(pages, letters):
        if outcome in ("A", "B"):
            assert own.strip("-.") == outcome
