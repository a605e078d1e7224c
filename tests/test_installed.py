"""The real pre-commit, git and pip, outside this checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, Project, posix_only

pytestmark = posix_only
NFD, NFC = "cafe\u0301\n", "caf\xe9\n"


def pre_commit(project, *arguments, env):
    command = [sys.executable, "-m", "pre_commit", *map(str, arguments)]
    return subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", env=os.environ | env)


def hook_config(repository, *ids):
    revision = repository.git("rev-parse", "HEAD").stdout.strip()
    return f"repos:\n- repo: {repository.root}\n  rev: {revision}\n  hooks:\n" + "".join(f"  - id: {i}\n" for i in ids)


def test_try_repo(project, repository, tmp_path):
    project.write({"-dash.txt": NFD, "d.jsonl": '{"t": "\\ufffd"}', "wide.unknown": "text\n".encode("utf-16")}).git(
        "init"
    )
    project.git("add", ".")
    done = pre_commit(project, "try-repo", repository.root, "--all-files", env={"PRE_COMMIT_HOME": str(tmp_path)})
    assert done.returncode == 1
    assert "-dash.txt:1:4: not-normalized" in done.stdout and "wide.unknown:1:1: invalid-utf8" in done.stdout
    assert "d.jsonl:1:8: replacement-character" in done.stdout.partition("(datasets)")[2]
    assert project.read("-dash.txt") == NFC


def test_hooks_guard_a_real_commit(project, repository, tmp_path):
    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "GIT_EDITOR": "true"}
    config = hook_config(repository, "textlint-unicode", "textlint-unicode-commit-msg")
    project.write({".pre-commit-config.yaml": config, "a.txt": NFD}).git("init")
    assert pre_commit(project, "install", "-t", "pre-commit", "-t", "commit-msg", env=env).returncode == 0

    def commit(*arguments):
        project.git("add", ".")
        return project.git("commit", *arguments, check=False, env=env)

    blocked = commit("-m", "Add")
    assert blocked.returncode == 1 and "a.txt:1:4: not-normalized" in blocked.stderr
    project.write({"a.txt": "textlint-" + "unicode: ignore[replacement-character] \ufffd\n"})
    blocked = commit("-m", "Add p\u0430ypal")
    assert blocked.returncode == 1 and "confusable" in blocked.stderr
    assert commit("--edit", "--verbose", "-m", "Add\n\n# p\u0430ypal").returncode == 0


def test_commit_message(project):
    message = f"Subject\n# {NFD}{NFD}# {'-' * 24} >8 {'-' * 24}\n+{NFD}"
    project.write({"MSG": message})
    assert project.spots("--commit-message", "MSG") == [("not-normalized", "MSG", 3, 4)]
    project.run("check", "--commit-message", "--fix", "MSG")
    assert project.read("MSG") == message.replace(f"\n{NFD}", f"\n{NFC}")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_copy_does_the_same(repository, tmp_path, origin):
    target = f"git+{repository.root.as_uri()}"
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, repository.root], check=True)
        (target,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(target).namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"textlint_unicode"}
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", target], check=True)
    examples = Project(tmp_path / "examples")
    examples.write(
        {p.relative_to(ROOT / "examples"): p.read_bytes() for p in (ROOT / "examples").rglob("*") if p.is_file()}
    )
    done = subprocess.run([tmp_path / "env/bin/textlint-unicode", "check"], cwd=examples.root, capture_output=True)
    assert done.returncode == 1 and done.stdout == examples.run("check").stdout != b""
