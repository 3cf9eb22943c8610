"""How a model does on its bench as the pages are: by sender, and who is taken for whom."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from logo_classifier.experiments.bench import Bench, Coverage
from logo_classifier.experiments.charts import Row
from logo_classifier.experiments.outcomes import Outcome, Scores
from logo_classifier.experiments.trials import Court
from logo_classifier.networks.decision import Thresholds
from logo_classifier.progress import Progress, unwatched

NO_CONFUSIONS = "No page was taken for another sender, and none came close."


@dataclass(frozen=True, eq=False)
class Findings:
    outcomes: tuple[Outcome, ...]
    coverage: Coverage

    @property
    def thresholds(self) -> Thresholds:
        return self.coverage.bench.model.thresholds

    @property
    def _untaught(self) -> list[str]:
        return self.coverage.bench.untaught

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.outcomes)

    def by_sender(self) -> list[Row]:
        """Each label's pages, without the strangers that were made by leaving a sender out."""
        rows: list[Row] = []
        for label, outcomes in self._by_label().items():
            tally = Scores(outcomes).tally(self.thresholds)
            rejected = tally.rejected + tally.strangers_rejected
            counts = {"accepted": tally.accepted, "rejected": rejected, "wrong": tally.errors}
            rows.append({"sender": label, "pages": len(outcomes)} | counts)
        return rows

    def weakest(self, sender: str | None = None) -> list[Row]:
        """The taught senders, starting with those whose pages most often go astray."""
        own = self._by_label()
        rows = [
            {
                **row,
                "lowest_score": min(o.own_score for o in own[row["sender"]]),
                "median_score": round(median(o.own_score for o in own[row["sender"]]), 3),
            }
            for row in self.by_sender()
            if row["sender"] not in self._untaught and sender in (None, row["sender"])
        ]
        return sorted(
            rows, key=lambda r: (-r["wrong"], r["accepted"] / r["pages"], r["lowest_score"])
        )

    def confusions(self, sender: str | None = None) -> list[Row]:
        """Pairs in which a wrong sender was accepted or reached the lower threshold."""
        pairs = defaultdict(list)
        answered = self.scores.answered(self.thresholds)
        for outcome, accepted in zip(self.outcomes, answered, strict=True):
            wrong = bool(accepted) and outcome.best.sender != outcome.label
            if outcome.rival.sender and (wrong or outcome.rival.score >= self.thresholds.lower):
                key = outcome.label, self._is_made(outcome), outcome.rival.sender
                pairs[key].append((outcome.rival.score, Path(outcome.name).name, wrong))
        rows = [
            {
                "pages_of": f"{label} (left out)" if made else label,
                "taken_for": rival,
                "wrong": sum(wrong for *_, wrong in pages),
                "close_calls": sum(not wrong for *_, wrong in pages),
                "highest_score": max(pages)[0],
                "worst_page": max(pages)[1],
            }
            for (label, made, rival), pages in pairs.items()
            if sender in (None, label, rival)
        ]
        return sorted(rows, key=lambda row: (-row["wrong"], -row["highest_score"]))

    def by_page(self) -> list[Row]:
        answered = self.scores.answered(self.thresholds)
        return [
            {
                "file": outcome.name,
                "label": outcome.label,
                "stranger": outcome.stranger,
                "answer": outcome.best.sender if accepted else None,
                "candidates": [candidate._asdict() for candidate in outcome.candidates],
            }
            for outcome, accepted in zip(self.outcomes, answered, strict=True)
        ]

    def summary(self) -> str:
        tally = self.scores.tally(self.thresholds)
        parts = [
            f"Taught senders' pages: {tally.accepted:,} accepted, {tally.rejected:,} rejected, "
            f"{tally.wrong:,} wrong." * bool(tally.pages),
            f"Strangers' pages: {tally.strangers_rejected:,} rejected, "
            f"{tally.strangers_accepted:,} wrongly accepted." * bool(tally.strangers),
        ]
        return " ".join(filter(None, parts)) or "No page could be measured."

    def _is_made(self, outcome: Outcome) -> bool:
        return outcome.stranger and outcome.label not in self._untaught

    def _by_label(self) -> dict[str, list[Outcome]]:
        labels = defaultdict(list)
        for outcome in self.outcomes:
            if not self._is_made(outcome):
                labels[outcome.label].append(outcome)
        order = sorted(labels, key=lambda label: (label in self._untaught, label.casefold()))
        return {label: labels[label] for label in order}


def examine(
    bench: Bench, progress: Progress = unwatched, show: Callable[[Findings], object] | None = None
) -> Findings:
    """Judge every page of the bench. `show` gets the findings so far after each page."""
    court, coverage = Court(bench), Coverage(bench)
    outcomes: list[Outcome] = []

    def so_far() -> Findings:
        return Findings(tuple(outcomes), coverage.copy())

    for case, sheet in bench.sheets(coverage, progress):
        outcomes += court.trial(case, sheet).outcomes(sheet.page)
        if show:
            show(so_far())
    return so_far()
