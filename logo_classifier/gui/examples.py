"""Taking the copies of senders' examples along to another model."""

import shutil
from collections.abc import Iterable

from logo_classifier.model.album import Album
from logo_classifier.model.marks import Sender
from logo_classifier.progress import Progress, unwatched


def copy_examples(
    senders: Iterable[Sender], source: Album, target: Album, progress: Progress = unwatched
) -> None:
    wanted = {example.id for sender in senders for example in sender.examples}
    missing = sorted((wanted & source.examples()) - target.examples())
    for done, example in enumerate(missing):
        progress(done, len(missing))
        target.folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.path(example), target.folder)
