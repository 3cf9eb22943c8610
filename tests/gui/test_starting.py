"""The installed command, as a process of its own."""

import configparser
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

from logo_classifier import locations
from logo_classifier.gui import launcher, preferences
from tests.gui import using
from tests.gui.using import FIRST, letter

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="X11 and desktop entries")

COMMAND = str(Path(sysconfig.get_path("scripts")) / "logo-classifier")


def environment(**added):
    left_out = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return {name: value for name, value in os.environ.items() if name not in left_out} | added


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed.")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_the_app_starts_captures_and_closes_cleanly(display, tmp_path):
    preferences.remember("camera/folder", str(tmp_path))
    video = using.write_video(tmp_path / "desk.mp4", [using.lying_still(letter(FIRST))] * 8, 4)
    command = [COMMAND, "gui", "--source", video]
    with subprocess.Popen(command, env=environment(DISPLAY=display), stderr=subprocess.PIPE) as app:
        deadline = time.monotonic() + 120
        while (
            app.poll() is None and time.monotonic() < deadline and not any(tmp_path.glob("*/*.pdf"))
        ):
            time.sleep(0.1)
        app.send_signal(signal.SIGTERM)
        try:
            errors = app.communicate(timeout=60)[1].decode()
        finally:
            app.kill()  # Leaving the block would wait for a stuck app forever.
    assert app.returncode == 0, errors
    assert "Traceback" not in errors
    assert [pdf.parent.name for pdf in tmp_path.glob("*/*.pdf")] == [FIRST]
    assert "geometry" in (locations.data_folder() / "app.ini").read_text()


def test_without_a_display_the_message_names_the_fix():
    done = subprocess.run([COMMAND], env=environment(), capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: There is no display")


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_without_a_system_library_the_message_names_the_fix(display, tmp_path, library):
    (tmp_path / library).touch()
    broken = environment(DISPLAY=display, LD_LIBRARY_PATH=str(tmp_path))
    done = subprocess.run([COMMAND], env=broken, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert library in done.stderr
    assert "apt install libegl1" in done.stderr


def test_the_menu_entry_starts_this_installation_and_can_be_removed():
    subprocess.run([COMMAND, "add-to-menu"], check=True)
    entries = configparser.ConfigParser(interpolation=None)
    entries.read(launcher.entry())
    entry = entries["Desktop Entry"]
    assert Path(entry["Icon"]).exists()
    assert b"classify" in subprocess.check_output([*shlex.split(entry["Exec"]), "--help"])
    subprocess.run([COMMAND, "add-to-menu", "--remove"], check=True)
    assert not launcher.entry().exists()
