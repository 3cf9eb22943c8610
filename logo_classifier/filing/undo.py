"""Takes runs of filing back. Every step can be repeated, so an interrupted undo is run again."""

import contextlib
import dataclasses
import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from logo_classifier import disk, names
from logo_classifier.errors import ModelError, UsageError, describe
from logo_classifier.filing.journal import Journal, Step
from logo_classifier.filing.outcomes import Action, Outcome, outcome_of
from logo_classifier.filing.taught import Taught


class Run(NamedTuple):
    number: int
    started: str
    files: int


def list_runs(out: str | Path) -> list[Run]:
    """The runs that have something left to undo, oldest first."""
    steps = Journal(out).steps.values()
    started = {step.run: step.time for step in reversed(steps)}
    counts = Counter(step.run for step in steps)
    return [Run(run, started[run], counts[run]) for run in sorted(counts)]


def undo(
    out: str | Path,
    run: int | None = None,
    everything: bool = False,
    dry_run: bool = False,
    model: Path | None = None,
) -> Iterator[Outcome]:
    """Undo the last run, a chosen one or all, newest file first, as the outcomes are taken.

    What a correction taught is unlearned: by the model that learned it or, if that has been moved,
    by `model`.
    """
    journal = Journal(out, dry_run)
    runs = {step.run for step in journal.steps.values()}
    if run is not None and run not in runs:
        raise UsageError(f"{out} has no run {run} that is left to undo.")
    chosen = runs if everything else {run or max(runs, default=0)}
    numbers = [number for number, step in journal.steps.items() if step.run in chosen]
    return undo_steps(journal, numbers, model)


def undo_steps(
    journal: Journal, numbers: Collection[int], model: Path | None = None
) -> Iterator[Outcome]:
    """Undo single steps, such as one correction: `Outcome.step.number` names them."""
    imagined: set[Path] = set()
    for number in sorted(numbers, reverse=True):
        if step := journal.steps.get(number):
            try:
                with journal.locked():
                    if number not in journal.steps:
                        continue
                    outcome = _undo(journal, step, imagined, model)
            except (OSError, ModelError) as error:
                cause = describe(error) if isinstance(error, OSError) else error
                message = f"It could not be undone: {cause}"
                outcome = outcome_of(journal.out, step, Action.FAILED, message)
            yield outcome


def summary(tally: Counter[Action]) -> str:
    labels = {
        Action.RESTORED: "put back",
        Action.REMOVED: "removed whose originals are in place",
        Action.KEPT: "left alone",
        Action.FAILED: "could not be undone",
    }
    parts = [f"{tally[action]:,} {label}" for action, label in labels.items() if tally[action]]
    return f"Files: {', '.join(parts)}." if parts else "There is nothing to undo."


def _undo(journal: Journal, step: Step, imagined: set[Path], model: Path | None) -> Outcome:
    """`imagined` are the files that a dry run would have restored by now."""
    out = journal.out
    copies = {out / copy.path: copy for copy in step.copies}
    present = [path for path in copies if os.path.lexists(path) or path in imagined]
    for path, copy in copies.items():
        if later := [s for s in journal.steps_from(path) if _refiled(s, step, copy.digest)]:
            message = f"It was filed anew in run {later[-1].run}. Undo that first."
            return outcome_of(out, step, Action.KEPT, message)
        if path in present and path not in imagined and not disk.holds(path, copy.digest):
            return outcome_of(out, step, Action.KEPT, f"{path} was changed since it was filed.")

    # The original's own name, or the first after it that no other content has taken.
    original = next(
        path
        for path in names.alternatives(out / step.source)
        if path not in imagined
        and (
            not os.path.lexists(path)
            or (disk.holds(path, step.digest) and path.resolve() not in copies)
        )
    )
    action = Action.REMOVED if original.exists() else Action.RESTORED
    whole = next((path for path in present if copies[path].pages is None), None)
    staged = original.with_name(f".{step.digest[:16]}.part")
    if action is Action.RESTORED:
        if not step.move and present:
            message = "The original has gone or changed, so this is the only copy."
            return outcome_of(out, step, Action.KEPT, message)
        if whole is None:
            return outcome_of(out, step, Action.KEPT, "The filed copy is no longer there.")
        if journal.dry_run:
            imagined.add(original)
        else:
            _restore(step, whole, staged, original)
    if not journal.dry_run:
        for copy in step.copies:
            if taught := Taught.noted_in(copy.note):
                taught.unlearn(model)
        if staged.exists():
            staged.unlink()
        for path in present:
            path.unlink()
        for path in copies:
            with contextlib.suppress(OSError):
                path.parent.rmdir()
    journal.add("undone", step=step.number, original=journal.portable(original))
    return dataclasses.replace(outcome_of(out, step, action), source=original)


def _refiled(later: Step, step: Step, digest: str) -> bool:
    return later.number > step.number and later.digest == digest


def _restore(step: Step, copy: Path, staged: Path, original: Path) -> None:
    disk.make_folder(original.parent)
    staged.unlink(missing_ok=True)
    try:
        if disk.copy_synced(copy, staged, step.modified_ns) != step.digest:
            raise OSError(f"{copy} changed while it was being copied")
        disk.publish(staged, original)
    finally:
        staged.unlink(missing_ok=True)
