"""The docs' examples run, their links lead somewhere, and the reference covers the command line."""

import re
import shlex
import textwrap
from pathlib import Path

import click
import pytest

from labeltrust.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for block in found]


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"(\.venv/bin/)?labeltrust ", line)]


def pages_with(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.name)


@pages_with(lambda page: blocks(page, "python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    assert len(names) > 1


@pages_with(commands)
def test_shell_examples_use_real_commands_and_options(page):
    for name, *arguments in commands(page):
        known = {flag for option in main.commands[name].params for flag in option.opts + option.secondary_opts}
        assert {word for word in arguments if word.startswith("--")} <= known | {"--help"}


@pages_with(lambda page: "](" in page.read_text())
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_the_reference_names_every_command_and_option():
    reference = (ROOT / "docs" / "reference.md").read_text()
    for name, command in main.commands.items():
        assert f"`labeltrust {name}" in reference
        for option in command.params:
            assert not isinstance(option, click.Option) or option.opts[0] in reference, (name, option.opts)
