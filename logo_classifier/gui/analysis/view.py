"""Chooses the pages, runs the experiment of the tab in front, and exports what it shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QProgressBar, QTabWidget, QWidget

from logo_classifier.experiments.bench import Bench, Origin
from logo_classifier.experiments.findings import Findings, examine
from logo_classifier.experiments.sensitivity import USUAL_PAGES, Experiment, Sweep, sweep
from logo_classifier.gui import prompts
from logo_classifier.gui.analysis import panels
from logo_classifier.gui.controls import MARGIN, button, card, column, label, row, set_role
from logo_classifier.gui.exports import export, export_rows
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.workbench import Workbench
from logo_classifier.progress import Progress

_REDRAW_MS = 300


@dataclass
class _Run:
    """The worker sets `result` after each page, and the view draws it at its own pace."""

    task: Task | None = None  # while it runs
    result: Sweep | Findings | None = None
    complete: bool = False
    trouble: str = ""

    def note(self, result: Sweep | Findings) -> None:
        self.result = result


class AnalysisView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._runs: dict[Experiment | None, _Run] = {}
        self._drawn: object = None
        self._redraw = QTimer(self, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)

        self.pages = _choice("Pages to measure on")
        self.pages.addItem("Examples, left out in turn")
        self.pages.currentIndexChanged.connect(self._start_over)
        self.senders = _choice("Sender")
        self.senders.currentIndexChanged.connect(self._narrow)
        self.all_pages = QCheckBox("All pages")
        self.all_pages.setToolTip(f"Otherwise these curves use a sample of {USUAL_PAGES} pages.")
        self.all_pages.toggled.connect(self._narrow)
        self.png = button("Export PNG…", partial(self._ask_where, "png", self.export_png))
        self.csv = button("Export CSV…", partial(self._ask_where, "csv", self.export_csv))
        choices = row(
            label("Measure on"),
            self.pages,
            button("Labeled folder…", self._ask_for_folder),
            self.senders,
            self.all_pages,
            None,
            self.png,
            self.csv,
        )

        self.thresholds = panels.ThresholdPanel()
        self.thresholds.chosen.connect(workbench.set_thresholds)
        self.panels: list[panels.Panel] = [panels.SweepPanel(each) for each in Experiment]
        self.panels += [self.thresholds, panels.confusions_panel(), panels.weakest_panel()]
        self.tabs = QTabWidget()
        for panel in self.panels:
            self.tabs.addTab(panel, panel.title)
        self.tabs.currentChanged.connect(self._measure)

        self.notes, self._bar = label(wrap=True), QProgressBar()
        self._bar.setFixedWidth(160)
        self.stop = button("Stop", self._stop_or_repeat, "quiet")
        status = row(self.notes, self._bar, self.stop, margin=8)
        status.setStretch(0, 1)
        self._status = card(status, "hint")
        self._status.setMinimumHeight(56)
        layout = column(choices, self.tabs, self._status, margin=MARGIN)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        workbench.changed.connect(self._take_model)
        self._take_model()

    @property
    def panel(self) -> panels.Panel:
        return self.panels[self.tabs.currentIndex()]

    def use_folder(self, labeled: Path) -> None:
        self.pages.blockSignals(True)
        self.pages.removeItem(1)
        self.pages.addItem(f"Folder: {labeled.name}", labeled)
        self.pages.setCurrentIndex(1)
        self.pages.blockSignals(False)
        self._start_over()

    def export_png(self, path: Path) -> None:
        charts = self.panel.charts

        def save(path: Path) -> None:
            from logo_classifier.experiments.drawing import as_png  # loads matplotlib

            path.write_bytes(as_png(charts))

        export(self._workbench, path, save)

    def export_csv(self, path: Path) -> None:
        export_rows(self._workbench, path, self.panel.rows)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._redraw.stop()
        self._forget(*self._runs)

    def _take_model(self) -> None:
        chosen = self.senders.currentData()
        self.senders.blockSignals(True)
        self.senders.clear()
        self.senders.addItem("All senders")
        for name in self._workbench.recognizer.senders:
            self.senders.addItem(name, name)
        self.senders.setCurrentIndex(max(self.senders.findData(chosen), 0))
        self.senders.blockSignals(False)
        self.thresholds.may_apply = not self._workbench.uses_samples
        self._start_over()

    def _start_over(self) -> None:
        self._forget(*self._runs)
        self._measure()

    def _narrow(self) -> None:
        self._forget(*Experiment)
        self._measure()

    def _forget(self, *experiments: Experiment | None) -> None:
        for experiment in experiments:
            if (run := self._runs.pop(experiment, None)) and run.task:
                run.task.cancel()

    def _stop_or_repeat(self) -> None:
        if task := self._runs[self.panel.experiment].task:
            task.cancel()
        else:
            self._forget(self.panel.experiment)
            self._measure()

    def _measure(self) -> None:
        """Show the tab in front, starting its experiment if need be. No other goes on."""
        if not self.isVisible():
            return
        wanted = self.panel.experiment
        self._forget(*(key for key, run in self._runs.items() if run.task and key != wanted))
        if wanted not in self._runs:
            self._runs[wanted] = self._start(wanted)
        self.all_pages.setVisible(wanted is not None)
        self._draw(again=True)

    def _start(self, experiment: Experiment | None) -> _Run:
        run, open_bench, sender = _Run(), self._bench_opener(), self.senders.currentData()
        most_pages = None if self.all_pages.isChecked() else USUAL_PAGES

        def work(progress: Progress) -> None:
            bench = open_bench()
            if experiment is None:
                run.note(examine(bench, progress, run.note))
            else:
                sample = (bench.only(sender) if sender else bench).sample(most_pages)
                run.note(sweep(sample, experiment, None, progress, run.note))

        def end() -> None:
            run.task = None
            if run is self._runs.get(self.panel.experiment):
                self._draw(again=True)

        def advance(done: int, total: int) -> None:
            if run is self._runs.get(self.panel.experiment):
                self._bar.setRange(0, total if done else 0)
                self._bar.setValue(done)

        run.task = self._workbench.tasks.run("", work, lambda _: setattr(run, "complete", True))
        run.task.failed.connect(lambda message: setattr(run, "trouble", message))
        run.task.progressed.connect(advance)
        run.task.ended.connect(end)
        self._bar.setRange(0, 0)
        self._redraw.start()
        return run

    def _bench_opener(self) -> Callable[[], Bench]:
        # With any thresholds that hold for this run only.
        model = replace(self._workbench.model, thresholds=self._workbench.recognizer.thresholds)
        if labeled := self.pages.currentData():
            return partial(Bench.of_folder, model, labeled)
        if self._workbench.uses_samples:
            return partial(Bench.of_samples, model)
        return partial(Bench.of_examples, model, self._workbench.file.album)

    def _draw(self, *, again: bool = False) -> None:
        panel = self.panel
        if (run := self._runs.get(panel.experiment)) is None:
            return
        if not run.task:
            self._redraw.stop()
        result = run.result
        if result is self._drawn and not again:
            return
        self._drawn = result
        panel.display(result, self.senders.currentData(), run.complete)
        self.png.setEnabled(run.complete and bool(panel.charts))
        self.csv.setEnabled(run.complete and bool(panel.rows))
        self._bar.setVisible(run.task is not None)
        self.stop.setText("Stop" if run.task else "Measure again")

        stopped = not (run.task or run.complete)
        notes = [run.trouble or "Stopped before the end."] if stopped else []
        if self._workbench.uses_samples:
            notes.append("This is the sample model.")
        if result:
            notes += [result.summary(), *result.coverage.notes()]
        self.notes.setText(" ".join(notes) or "Preparing…")
        flattering = result is not None and result.coverage.origins[Origin.COPY] > 0
        set_role(self._status, "notice" if stopped or flattering else "hint")

    def _ask_for_folder(self) -> None:
        title = "A folder with a folder for each sender, and _unknown for strangers"
        prompts.ask_folder(self, title, self.use_folder)

    def _ask_where(self, suffix: str, then: Callable[[Path], None]) -> None:
        prompts.ask_new_file(self, "Export", f"{self.panel.name}.{suffix}", then)


def _choice(name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setFixedWidth(210)  # however long a sender's or folder's name is
    return box
