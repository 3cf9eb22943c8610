import sys

import pytest
from PySide6.QtGui import QColor

from logo_classifier import locations
from logo_classifier.gui import preferences, theme
from logo_classifier.gui.thresholds import ThresholdsDialog
from logo_classifier.gui.views import VIEWS
from logo_classifier.model import editing
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.store import ModelFile
from logo_classifier.networks.decision import Thresholds
from logo_classifier.sources import camera
from tests.gui import using
from tests.gui.using import FIRST, click, letter


def test_thresholds_are_saved_with_the_model_and_can_be_reset(workbench, open_window, settle):
    window = open_window(workbench)
    using.choose(window.menus, "Thresholds")
    dialog = using.opened(window, ThresholdsDialog)
    dialog.lower_field.setValue(0.8)
    click(dialog.save)
    settle(workbench)
    assert (
        workbench.file.load().thresholds == workbench.recognizer.thresholds == Thresholds(0.8, 0.8)
    )

    using.choose(window.menus, "Thresholds")
    dialog = using.opened(window, ThresholdsDialog)
    click(dialog.reset)
    click(dialog.save)
    settle(workbench)
    assert workbench.file.load().thresholds == Thresholds()


def test_models_are_saved_elsewhere_created_and_opened(
    open_workbench, open_window, settle, tmp_path
):
    ModelFile(locations.own_model()).teach({FIRST: [Lesson(letter(FIRST))]})
    workbench = open_workbench(locations.own_model())
    window = open_window(workbench)

    def menu(entry, name):
        using.choose(window.menus, entry)
        using.pick(window, tmp_path / name)
        settle(workbench)
        return workbench.file.path.name, list(workbench.own.senders)

    assert menu("Save model as", "copy") == ("copy.h5", [FIRST])
    assert workbench.file.album.recall(workbench.own.senders[FIRST].examples[0].id) is not None
    assert menu("New model", "new") == ("new.h5", [])
    assert menu("Open model", "copy.h5") == ("copy.h5", [FIRST])
    (tmp_path / "notes.h5").write_text("not a model")
    assert menu("Open model", "notes.h5") == ("copy.h5", [FIRST])
    assert "not a logo-classifier model" in window.notice.message.text()
    assert preferences.recall("model/path") == str(tmp_path / "copy.h5")


def test_a_damaged_model_is_restored_from_the_previous_save(
    sample_model, open_workbench, open_window, settle
):
    ModelFile(sample_model).update(lambda model: editing.remove(model, FIRST))
    damaged = sample_model.read_bytes()[:5000]
    sample_model.write_bytes(damaged)
    workbench = open_workbench(sample_model)
    window = open_window(workbench)
    assert not window.welcome.isVisible()
    click(window.restore)
    settle(workbench)
    assert FIRST in workbench.own.senders
    assert not window.notice.isVisible()
    assert sample_model.with_name("model.damaged.h5").read_bytes() == damaged


def test_the_look_and_the_size_are_remembered(workbench, open_window):
    window = open_window(workbench)
    using.choose(window.menus, "Dark")
    assert window.grab().toImage().pixelColor(300, 300) == QColor(theme.DARK.window)
    window.resize(700, 500)
    window.close()
    assert theme.chosen() is theme.Theme.DARK
    assert open_window(workbench).size() == window.size()


@pytest.mark.skipif(sys.platform != "linux", reason="Sizes depend on the system's font.")
def test_every_view_fits_a_small_laptop(empty_workbench, open_window, monkeypatch):
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: [])
    window = open_window(empty_workbench)
    for view in VIEWS:
        window.show_view(view.title)
        assert window.minimumSizeHint().width() <= 1300
        assert window.minimumSizeHint().height() <= 700


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(color):
        channels = QColor(color).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    inks = colors.text, colors.muted, colors.accent, colors.good, colors.doubt, colors.bad
    pairs = [(ink, ground) for ink in inks for ground in (colors.window, colors.card)]
    for pair in [*pairs, (colors.on_accent, colors.accent), (colors.doubt, colors.notice)]:
        dark, light = sorted(map(luminance, pair))
        assert light / dark >= 4.5, pair
