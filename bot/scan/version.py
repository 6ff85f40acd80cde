"""The scanner's version: a digest of the code that turns a file into a `Scan`, so nobody has to raise it."""

from functools import cache
from hashlib import sha256
from pathlib import Path

# The scanner, and all that it imports, as patterns below the package's folder.
SOURCES = (
    "scan/**/*.py",
    "parsers/**/*.py",
    "sources/**/*.py",
    "model/scan.py",
    "model/github.py",
    "model/jobs.py",
    "model/patch.py",
    "encoding.py",
    "limits.py",
)


@cache
def scanner_version() -> str:
    return digest_of(Path(__file__).parent.parent)


def digest_of(package: Path) -> str:
    """The same on every system, and whichever line ends the checkout has."""
    files = {path.relative_to(package).as_posix(): path for each in SOURCES for path in package.glob(each)}
    digest = sha256()
    for name in sorted(files):
        digest.update(b"%b\0%b\0" % (name.encode(), files[name].read_bytes().replace(b"\r\n", b"\n")))
    return digest.hexdigest()[:12]
