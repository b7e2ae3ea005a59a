"""The manual says what the product does: its examples run, and print what it shows."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from svmcv.notes.note import Code

from .reference import reference
from .support import CANCER, DATA, ROOT, SVMCV, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BARE_COMMAND = r"svmcv(?:[\w ,./-]|\\\n)*\n?"


def examples(page):
    return re.findall(r"^```(sh|console|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(DATA, tmp_path / "data")
    environment = os.environ | {"PATH": f"{Path(SVMCV).parent}{os.pathsep}{os.environ['PATH']}"}

    def shell(script):
        """A bare svmcv command needs no shell, and no process of its own."""
        if re.fullmatch(BARE_COMMAND, script):
            return run(*shlex.split(script.replace("\\\n", ""))[1:], cwd=tmp_path).stdout
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        return done.stdout

    return shell


def test_the_reference_equals_help():
    assert (ROOT / "docs/reference.md").read_text() == reference(), "run `make reference`"


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, shell):
    """In a session, a line of three dots stands for any lines."""
    for language, text in examples(page):
        if language != "console":
            commands = text.splitlines() if language == "sh" else [f"python -c {shlex.quote(text)}"]
            assert "".join(map(shell, commands))
            continue
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            printed = shell(command)
            if re.search("svmcv fit|--fast", command):  # single precision rounds differently on other processors
                shown, printed = (re.sub(r"\d+", "0", text) for text in (shown, printed))
            assert re.fullmatch(r"(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), command + printed


def test_the_replacements_for_libsvms_tools_run(shell, tmp_path):
    commands = re.findall(r"^\| `.*\| `(svmcv [^`]*)`", (ROOT / "docs/from-libsvm.md").read_text(), re.MULTILINE)
    shutil.rmtree(tmp_path / "data")
    for name in ("data", "train", "test"):
        (tmp_path / name).write_text("".join(CANCER.read_text().splitlines(keepends=True)[:60]))
    local = [command.replace(" 500 ", " 20 ") for command in commands if "--scheduler" not in command]
    assert len(local) >= 9
    for command in local:
        shell(command)
    assert len((tmp_path / "part").read_text().splitlines()) == 20


def test_every_note_is_documented():
    listed = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs/output.md").read_text().split("## Notes")[1], re.MULTILINE)
    assert listed == list(Code)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in PAGES[0].read_text()] == []
