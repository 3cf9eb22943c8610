from logo_classifier.live.steady import SteadyAnswer
from logo_classifier.results import Result, Status


def shown(frames):
    """One letter for each frame, 20 a second: a sender, or a dot for no sheet."""
    steady, answers = SteadyAnswer(), ""
    for number, sender in enumerate(frames):
        result = None if sender == "." else Result(status=Status.ACCEPTED, sender=sender)
        answer = steady.update(result, number / 20)
        answers += answer.sender if answer else "."
    return answers


def test_a_stray_frame_changes_nothing():
    assert shown("AAAAABAA.AA") == "...AAAAAAAA"


def test_the_answer_goes_with_the_sheet():
    assert shown("AAAA.....") == "...AAAA.."


def test_an_answer_does_not_linger_through_confusion():
    assert shown("AAAABCBCBCBCBC").endswith("...")
