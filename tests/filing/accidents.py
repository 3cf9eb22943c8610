"""Killing a program at a chosen line."""

import itertools
import os
import signal
import sys
from pathlib import Path

from logo_classifier import filing

FILING = str(Path(filing.__file__).parent)


def in_child(action):
    """Run in a forked process, and give its exit code."""
    if not (child := os.fork()):
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def traced(action, fatal_line=None, within=FILING):
    """Count the lines that an action runs within a path, or die on reaching one of them."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.startswith(within):
            return None
        if event == "line" and next(lines) == fatal_line:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(previous)
    return next(lines)


def kill_at(line, action, within=FILING):
    assert in_child(lambda: traced(action, line, within)) == -signal.SIGKILL
