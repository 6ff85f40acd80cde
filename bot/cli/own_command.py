"""The name under which advice must call this program."""

import shlex
import shutil
import sysconfig
from pathlib import Path


def own_command() -> str:
    """`logscan` if PATH leads here. Otherwise, as after `make run`, the path of the script."""
    ours, found = shutil.which("logscan", path=sysconfig.get_path("scripts")), shutil.which("logscan")
    if ours is None or (found and Path(found).samefile(ours)):
        return "logscan"
    script, here = Path(ours), Path.cwd()
    is_below = here in script.parent.parents and here != here.parent
    return shlex.quote((script.relative_to(here) if is_below else script).as_posix())
