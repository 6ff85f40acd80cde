import pytest

from bot.settings import load_settings
from bot.store.database import open_database


@pytest.fixture
def settings(tmp_path, database_settings):
    # Characters that mean something in a URL, and to a configuration file.
    return load_settings({"LOGSCAN_DATA_DIR": str(tmp_path / "100% data?")} | database_settings)


@pytest.fixture
def database(settings):
    with open_database(settings) as opened:
        yield opened
