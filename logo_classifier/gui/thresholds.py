"""The dialog that adjusts the two thresholds of the accept rule."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QSlider, QVBoxLayout, QWidget

from logo_classifier.gui.controls import button, column, label, row
from logo_classifier.gui.workbench import Workbench
from logo_classifier.networks.decision import Thresholds


class ThresholdsDialog(QDialog):
    def __init__(self, workbench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Thresholds")
        self.setMinimumWidth(480)
        self.upper_field, self.lower_field = (
            QDoubleSpinBox(maximum=1, singleStep=0.01) for _ in range(2)
        )
        self.reset = button("Reset", lambda: self._fill(Thresholds()), "quiet")
        self.save = button("Save with the model", self.accept, "primary")
        self.save.setDefault(True)
        upper = "The sender's score must pass it. Raise it to be stricter."
        lower = "Every other sender must stay under it. Lower it to be stricter."
        self.setLayout(
            column(
                _setting("Upper threshold", upper, self.upper_field),
                _setting("Lower threshold", lower, self.lower_field),
                label(
                    "Stricter sends more pages to review. Looser risks a wrong sender.", wrap=True
                ),
                row(self.reset, None, button("Cancel", self.reject), self.save),
                spacing=18,
                margin=20,
            )
        )
        self._fill(workbench.recognizer.thresholds)
        # Each pushes the other along, since the lower may never exceed the upper.
        self.upper_field.valueChanged.connect(
            lambda v: self.lower_field.setValue(min(v, self.lower_field.value()))
        )
        self.lower_field.valueChanged.connect(
            lambda v: self.upper_field.setValue(max(v, self.upper_field.value()))
        )
        self.accepted.connect(
            lambda: workbench.set_thresholds(
                Thresholds(self.upper_field.value(), self.lower_field.value())
            )
        )

    def _fill(self, thresholds: Thresholds) -> None:
        self.upper_field.setValue(thresholds.upper)
        self.lower_field.setValue(thresholds.lower)


def _setting(name: str, meaning: str, field: QDoubleSpinBox) -> QVBoxLayout:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setMaximum(100)
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    slider.valueChanged.connect(lambda value: field.setValue(value / 100))
    field.valueChanged.connect(lambda value: slider.setValue(round(100 * value)))
    field.setKeyboardTracking(False)
    field.setAccessibleName(name)
    return column(label(name, "heading"), label(meaning, "muted"), row(slider, field), spacing=4)
