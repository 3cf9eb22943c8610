"""Retraining with one click, and the advanced panel that sets how."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from logo_classifier.engines import Engine
from logo_classifier.gui.controls import button, column, label, row
from logo_classifier.gui.senders.curve import CurvePlot
from logo_classifier.gui.senders.trial import Trial, try_sender
from logo_classifier.gui.wording import describe_twins
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model import teaching
from logo_classifier.model.marks import Model, Settings
from logo_classifier.progress import Progress

_MEASURES: dict[str, Callable[[Trial], str]] = {
    "Own examples recognized": lambda trial: f"{trial.recognized} of {trial.pages}",
    "Weakest output, own marks": lambda trial: f"{trial.own_output:.3f}",
    "Strongest output, other marks": lambda trial: f"{trial.rival_output:.3f}",
}


def retrain(workbench: Workbench, name: str | None, settings: Settings | None = None) -> None:
    """One sender, or all without a name. Without `settings`, each keeps its own."""
    reports: list[teaching.Report] = []

    def change(model: Model, progress: Progress) -> Model:
        names: Sequence[str] = [name] if name else list(model.senders)
        model, reports[:] = teaching.retrain(model, names, settings, progress)
        return model

    def report() -> None:
        if clashes := describe_twins(reports):
            workbench.warned.emit(clashes)

    workbench.apply(f"Retrain {name or 'all senders'}", change, report)


class RetrainingPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._name: str | None = None
        self._saved: Settings | None = None
        self._before: Model | None = None
        self._asked = 0
        self.engine = QComboBox()
        self.engine.addItem("WRBF, by learning rule", Engine.WRBF.value)
        self.engine.addItem("GRBF, by evolution", Engine.GRBF.value)
        self.order = QDoubleSpinBox(minimum=0.5, maximum=4, singleStep=0.5, decimals=1)
        self.neurons = QSpinBox(minimum=1, maximum=16)
        self.epochs = QSpinBox(minimum=0, maximum=1000)
        self.rho = QDoubleSpinBox(minimum=0, maximum=10, singleStep=0.1)
        self.retrain = button("Retrain with these", self._retrain, "primary")
        self._all = button("Apply to all", lambda: retrain(workbench, None, self._settings()))
        self.curve = CurvePlot()
        self._curve_title = label(role="heading")
        self._legend = label("dashed: before", "muted")
        self.figures = {measure: (label(role="muted"), label()) for measure in _MEASURES}
        self._lay_out()

    def show_sender(self, name: str) -> None:
        if name != self._name:
            self._name, self._saved, self._before = name, None, None
        settings = self._workbench.model.senders[name].settings
        if settings != self._saved:
            self._saved = settings
            self._fill(settings)
        for action in self.retrain, self._all:
            action.setEnabled(not self._workbench.uses_samples)
        if self.isVisible():
            self._measure()

    def note_before(self) -> None:
        """Call it just before retraining, to have something to compare with."""
        self._before = self._workbench.model

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def _lay_out(self) -> None:
        form = QGridLayout()
        form.addWidget(caption := label("En&gine"), 0, 0)
        form.addWidget(self.engine, 0, 1, 1, 3)
        caption.setBuddy(self.engine)
        fields = (
            ("&Order", self.order, "The power of each distance: 2 gives Gaussian neurons"),
            ("&Neurons", self.neurons, "For each view of each mark"),
            ("E&pochs", self.epochs, "Passes of the learning rule over the examples"),
            ("&Rho", self.rho, "How much less the inputs count that vary among the examples"),
        )
        for number, (text, field, tip) in enumerate(fields):
            line, side = divmod(number, 2)
            form.addWidget(caption := label(text), line + 1, 2 * side)
            form.addWidget(field, line + 1, 2 * side + 1)
            form.setColumnStretch(2 * side + 1, 1)
            caption.setBuddy(field)
            field.setToolTip(tip)
        results = QGridLayout()
        results.setHorizontalSpacing(18)
        results.setVerticalSpacing(3)
        results.setColumnStretch(0, 1)
        for side, text in enumerate(("Result", "Before", "Now")):
            results.addWidget(label(text, "muted" if side else "heading"), 0, side)
        for line, (measure, figures) in enumerate(self.figures.items(), 1):
            for side, widget in enumerate((label(measure), *figures)):
                results.addWidget(widget, line, side)
        defaults = button("Defaults", lambda: self._fill(Settings()), "quiet")
        actions = row(self.retrain, self._all, None, defaults)
        titles = row(self._curve_title, None, self._legend)
        self.setLayout(column(form, actions, titles, self.curve, results, spacing=10))
        self.setContentsMargins(0, 10, 0, 0)

    def _fill(self, settings: Settings) -> None:
        self.engine.setCurrentIndex(self.engine.findData(settings.engine.value))
        self.order.setValue(settings.order)
        self.neurons.setValue(settings.neurons)
        self.epochs.setValue(settings.epochs)
        self.rho.setValue(settings.rho)

    def _settings(self) -> Settings:
        return Settings(
            engine=Engine(self.engine.currentData()),
            order=self.order.value(),
            neurons=self.neurons.value(),
            epochs=self.epochs.value(),
            rho=self.rho.value(),
        )

    def _retrain(self) -> None:
        self.note_before()
        retrain(self._workbench, self._name, self._settings())

    def _measure(self) -> None:
        name, before, now = self._name, self._before, self._workbench.model
        if name is None or name not in now.senders:
            return
        if before and name not in before.senders:
            before = None
        album, engine = self._workbench.file.album, now.senders[name].settings.engine
        self._asked = asked = self._asked + 1

        def measure(_: Progress) -> tuple[Trial | None, Trial]:
            return try_sender(before, name, album) if before else None, try_sender(now, name, album)

        def show(trials: tuple[Trial | None, Trial]) -> None:
            if asked != self._asked:
                return
            for measure, figures in self.figures.items():
                for figure, trial in zip(figures, trials, strict=True):
                    figure.setText(_MEASURES[measure](trial) if trial else "-")
            # An error and a fitness share no scale.
            comparable = before and before.senders[name].settings.engine is engine
            earlier = trials[0].curve if trials[0] and comparable else np.empty(0)
            evolved = engine is Engine.GRBF
            self._curve_title.setText("Best fitness" if evolved else "Training error")
            self._legend.setVisible(bool(len(earlier)))
            self.curve.plot(trials[1].curve, earlier, "generation" if evolved else "epoch")

        self._workbench.tasks.run("", measure, show)
