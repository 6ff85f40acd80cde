import errno
import shutil

import pytest

from bot.sources.room import check_room


def test_a_file_may_take_half_of_the_free_space_and_no_more(tmp_path):
    free = shutil.disk_usage(tmp_path).free
    check_room(tmp_path, 0, free // 3)
    with pytest.raises(OSError, match="too little free disk space") as raised:
        check_room(tmp_path, 0, free * 2 // 3)
    assert raised.value.errno == errno.ENOSPC
