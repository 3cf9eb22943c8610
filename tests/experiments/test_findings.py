from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier import Recognizer, locations
from logo_classifier.errors import UsageError
from logo_classifier.experiments import thresholds
from logo_classifier.experiments.bench import Bench, Coverage, Origin, unlearned
from logo_classifier.experiments.findings import Findings, examine
from logo_classifier.experiments.outcomes import Outcome, Scores, Tally
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from logo_classifier.model.store import ModelFile
from logo_classifier.model.verdict import Verdict
from logo_classifier.networks.decision import Thresholds
from logo_classifier.results import Candidate

AMBER, ASPEN, BIRCH = "Amberloom Gardens", "Aspenfield Water", "Birchfield Freight"


def test_every_kind_of_page_is_counted_where_it_belongs(model, mail):
    findings = examine(Bench.of_folder(model, mail))
    assert [tuple(row.values()) for row in findings.by_sender()] == [
        (AMBER, 2, 1, 1, 0),
        (ASPEN, 2, 1, 0, 1),
        ("_unknown", 3, 0, 2, 1),
    ]
    assert findings.scores.tally(model.thresholds) == Tally(2, 1, 1, 2, 1)
    assert [row["sender"] for row in findings.weakest()] == [ASPEN, AMBER]
    confused = {(r["pages_of"], r["taken_for"], r["worst_page"]) for r in findings.confusions()}
    assert confused == {(ASPEN, BIRCH, "scan-02.jpg"), ("_unknown", AMBER, "scan-14.jpg")}
    assert [row["pages_of"] for row in findings.confusions(BIRCH)] == [ASPEN]


def test_the_answers_are_those_of_the_recognizer(model, mail):
    for row in examine(Bench.of_folder(model, mail)).by_page():
        result = Recognizer(model).classify_file(row["file"])[0]
        assert row["answer"] == result.sender
        assert row["candidates"] == result.as_row()["candidates"]


def test_strangers_are_made_only_when_there_are_none(model, labeled):
    folder = labeled({AMBER: ["inbox/scan-14.jpg"]})
    findings = examine(Bench.of_folder(model, folder))
    assert findings.scores.tally(model.thresholds) == Tally(accepted=1, strangers_rejected=1)
    assert AMBER not in dict(findings.outcomes[1].candidates)
    assert findings.by_sender()[0]["pages"] == 1

    labeled({"Somebody": ["inbox/stranger-01.jpg"]})
    findings = examine(Bench.of_folder(model, folder))
    assert [o.label for o in findings.outcomes if o.stranger] == ["Somebody"]
    assert "strangers: Somebody." in " ".join(findings.coverage.notes())


def test_leaving_a_sender_out_uncovers_its_twin(model, labeled):
    twin = replace(model.senders[AMBER], name="Twin")
    twins = replace(model, senders={**model.senders, "Twin": twin})
    confusion, close_call = examine(
        Bench.of_folder(twins, labeled({AMBER: ["inbox/scan-14.jpg"]}))
    ).confusions()
    assert (confusion["pages_of"], confusion["wrong"]) == (f"{AMBER} (left out)", 1)
    assert (close_call["pages_of"], close_call["wrong"], close_call["close_calls"]) == (AMBER, 0, 1)


def test_a_page_that_trained_the_model_is_unlearned_first(model, labeled):
    folder = labeled({AMBER: [f"examples/{AMBER}/letter-1.jpg"]})
    findings = examine(Bench.of_folder(model, folder))
    assert findings.coverage.origins[Origin.LEFT_OUT] == 1
    without = unlearned(model, model.senders[AMBER].examples[0].id)
    page = folder / AMBER / "letter-1.jpg"
    fair, flattered = (Recognizer(m).classify_file(page)[0].candidates for m in (without, model))
    assert findings.outcomes[0].candidates == fair != flattered


