"""Real compilers and formatters, run on files in a folder as a job would run them."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.logs import WORKSPACE

_FROM_PYPI = ("black", "isort", "ruff")


class Workspace:
    def __init__(self, folder: Path, *tools):
        """Skips the test if a tool is not installed, unless CI has said that all must be."""
        self.folder, self._launchers = folder / "work", folder / "bin"
        self._launchers.mkdir()
        for tool in tools:
            if tool in _FROM_PYPI and find_spec(tool):
                launcher = self._launchers / tool
                launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m {tool} "$@"\n')
                launcher.chmod(0o755)
            elif not shutil.which(tool):
                (pytest.fail if os.environ.get("LOGSCAN_TEST_NEEDS_TOOLS") else pytest.skip)(f"needs {tool}")

    def write(self, files):
        shutil.rmtree(self.folder, ignore_errors=True)
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, command):
        """Its output, with a runner's paths, and its exit status."""
        path = f"{self._launchers}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=os.environ | {"PATH": path, "LC_ALL": "C.UTF-8", "RUFF_NO_CACHE": "true", "NO_COLOR": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return done.stdout.replace(str(self.folder.resolve()), WORKSPACE), done.returncode
