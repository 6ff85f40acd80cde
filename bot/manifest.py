"""The App's manifest, `app.yml`."""

from pathlib import Path
from typing import Any

import yaml


def load_manifest() -> dict[str, Any]:
    package = Path(__file__).parent
    # A wheel carries the file inside the package; a checkout has it at the top level.
    shipped = package / "app.yml"
    path = shipped if shipped.exists() else package.parent / "app.yml"
    manifest: dict[str, Any] = yaml.safe_load(path.read_text(encoding="utf-8"))
    return manifest
