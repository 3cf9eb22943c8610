"""Keeps Python's garbage collection on the interface thread.

Left alone, it runs on whichever thread happens to allocate, and destroys Qt objects there while
the interface thread is sending them events.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 250


def collect_on_this_thread(parent: QObject) -> QTimer:
    gc.disable()
    timer = QTimer(parent, interval=_INTERVAL_MS)
    timer.timeout.connect(_collect_what_is_due)
    timer.start()
    return timer


def _collect_what_is_due() -> None:
    due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else int(due[1]))
