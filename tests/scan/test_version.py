"""The scanner's version follows its code, and nothing else."""

import re
import shutil

import pytest

from bot.scan.version import SOURCES, digest_of, scanner_version
from tests.support.shared import ROOT


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(ROOT / "bot", tmp_path / "bot", ignore=shutil.ignore_patterns("__pycache__"))


def test_a_copy_with_other_line_ends_and_another_server_has_the_same_version(package):
    for path in package.rglob("*.py"):
        path.write_bytes(re.sub(rb"\r?\n", b"\r\n", path.read_bytes()))
    shutil.rmtree(package / "web")
    assert digest_of(package) == scanner_version()


def test_each_change_to_the_scanner_gives_a_new_version(package):
    versions = {scanner_version()}
    changed = [
        "scan/log.py",
        "scan/reports/junit.py",
        "parsers/go/new.py",
        "sources/files.py",
        "model/scan.py",
    ]
    for name in changed:
        with (package / name).open("a") as file:
            file.write("LIMIT = 1\n")
        versions.add(digest_of(package))
    assert len(versions) == 1 + len(changed)


def test_the_version_covers_all_that_the_scanner_imports():
    covered = {path for pattern in SOURCES for path in (ROOT / "bot").glob(pattern)}
    sources = "\n".join(path.read_text(encoding="utf-8") for path in covered)
    imported = {
        ROOT / name.replace(".", "/") for name in re.findall(r"(?:from|import) (bot\b[\w.]*)", sources)
    }
    assert {
        path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in imported
    } <= covered
