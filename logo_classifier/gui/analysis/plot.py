"""A chart on screen: its rejections above its errors, in the colors of the theme."""

from itertools import cycle

import pyqtgraph as pg
from PySide6.QtCore import Qt

from logo_classifier.experiments.charts import ERROR_AXIS, REJECTED_AXIS, Chart
from logo_classifier.gui import theme

NO_CHART = Chart("", "", "", ())

# Hollow marks of falling size keep curves visible where they coincide.
_SYMBOLS = ("o", 12), ("s", 7), ("t1", 5)
_AXIS_WIDTH = 56


class ChartPlot(pg.GraphicsLayoutWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.chart = NO_CHART
        self.chosen: float | None = None
        self._legend = pg.LegendItem(colCount=4, labelTextSize="10pt", horSpacing=14)
        self.rejections, self.errors = self.addPlot(row=1, col=0), self.addPlot(row=2, col=0)
        self._legend.setParentItem(self.addViewBox(row=0, col=0, enableMenu=False))
        self._legend.anchor((0, 0), (0, 0), (_AXIS_WIDTH, 0))
        self.ci.layout.setRowFixedHeight(0, 30)
        self.ci.layout.setRowStretchFactor(1, 5)
        self.ci.layout.setRowStretchFactor(2, 2)
        for plot in self.rejections, self.errors:
            plot.setMouseEnabled(False, False)
            plot.setMenuEnabled(False)
            plot.hideButtons()
            plot.showGrid(True, True, 0.15)
            plot.getAxis("left").setWidth(_AXIS_WIDTH)
            for side in "left", "bottom":
                plot.getAxis(side).enableAutoSIPrefix(False)
                plot.getAxis(side).setStyle(maxTickLevel=0)
                plot.getAxis(side).setTickDensity(1.5)
        self.rejections.getAxis("bottom").setStyle(showValues=False)
        theme.changed.connect(self._draw)
        self._draw()

    def display(self, chart: Chart, chosen: float | None = None) -> None:
        """`chosen` is a value to mark beside the chart's present one."""
        self.chart, self.chosen = chart, chosen
        self.setAccessibleName(chart.title)
        self._draw()

    def _draw(self) -> None:
        chart, colors = self.chart, theme.colors()
        self.setBackground(colors.card)
        self._legend.clear()
        self._legend.setLabelTextColor(colors.text)
        values = [value for curve in chart.curves for value in curve.points] or [0, 1]
        values += [] if self.chosen is None else [self.chosen]
        for plot, name, top, below in (
            (self.rejections, REJECTED_AXIS, 104, 0.04),
            (self.errors, ERROR_AXIS, chart.error_span, 0.12),
        ):
            plot.clear()
            plot.setXRange(min(values), max(values), padding=0.03)
            plot.setYRange(-below * top, top, padding=0)
            for side in "left", "bottom":
                plot.getAxis(side).setPen(colors.muted)
                plot.getAxis(side).setTextPen(colors.text)
            plot.setLabel("left", name, color=colors.text)
            for value, color, style in (
                (self.chosen, colors.good, Qt.PenStyle.SolidLine),
                (chart.present, colors.text, Qt.PenStyle.DotLine),
            ):
                if value is not None:
                    plot.addLine(x=value, pen=pg.mkPen(color, width=1.5, style=style))
        self.errors.setLabel("bottom", chart.axis, color=colors.text)

        several = len(chart.curves) > 1
        for curve, color, (symbol, size) in zip(chart.curves, colors.series, cycle(_SYMBOLS)):
            look = {
                "pen": pg.mkPen(color, width=2),
                "symbol": symbol,
                "symbolSize": size if several else 6,
                "symbolPen": pg.mkPen(color, width=1.5),
                "symbolBrush": None if several else color,
                "antialias": True,
            }
            self.errors.plot(list(curve.points), curve.errors, **look)
            line = self.rejections.plot(list(curve.points), curve.rejections, **look)
            self._legend.addItem(line, curve.label)
