"""Rebuild the sample model from the sample examples.

python -m tools.sample_model [OUT.h5]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from logo_classifier import ModelFile, locations
from logo_classifier.model.lessons import lessons_by_folder


def rebuild(out: Path, examples: Path = locations.SAMPLES / "examples") -> int:
    """Returns the number of senders. `out` stays as it was unless every example is learned."""
    out.parent.mkdir(parents=True, exist_ok=True)
    # Teaching leaves a lock and an album beside a model, and adds to one that exists.
    with TemporaryDirectory(dir=out.parent) as scratch:
        draft = ModelFile(Path(scratch, out.name))
        model, reports = draft.teach(lessons_by_folder(examples))
        faults = [f"{page.name}: {page.message}" for report in reports for page in report.unused]
        faults += [f"{r.sender} cannot be told from {twin}." for r in reports for twin in r.twins]
        if faults:
            raise SystemExit("\n".join([*faults, f"{out} was not changed."]))
        draft.path.replace(out)
    return len(model.senders)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the sample model.")
    parser.add_argument("out", nargs="?", type=Path, default=locations.SAMPLE_MODEL)
    out = parser.parse_args().out
    print(f"{out}: {rebuild(out)} senders, {out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
