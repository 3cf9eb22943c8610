"""The window's views, in the order of its side bar."""

from typing import NamedTuple


class View(NamedTuple):
    """A widget that is imported and built, as `Class(workbench)`, when it is first shown.

    The window calls its `close` at the end: stop threads in `closeEvent`. Shortcuts that belong
    to the view work only while it is shown.
    """

    title: str
    icon: str  # a file in `icons/`
    factory: str  # "module:Class"


VIEWS = [
    View("Camera", "camera", "logo_classifier.gui.camera.view:CameraView"),
    View("Batch", "batch", "logo_classifier.gui.batch.view:BatchView"),
    View("Senders", "senders", "logo_classifier.gui.senders.view:SendersView"),
    View("Analysis", "analysis", "logo_classifier.gui.analysis.view:AnalysisView"),
]
