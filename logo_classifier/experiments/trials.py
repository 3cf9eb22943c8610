"""Putting one page before the recognizer's own judge, as a sender's page and as a stranger's."""

from dataclasses import replace

import numpy as np

from logo_classifier.experiments.bench import Bench, Case, Sheet, unlearned
from logo_classifier.experiments.outcomes import Outcome
from logo_classifier.model import editing
from logo_classifier.model.judging import Match
from logo_classifier.model.marks import Model
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import windows
from logo_classifier.vision.survey import Survey


class _NoisyJudge(Judge):
    """Adds `noise` to the 384 inputs of each aligned mark. It searches a page only once."""

    noise: np.ndarray | None = None
    _searched: Survey | None = None

    def matches(self, page: Survey) -> tuple[list[Match], dict[str, float]]:
        if page is not self._searched:
            self._searched, self._found = page, super().matches(page)
        matches, outputs = self._found
        if self.noise is not None:
            heard = (self._rescored(match, self.noise) for match in matches)
            matches = sorted(heard, key=lambda match: -match.score)
        return matches, outputs

    def _rescored(self, match: Match, noise: np.ndarray) -> Match:
        pattern = windows.standardize((match.levels + noise)[np.newaxis])
        return replace(match, output=float(self.marks[match.mark].outputs(pattern, match.level)[0]))


class Trial:
    """One page and the judges that may fairly see it."""

    def __init__(self, case: Case, judges: list[_NoisyJudge]) -> None:
        self._case, self._judges = case, judges

    def outcomes(self, page: Survey, noise: np.ndarray | None = None) -> list[Outcome]:
        """One from each judge. `noise` is 384 values in gray levels."""
        label, name, outcomes = self._case.label, self._case.name, []
        for judge in self._judges:
            judge.noise = noise
            outcomes.append(Outcome.of(label, name, label not in judge.owners, judge.verdict(page)))
        return outcomes


class Court:
    """Sets up trials for a bench, with its model or with a retrained one in its place."""

    def __init__(self, bench: Bench, model: Model | None = None) -> None:
        self._model = model or bench.model
        self._whole = _NoisyJudge(self._model)
        self._makes_strangers = bench.makes_strangers

    def trial(self, case: Case, sheet: Sheet) -> Trial:
        model = unlearned(self._model, sheet.example)
        judges = [self._whole if model is self._model else _NoisyJudge(model)]
        if self._makes_strangers and case.label in model.senders:
            judges.append(_NoisyJudge(editing.remove(model, case.label)))
        return Trial(case, judges)
