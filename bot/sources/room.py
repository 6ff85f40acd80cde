"""Leaving room on a disk that the database may share."""

import errno
import shutil
from pathlib import Path

# What a write to a full disk, past a quota, or past the system's limit on a file's size fails with.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def check_room(folder: Path, written: int, coming: int) -> None:
    """Fail as a full disk would, if a file would grow to more than the free space that it leaves."""
    if written + coming > shutil.disk_usage(folder).free - coming:
        raise OSError(errno.ENOSPC, "there is too little free disk space to hold it")
