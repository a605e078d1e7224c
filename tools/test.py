"""Set up .venv and run the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if not PYTHON.exists():
    venv.create(ROOT / ".venv", with_pip=True)
for command in (
    ["pip", "install", "--quiet", "--editable", ".[test]"],
    ["pytest", "-n", "auto", "--dist", "worksteal", *sys.argv[1:]],
):
    if status := subprocess.call([PYTHON, "-m", *command], cwd=ROOT):
        sys.exit(status)
