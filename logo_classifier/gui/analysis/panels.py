"""The view's tabs. Each shows one result, whole or as far as it has been computed."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QDoubleSpinBox, QHeaderView, QTableView, QWidget

from logo_classifier.experiments import thresholds
from logo_classifier.experiments.charts import Chart, Row, as_text, heading
from logo_classifier.experiments.findings import NO_CONFUSIONS, Findings
from logo_classifier.experiments.sensitivity import Experiment, Sweep, blank_chart
from logo_classifier.gui.analysis.plot import NO_CHART, ChartPlot
from logo_classifier.gui.controls import button, card, column, label, row
from logo_classifier.networks.decision import Thresholds


class Panel(QWidget):
    experiment: Experiment | None = None
    """The sweep that it shows, or None for the findings on the pages as they are."""

    def __init__(self, title: str, name: str) -> None:
        super().__init__()
        self.title, self.name = title, name
        self.charts: Sequence[Chart] = ()
        self.rows: Sequence[Row] = ()

    def display(self, result: Any, sender: str | None, complete: bool) -> None:
        """`result` is None while there is nothing to show."""
        raise NotImplementedError

    def _offer(self, charts: Sequence[Chart], sender: str | None) -> None:
        """Make the charts that have points the ones to export."""
        self.charts = [
            replace(chart, title=f"{chart.title}: {sender}") if sender else chart
            for chart in charts
            if any(curve.points for curve in chart.curves)
        ]
        self.rows = [point for chart in self.charts for point in chart.rows()]


class SweepPanel(Panel):
    def __init__(self, experiment: Experiment) -> None:
        self._blank = blank_chart(experiment)
        super().__init__(self._blank.title, self._blank.name)
        self.experiment, self.plot = experiment, ChartPlot()
        caption = label(self._blank.caption, "muted", wrap=True)
        self.setLayout(column(card(column(caption, self.plot, margin=12))))

    def display(self, result: Sweep | None, sender: str | None, complete: bool) -> None:
        chart = result.chart if result else self._blank
        self.plot.display(chart)
        self._offer([chart], sender)


class ThresholdPanel(Panel):
    chosen = Signal(Thresholds)

    def __init__(self) -> None:
        super().__init__("Thresholds", "thresholds")
        self.may_apply = True
        self._findings: Findings | None = None  # only when they are complete
        self.plots, self._shown = (ChartPlot(), ChartPlot()), (NO_CHART, NO_CHART)
        self.upper_box, self.lower_box = (
            _score_box("Upper threshold"),
            _score_box("Lower threshold"),
        )
        self.upper_box.valueChanged.connect(self.lower_box.setMaximum)
        for box in self.upper_box, self.lower_box:
            box.valueChanged.connect(self._show_cost)
        self.advice, self.cost = label(role="heading", wrap=True), label(wrap=True)
        self.suggest = button("Use suggestion", self._take_suggestion)
        self.apply = button("Apply", lambda: self.chosen.emit(self._pair()), "primary")
        choice = row(label("Upper"), self.upper_box, label("Lower"), self.lower_box, self.suggest)
        choice.addWidget(self.cost, 1)
        choice.addWidget(self.apply)
        caption = label(
            "The dotted line is the present setting, and a green line is your choice.", "muted"
        )
        plots = card(column(caption, row(*self.plots), margin=12))
        self.setLayout(column(plots, card(column(self.advice, choice, margin=12))))

    def display(self, result: Findings | None, sender: str | None, complete: bool) -> None:
        charts = thresholds.threshold_charts(result, sender) if result else ()
        self._shown = charts or (NO_CHART, NO_CHART)
        self._offer(charts, sender)
        before, self._findings = self._findings, result if complete else None
        if self._findings and self._findings is not before:
            self._choose(self._findings.thresholds)
        waiting = "A suggestion comes once every page is measured."
        self.advice.setText(thresholds.advice(self._findings) if self._findings else waiting)
        self._show_cost()

    def _pair(self) -> Thresholds:
        return Thresholds(
            self.upper_box.value(), min(self.lower_box.value(), self.upper_box.value())
        )

    def _choose(self, pair: Thresholds) -> None:
        self.upper_box.setValue(pair.upper)
        self.lower_box.setValue(pair.lower)

    def _take_suggestion(self) -> None:
        if self._findings and (suggested := thresholds.suggest(self._findings)):
            self._choose(suggested)

    def _show_cost(self) -> None:
        findings, pair = self._findings, self._pair()
        differs = findings is not None and pair != findings.thresholds
        self.upper_box.setEnabled(findings is not None)
        self.lower_box.setEnabled(findings is not None)
        self.suggest.setEnabled(bool(findings and thresholds.suggest(findings) not in (None, pair)))
        self.apply.setEnabled(differs and self.may_apply)
        self.cost.setText(f"All senders. {thresholds.cost(findings, pair)}" if findings else "")
        for plot, chart, value in zip(self.plots, self._shown, astuple(pair), strict=True):
            plot.display(chart, value if differs and value != chart.present else None)


class TablePanel(Panel):
    def __init__(
        self,
        title: str,
        rows_of: Callable[[Findings, str | None], Sequence[Row]],
        caption: str,
        otherwise: str,
    ) -> None:
        super().__init__(title, title.lower().replace(" ", "-"))
        self._rows_of, self._otherwise = rows_of, otherwise
        self.cells, self.empty = QStandardItemModel(self), label(role="heading")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._table = table = QTableView(showGrid=False)
        table.setAccessibleName(title)
        table.setProperty("role", "bare")
        table.setStyleSheet("QTableView::item { padding-left: 5px; }")  # in line with the headings
        table.setModel(self.cells)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setWordWrap(False)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        content = column(label(caption, "muted", wrap=True), table, margin=12)
        content.addWidget(self.empty, 1)
        self.setLayout(column(card(content)))

    def display(self, result: Findings | None, sender: str | None, complete: bool) -> None:
        self.rows = self._rows_of(result, sender) if result else ()
        self.cells.setRowCount(len(self.rows))
        for number, values in enumerate(self.rows):
            for place, value in enumerate(values.values()):
                self.cells.setItem(number, place, QStandardItem(as_text(value)))
        if self.rows:
            self.cells.setHorizontalHeaderLabels([heading(name) for name in self.rows[0]])
        self._table.setVisible(bool(self.rows))
        self.empty.setVisible(not self.rows)
        self.empty.setText(self._otherwise if complete else "")


def confusions_panel() -> TablePanel:
    return TablePanel(
        "Confusions",
        Findings.confusions,
        "A close call is a page on which the wrong sender reached the lower threshold.",
        NO_CONFUSIONS,
    )


def weakest_panel() -> TablePanel:
    return TablePanel(
        "Weakest senders",
        Findings.weakest,
        "The weakest come first. Teach them more examples, or draw a box around their logo.",
        "There are no pages of taught senders.",
    )


def _score_box(name: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(maximum=1, singleStep=0.05, decimals=3)
    box.setAccessibleName(name)
    return box
