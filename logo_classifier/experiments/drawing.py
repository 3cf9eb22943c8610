"""Charts as pictures, with no display."""

import io
from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure, SubFigure

from logo_classifier.experiments.charts import ERROR_AXIS, REJECTED_AXIS, Chart

_COLORS = "#2860d8", "#d55e00", "#00876c", "#b0489a"
# Hollow marks of falling size keep curves visible where they coincide.
_MARKERS = ("o", 8), ("s", 5.5), ("^", 4.5), ("x", 4)
_INCHES = 6.0, 4.4


def as_png(charts: Sequence[Chart], dpi: int = 150) -> bytes:
    """The charts side by side, each with its rejections above its errors."""
    figure = Figure((_INCHES[0] * len(charts), _INCHES[1]), layout="constrained")
    panels = figure.subfigures(1, len(charts), squeeze=False)[0]
    for chart, panel in zip(charts, panels, strict=True):
        _draw(chart, panel)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=dpi)
    return picture.getvalue()


def _draw(chart: Chart, panel: SubFigure) -> None:
    above, below = panel.subplots(2, sharex=True, height_ratios=(5, 2))
    for curve, color, (marker, size) in zip(chart.curves, cycle(_COLORS), cycle(_MARKERS)):
        for axes, percents in (above, curve.rejections), (below, curve.errors):
            axes.plot(
                list(curve.points),
                percents,
                label=curve.label,
                color=color,
                marker=marker,
                markersize=size if len(chart.curves) > 1 else 4,
                markerfacecolor="none" if len(chart.curves) > 1 else color,
            )
    for axes, name, top in (above, REJECTED_AXIS, 104), (below, ERROR_AXIS, chart.error_span):
        axes.set_ylabel(name)
        axes.set_ylim(-top * (0.04 if axes is above else 0.1), top)
        axes.grid(color="#e3e6ec")
        axes.spines[["top", "right"]].set_visible(False)
        if chart.present is not None:
            axes.axvline(chart.present, color="#5d6779", linestyle=":")
    below.set_xlabel(chart.axis)
    # A sender's name may hold dollar signs, which would start a formula.
    above.set_title(chart.title, loc="left", fontweight="bold", parse_math=False)
    panel.legend(
        *above.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    panel.align_ylabels()
