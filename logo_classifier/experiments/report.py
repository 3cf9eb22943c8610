"""One HTML page with all findings and plots, and the same figures as CSV beside it."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from logo_classifier.experiments import thresholds
from logo_classifier.experiments.charts import Chart, Row, as_text, heading, save_rows
from logo_classifier.experiments.drawing import as_png
from logo_classifier.experiments.findings import NO_CONFUSIONS, Findings


def write_report(
    folder: Path, title: str, findings: Findings, charts: Sequence[Chart], sampled: int
) -> Path:
    """Returns the page, which needs no other file. `charts` were measured on `sampled` pages."""
    by_threshold = thresholds.threshold_charts(findings)
    tables = {
        "senders": findings.weakest(),
        "confusions": findings.confusions(),
        "pages": findings.by_page(),
    } | {chart.name: chart.rows() for chart in (*by_threshold, *charts)}
    for name, rows in tables.items():
        save_rows(rows, folder / f"{name}.csv")

    advice, suggested = thresholds.advice(findings), thresholds.suggest(findings)
    if suggested and suggested != findings.thresholds:
        advice += " " + thresholds.cost(findings, suggested)
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        summary=escape(findings.summary()),
        notes="".join(f"<li>{escape(note)}</li>" for note in findings.coverage.notes()),
        advice=escape(advice),
        thresholds="".join(map(_figure, by_threshold)),
        sampled=f"{sampled:,}",
        charts="".join(map(_figure, charts)),
        confusions=_table(tables["confusions"], NO_CONFUSIONS),
        senders=_table(tables["senders"], "There are no pages of taught senders."),
    )
    path = folder / "report.html"
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
    return path


def _figure(chart: Chart) -> str:
    picture = base64.b64encode(as_png([chart])).decode()
    return (
        f'<figure><img alt="{escape(chart.title)}" src="data:image/png;base64,{picture}">'
        f"<figcaption>{escape(chart.caption)}</figcaption></figure>\n"
    )


def _table(rows: Sequence[Row], otherwise: str) -> str:
    if not rows:
        return f"<p>{otherwise}</p>"

    def cell(tag: str, shown: object, value: object) -> str:
        kind = "text" if isinstance(value, str) else "number"
        return f'<{tag} class="{kind}">{escape(as_text(shown))}</{tag}>'

    lines = ["".join(cell("th", heading(name), value) for name, value in rows[0].items())]
    lines += ["".join(cell("td", value, value) for value in row.values()) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"
