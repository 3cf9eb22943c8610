import csv
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from logo_classifier import locations
from logo_classifier.gui import theme
from logo_classifier.model.store import ModelFile
from logo_classifier.networks.decision import Thresholds

AMBER, ASPEN = "Amberloom Gardens", "Aspenfield Water"


@pytest.fixture
def two_senders(open_workbench, sample_model):
    file = ModelFile(sample_model)
    file.update(lambda m: replace(m, senders={name: m.senders[name] for name in (AMBER, ASPEN)}))
    return open_workbench(sample_model)


@pytest.fixture
def view(two_senders, open_window, settle):
    opened = open_window(two_senders).show_view("Analysis")
    settle(two_senders)
    return opened


def turn_to(view, title):
    view.tabs.setCurrentIndex([panel.title for panel in view.panels].index(title))


def test_it_draws_the_noise_plot_unasked_and_owns_up_to_copies(view):
    (line,) = view.panel.plot.rejections.listDataItems()
    assert (line.yData[0], line.yData[-1]) == (0, 100)
    assert "Pages measured: 6. They are only distorted copies" in view.notes.text()
    theme.apply(theme.Theme.DARK)
    assert view.panel.plot.backgroundBrush().color().name() == theme.DARK.card


def test_one_senders_plot_is_exported(view, two_senders, settle, tmp_path):
    view.senders.setCurrentText(ASPEN)
    assert not view.png.isEnabled()
    settle(two_senders)
    assert view.png.isEnabled()
    view.export_png(tmp_path / "plot.png")
    view.export_csv(tmp_path / "plot.csv")
    settle(two_senders)
    assert Image.open(tmp_path / "plot.png").size == (900, 660)
    clean = next(csv.DictReader((tmp_path / "plot.csv").read_text("utf-8-sig").splitlines()))
    assert (clean["accepted"], clean["strangers_rejected"]) == ("9", "9")  # 3 pages, 3 draws


def test_thresholds_show_their_cost_and_change_only_when_applied(view, two_senders, settle):
    turn_to(view, "Thresholds")
    settle(two_senders)
    panel = view.thresholds
    assert not panel.apply.isEnabled()
    panel.upper_box.setValue(1)
    assert "Rejected: 6 of 6 (now 0)" in panel.cost.text()
    assert two_senders.file.load().thresholds == Thresholds()
    panel.apply.click()
    settle(two_senders)
    assert two_senders.file.load().thresholds == Thresholds(upper=1)
    assert "(now 6)" in panel.cost.text()
    panel.suggest.click()
    assert "Rejected: 0 of 6 (now 6)" in panel.cost.text()


def test_a_labeled_folder_shows_its_confusions_or_what_is_wrong(
    view, two_senders, settle, tmp_path
):
    (tmp_path / "mail" / ASPEN).mkdir(parents=True)
    turn_to(view, "Confusions")
    view.use_folder(tmp_path / "mail")
    settle(two_senders)
    assert "needs a folder of documents" in view.notes.text()

    shutil.copy(locations.SAMPLES / "inbox" / "scan-14.jpg", tmp_path / "mail" / ASPEN)
    view.stop.click()
    settle(two_senders)
    assert [view.panel.cells.item(0, place).text() for place in (1, 2)] == [AMBER, "1"]


def test_the_samples_stand_in_and_a_run_can_be_stopped(empty_workbench, open_window, settle):
    view = open_window(empty_workbench).show_view("Analysis")
    view.stop.click()
    settle(empty_workbench)
    assert view.notes.text().startswith("Stopped before the end. This is the sample model.")
    assert not view.csv.isEnabled()


def test_thresholds_for_one_run_are_measured_and_give_way_to_applied_ones(
    two_senders, open_workbench, open_window, settle
):
    workbench = open_workbench(two_senders.file.path, upper=0.3)
    view = open_window(workbench).show_view("Analysis")
    turn_to(view, "Thresholds")
    settle(workbench)
    assert view.thresholds.upper_box.value() == 0.3
    view.thresholds.upper_box.setValue(0.9)
    view.thresholds.apply.click()
    settle(workbench)
    assert workbench.recognizer.thresholds.upper == 0.9
