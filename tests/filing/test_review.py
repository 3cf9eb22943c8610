import pytest

from logo_classifier import Recognizer
from logo_classifier.errors import LogoClassifierError
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.review import Desk, is_waiting, page_within
from logo_classifier.filing.sorting import Sorter
from logo_classifier.filing.undo import undo
from logo_classifier.model import editing
from logo_classifier.model.store import ModelFile
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, example, scan, stack


@pytest.fixture
def model(sample_model):
    """The bank is a stranger to it."""
    file = ModelFile(sample_model)
    file.update(lambda model: editing.remove(model, BANK))
    return file


@pytest.fixture
def out(tmp_path, pool, model):
    paths = deliver(
        tmp_path / "in",
        a_jpg=example(BANK, 1),
        b_pdf=stack("PDF", "freight", "bank", "blank"),
        c_jpg=scan("stranger"),
    )
    sorter = Sorter(Cabinet(tmp_path / "out"), pool, move=True, split=True)
    list(sorter.sort(Recognizer(model.load()), paths))
    return tmp_path / "out"


def waiting(out):
    return [record for record in Desk(out).records() if is_waiting(record)]


def test_the_queue_outlives_the_program_and_takes_in_other_files(out):
    deliver(out / "_review", d_jpg=scan("plain"))
    queue = waiting(out)
    assert [r.destination.name for r in queue] == ["a.jpg", "b p2-3.pdf", "c.jpg", "d.jpg"]
    assert (queue[1].result.page, page_within(queue[1]), queue[1].span) == (2, 1, "2-3")
    assert len(queue[0].result.candidates) == 3


def test_a_correction_teaches_and_rechecks_and_undo_takes_all_that_back(out, model, pool):
    before, desk, (first, *others) = contents(out), Desk(out), waiting(out)
    assert desk.correct(first, "My bank", model).has_taught
    list(desk.recheck(Recognizer(model.load()), others, pool))
    assert sorted(path.name for path in (out / "My bank").iterdir()) == ["a.jpg", "b p2-3.pdf"]
    assert [record.destination.name for record in waiting(out)] == ["c.jpg"]
    assert len(model.load().senders["My bank"].examples) == 1, "a guess is never learned"

    list(undo(out))
    assert contents(out) == before
    assert len(waiting(out)) == 3
    assert "My bank" not in model.load().senders
    assert not any(model.album.folder.iterdir())


def test_a_recheck_leaves_the_page_in_hand_and_keeps_its_new_candidates(out, model, pool):
    desk, (first, *others) = Desk(out), waiting(out)
    assert desk.correct(first, "My bank", model).has_taught
    list(desk.recheck(Recognizer(model.load()), others, pool, is_in_hand=lambda path: True))
    assert waiting(out)[0].result.candidates[0].sender == "My bank"


def test_a_page_without_a_letterhead_is_filed_but_not_learned(out, model):
    deliver(out / "_review", d_jpg=scan("plain"))
    assert not Desk(out).correct(waiting(out)[-1], "Someone", model).has_taught
    assert (out / "Someone" / "d.jpg").exists()
    assert "Someone" not in model.load().senders


def test_a_wrong_correction_is_corrected_and_unlearned(out, model):
    desk = Desk(out)
    (wrong,) = desk.correct(waiting(out)[0], FREIGHT, model).change.records
    assert len(model.load().senders[FREIGHT].examples) == 4
    desk.correct(wrong, BANK, None)
    assert (out / BANK / "a.jpg").exists()
    assert len(model.load().senders[FREIGHT].examples) == 3
    assert BANK not in model.load().senders


def test_nothing_stays_learned_from_a_correction_that_failed(out, model, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("logo_classifier.disk.copy_synced", refuse)
    with pytest.raises(LogoClassifierError, match="Permission denied"):
        Desk(out).correct(waiting(out)[0], BANK, model)
    assert BANK not in model.load().senders


def test_a_corrected_name_is_kept_free_for_undo(out, model, pool, tmp_path):
    Desk(out).correct(waiting(out)[0], BANK, None)
    newer = deliver(tmp_path / "in", a_jpg=example(BANK, 2))
    list(Sorter(Cabinet(out), pool).sort(Recognizer(model.load()), newer))
    assert [outcome.source.name for outcome in undo(out, run=2)] == ["a.jpg"]
    assert {outcome.action for outcome in undo(out, everything=True)} <= {"restored", "removed"}
    assert contents(out) == {}
