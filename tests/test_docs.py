"""The commands and examples of the manual run, and print what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, linux_only

from textlint_unicode.run import config
from textlint_unicode.run.settings import Settings
from tools import generate_rule_docs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    for page in PAGES:
        found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))
        for number, block in enumerate(found):
            marks = [pytest.mark.scale] if (page.name, language) == ("scale.md", "python") else []
            yield pytest.param(block, id=f"{page.stem}-{number}", marks=marks)


@linux_only
@pytest.mark.parametrize("block", list(blocks("console")))
def test_commands_print_what_is_shown(project, block):
    shutil.copytree(ROOT / "examples", project.root / "examples")
    for command, shown in re.findall(r"(?m)^\$ textlint-unicode (.*)\n((?:[^$].*\n|\n)*)", block):
        done = project.run(*shlex.split(command))
        assert done.returncode in (0, 1), done.err
        for part in shown.split("..."):
            assert part.strip("\n") in done.out + done.err


@pytest.mark.parametrize("block", list(blocks("sh")))
def test_other_commands_have_real_flags(project, block):
    for name, rest in re.findall(r"textlint-unicode (check|audit) (.*)", block):
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= set(re.findall(r"--[a-z-]+", project.run(name, "--help").out))


@pytest.mark.parametrize("block", list(blocks("python")))
def test_python_examples(project, block):
    if "import ray" in block:
        start = "import ray; ray.init('local', num_cpus=2, include_dashboard=False)"
        block = f"from textlint_unicode.run.cluster import on_loopback\nwith on_loopback(): {start}\n{block}"
    done = subprocess.run([sys.executable, "-c", block], capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("block", list(blocks("toml")))
def test_settings_examples(block):
    assert config.with_flags(Settings(), tomllib.loads(block)) != Settings()


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert [key for key in config.KEYS if f"`{key}`" not in page] == []


def test_the_rule_reference_is_current():
    assert generate_rule_docs.OUTPUT.read_text(encoding="utf-8") == generate_rule_docs.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"(?m)^(?!    ).*?\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
