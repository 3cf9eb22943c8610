import shutil

import pytest

from logo_classifier import Recognizer
from logo_classifier.errors import UsageError
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.sorting import Sorter
from logo_classifier.filing.undo import undo
from logo_classifier.filing.watch import ModelFollower, Watcher
from logo_classifier.model import editing
from logo_classifier.model.store import ModelFile
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, scan, stack


class Mailroom:
    """A watcher whose clock the test turns."""

    def __init__(self, folder, pool, model):
        self.inbox, self.out, self.now, self.notices = folder / "in", folder / "out", 0, []
        self._pool = pool
        self._model = ModelFollower(model, lambda: Recognizer.load(model), self.notices.append)
        self.inbox.mkdir()

    def start(self, move=True, settle=None):
        sorter = Sorter(Cabinet(self.out), self._pool, move)
        self._watcher = Watcher(
            str(self.inbox), sorter, self._model, self.notices.append, settle, lambda: self.now
        )

    def after(self, seconds):
        records = list(self._watcher.poll())
        self.now += seconds
        records += self._watcher.poll()
        return [(r.action, r.result.sender, r.span) for r in records]


@pytest.fixture
def room(tmp_path, pool, sample_model):
    return Mailroom(tmp_path, pool, sample_model)


def test_a_scanner_may_pause_for_a_minute(room):
    room.start()
    deliver(room.inbox, a_tif=stack("TIFF", "bank"), b_jpg=scan("freight")[:9000])
    assert room.after(30) + room.after(31) == []
    deliver(room.inbox, a_tif=stack("TIFF", "bank", "plain"), b_jpg=scan("freight"))
    assert room.after(6) == [("moved", FREIGHT, "1")]
    assert room.after(90) == [("moved", BANK, "1-2")]


def test_a_file_that_grows_later_is_filed_again_and_a_restart_repeats_nothing(room):
    room.start(move=False, settle=1)
    deliver(room.inbox, a_tif=stack("TIFF", "bank"), bad_jpg=scan("bank")[:9000])
    assert room.after(2) == [("copied", BANK, "1"), ("left", None, None)]
    deliver(room.inbox, a_tif=stack("TIFF", "bank", "plain"))
    assert room.after(2) == [("copied", BANK, "1-2")]
    assert room.after(100) == []
    room.start(move=False, settle=1)
    assert room.after(100) == []


@pytest.mark.parametrize("move", [True, False])
def test_what_undo_restored_is_not_filed_again(move, room):
    room.start(move)
    deliver(room.inbox, a_jpg=scan("bank"))
    assert room.after(6)
    list(undo(room.out))
    assert room.after(100) == []
    room.start(move)
    assert room.after(100) == []
    assert list(contents(room.inbox)) == ["a.jpg"]


def test_it_pauses_while_a_share_is_gone(room, tmp_path):
    room.start()
    deliver(room.inbox, a_jpg=scan("bank"))
    room.out.rename(tmp_path / "away")
    room.out.mkdir()
    assert room.after(100) == []
    assert not any(room.out.iterdir())
    room.out.rmdir()
    (tmp_path / "away").rename(room.out)
    room.inbox.rename(tmp_path / "away")
    assert room.after(100) == []
    (tmp_path / "away").rename(room.inbox)
    assert room.after(6) == [("moved", BANK, "1")]
    assert [notice.split()[0] for notice in room.notices] == ["Paused.", "Paused.", "The"]


def test_it_makes_no_folders_where_a_share_should_be(room, tmp_path):
    room.out = tmp_path / "share" / "filed"
    with pytest.raises(UsageError, match="share"):
        room.start()


def test_a_failure_is_reported_once_and_tried_again(room):
    room.start()
    deliver(room.inbox, a_jpg=scan("stranger"))
    (room.out / "_review").write_text("in the way")
    assert room.after(6) + room.after(20) == [("failed", None, "1")]
    (room.out / "_review").unlink()
    assert room.after(20) == [("moved", None, "1")]


def test_it_follows_the_model_but_not_into_damage(room, sample_model):
    room.start()
    ModelFile(sample_model).update(lambda model: editing.rename(model, BANK, "Renamed"))
    deliver(room.inbox, a_jpg=scan("bank"))
    assert room.after(6) == [("moved", "Renamed", "1")]
    shutil.copy(__file__, sample_model)
    deliver(room.inbox, b_jpg=scan("freight"))
    assert room.after(6) == [("moved", FREIGHT, "1")]
    assert "stays in use" in room.notices[-1]
