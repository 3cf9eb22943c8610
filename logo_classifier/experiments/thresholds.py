"""What other thresholds would do, and the pair to choose."""

from logo_classifier.experiments.bench import Origin
from logo_classifier.experiments.charts import Chart, Curve
from logo_classifier.experiments.findings import Findings
from logo_classifier.experiments.outcomes import Scores
from logo_classifier.networks.decision import Thresholds

STEPS = tuple(step / 20 for step in range(1, 20))

# No error in n trials puts the error rate under 3 / n with 95% confidence: here, under 1%.
_ENOUGH_STRANGERS = 300
# However many strangers were tried, the next may be more like a sender than any of them.
_LOOSEST = Thresholds(upper=0.35, lower=0.3)
_CAPTION = "The dotted line is the present setting."


def threshold_charts(findings: Findings, sender: str | None = None) -> tuple[Chart, Chart]:
    """The upper threshold varied down to the lower, and the lower varied up to the upper."""
    outcomes = [outcome for outcome in findings.outcomes if sender in (None, outcome.label)]
    scores = Scores(outcomes)
    upper, lower = findings.thresholds.upper, findings.thresholds.lower
    values = sorted({*STEPS, upper, lower}) if outcomes else []
    uppers = {x: scores.tally(Thresholds(x, lower)) for x in values if x >= lower}
    lowers = {x: scores.tally(Thresholds(upper, x)) for x in values if x <= upper}
    return (
        Chart(
            "upper-threshold",
            "Upper threshold",
            "Upper threshold (the sender must score above it)",
            (Curve(f"With the lower at {lower:g}", uppers),),
            _CAPTION,
            upper,
        ),
        Chart(
            "lower-threshold",
            "Lower threshold",
            "Lower threshold (all others must score under it)",
            (Curve(f"With the upper at {upper:g}", lowers),),
            _CAPTION,
            lower,
        ),
    )


def suggest(findings: Findings) -> Thresholds | None:
    """The pair that accepts the most pages with no error, or None if none accepts any.

    Among equals it is the nearest to the present pair. It is looser than the defaults only
    where enough strangers on real pages bear that out.
    """
    present = findings.thresholds
    strangers = findings.scores.tally(present).strangers
    proven = strangers >= _ENOUGH_STRANGERS and not findings.coverage.origins[Origin.COPY]
    limit = _LOOSEST if proven else Thresholds()
    pairs = [present, *(Thresholds(up, low) for up in STEPS for low in STEPS if low <= up)]
    pairs = [pair for pair in pairs if pair.upper >= limit.upper and pair.lower <= limit.lower]
    tallies = {pair: findings.scores.tally(pair) for pair in pairs}
    return min(
        (pair for pair, tally in tallies.items() if tally.accepted and not tally.errors),
        key=lambda pair: (
            tallies[pair].rejected,
            abs(pair.upper - present.upper) + abs(pair.lower - present.lower),
        ),
        default=None,
    )


def advice(findings: Findings) -> str:
    suggested = suggest(findings)
    if suggested is None:
        return "No safe thresholds accept any of these pages without an error."
    pair = f"upper {suggested.upper:g}, lower {suggested.lower:g}"
    if suggested == findings.thresholds:
        return f"Keep the present thresholds ({pair}): they make no error on these pages."
    return f"Suggested, with no error on these pages: {pair}."


def cost(findings: Findings, chosen: Thresholds) -> str:
    """What the chosen pair would do to the same pages, beside what the present pair does."""
    now, then = findings.scores.tally(findings.thresholds), findings.scores.tally(chosen)
    return (
        f"Rejected: {then.rejected:,} of {then.pages:,} (now {now.rejected:,}). "
        f"Errors: {then.errors:,} of {then.pages + then.strangers:,} (now {now.errors:,})."
    )