def test_a_sole_example_gives_only_a_distorted_copy_and_says_so(tmp_path, labeled):
    folder = labeled({AMBER: [f"examples/{AMBER}/letter-1.jpg"]})
    file = ModelFile(tmp_path / "one.h5")
    model, _ = file.teach({AMBER: [Lesson(folder / AMBER / "letter-1.jpg")]})
    passed_over = examine(Bench.of_folder(model, folder))
    assert (passed_over.outcomes, passed_over.coverage.only_examples) == ((), 1)

    copied = examine(Bench.of_examples(model, file.album))
    assert copied.scores.tally(model.thresholds) == Tally(accepted=1)
    notes = " ".join(copied.coverage.notes())
    assert "only distorted copies" in notes
    assert "No stranger was tried" in notes


def test_examples_come_from_the_album_and_from_the_crops_once_it_is_gone(tmp_path):
    pages = sorted((locations.SAMPLES / "examples" / AMBER).iterdir())
    file = ModelFile(tmp_path / "own.h5")
    model, _ = file.teach({AMBER: [Lesson(page) for page in pages]})
    file.album.path(model.senders[AMBER].examples[0].id).unlink()
    findings = examine(Bench.of_examples(model, file.album))
    assert findings.coverage.origins == {Origin.NEW: 0, Origin.LEFT_OUT: 2, Origin.COPY: 1}
    assert findings.scores.tally(model.thresholds) == Tally(accepted=3)


def test_a_sample_spreads_over_the_senders(sample_recognizer):
    sample = Bench.of_samples(sample_recognizer.model).sample(40)
    assert Counter(case.label for case in sample.cases) == dict.fromkeys(sample.model.senders, 2)


def test_a_folder_needs_pages_but_strangers_alone_will_do(model, labeled):
    with pytest.raises(UsageError, match="folder of documents"):
        Bench.of_folder(model, labeled({AMBER: []}))
    findings = examine(Bench.of_folder(model, labeled({"_unknown": ["inbox/stranger-01.jpg"]})))
    assert findings.summary() == "Strangers' pages: 1 rejected, 0 wrongly accepted."


scores = st.integers(0, 20).map(lambda step: step / 20)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.lists(scores, min_size=1, max_size=3), st.booleans())), scores, scores)
def test_counting_at_other_thresholds_follows_the_verdict(pages, first, second):
    pair = Thresholds(max(first, second), min(first, second))
    verdicts = [
        Verdict(tuple(map(Candidate, "abc", sorted(own, reverse=True))), object() if seen else None)
        for own, seen in pages
    ]
    answered = Scores([Outcome.of("a", "", False, verdict) for verdict in verdicts]).answered(pair)
    assert answered.tolist() == [verdict.rejection(pair) is None for verdict in verdicts]


def scored(own, strangers):
    """Findings in which sender a's pages, and strangers' pages, got these scores for a."""
    outcomes = [Outcome("a", "", False, (Candidate("a", score),), True) for score in own]
    outcomes += [Outcome("b", "", True, (Candidate("a", score),), True) for score in strangers]
    return Findings(tuple(outcomes), Coverage(Bench(Model(), ())))


@pytest.mark.parametrize(
    ("own", "strangers", "suggested"),
    [
        ([0.9, 0.6], [0.1], Thresholds(0.5, 0.2)),
        ([0.9, 0.6], [0.72], Thresholds(0.75, 0.2)),
        ([0.9, 0.42], [0.1] * 299, Thresholds(0.5, 0.2)),
        ([0.9, 0.42], [0.1] * 300, Thresholds(0.4, 0.2)),
        ([0.9, 0.25], [0.1] * 300, Thresholds(0.5, 0.2)),
        ([0.9], [0.93], None),
    ],
)
def test_the_suggestion_makes_no_error_and_loosens_only_on_evidence(own, strangers, suggested):
    assert thresholds.suggest(scored(own, strangers)) == suggested


def test_the_cost_and_the_curves_of_other_thresholds():
    findings = scored([0.9, 0.6], [0.72])
    cost = thresholds.cost(findings, Thresholds(0.75, 0.2))
    assert cost == "Rejected: 1 of 2 (now 0). Errors: 0 of 3 (now 1)."
    (curve,) = thresholds.threshold_charts(findings)[0].curves
    assert [curve.points[x].rejected_percent for x in (0.5, 0.6, 0.9)] == [0, 50, 100]
    assert np.allclose([curve.points[x].error_percent for x in (0.7, 0.75)], [100 / 3, 0])
