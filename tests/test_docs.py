"""The manual's examples work. docs/commands.md states the rule for which of them are run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main

from logo_classifier import Reason, Result, Status, locations
from logo_classifier.cli import app
from logo_classifier.errors import Fault
from tests.cli.commands import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = typer.main.get_command(app)
WAITING = {"gui", "camera", "watch", "add-to-menu"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def calls(block):
    """The words after each `logo-classifier` that is run as a command."""
    starts = r"(?:^|&& |uv run |\S*bin/)logo-classifier(?= |$)([^&|>\n]*)"
    lines = re.findall(starts, block.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@each_page
def test_examples_on_the_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(locations.SAMPLES, "samples")
    names = {}
    for language, block in blocks(page):
        if not re.search(r"samples|sklearn\.datasets", block):
            continue
        if language == "python":
            exec(compile(block, str(page), "exec"), names)
        for words in calls(block) if language == "sh" else ():
            if words and words[0] not in WAITING:
                done = run(*words)
                assert done.status == 0, (words, done.err)


@each_page
def test_commands_and_options_exist(page):
    for words in (words for _, block in blocks(page) for words in calls(block)):
        command, rest = PROGRAM, list(words)
        while rest and hasattr(command, "commands") and not rest[0].startswith("-"):
            command = command.commands[rest.pop(0)]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(rest))) <= known | {"--help"}, words


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_names_every_command_field_and_reason():
    quoted = " ".join(re.findall(r"`([^`\n]+)`", text_of(ROOT / "docs" / "commands.md")))
    names = {*PROGRAM.commands, *PROGRAM.commands["senders"].commands, *Reason, *Fault, *Status}
    assert names | set(Result(status=Status.ERROR).as_row()) <= set(re.findall(r"[\w-]+", quoted))
