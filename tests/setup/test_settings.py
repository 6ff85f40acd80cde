import base64
import json
import stat
from pathlib import Path

import platformdirs
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from bot.fake_github.installations import signing_key
from bot.settings import SettingsError, load_settings, save_credentials
from tests.support.server import logscan


def pem(key=None, form=serialization.PrivateFormat.TraditionalOpenSSL, lock=None):
    lock = lock or serialization.NoEncryption()
    return (key or signing_key()).private_bytes(serialization.Encoding.PEM, form, lock).decode()


PEM = pem()
PUBLIC_HALF = (
    signing_key()
    .public_key()
    .public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    .decode()
)
APP = {"LOGSCAN_APP_ID": "7", "LOGSCAN_PRIVATE_KEY": PEM, "LOGSCAN_WEBHOOK_SECRET": "hush-hush"}
KEY_FORMS = {
    "plain": PEM,
    "crlf and a bom": "\ufeff" + PEM.replace("\n", "\r\n"),
    "escapes": PEM.replace("\n", "\\n"),
    "escaped crlf": PEM.replace("\n", "\\r\\n"),
    "escaped twice": PEM.replace("\n", "\\\\n"),
    "quoted": json.dumps(PEM),
    "spaces for breaks": PEM.replace("\n", " "),
    "indented": PEM.replace("\n", "\n    "),
    "base64": base64.b64encode(PEM.encode()).decode(),
    "wrapped base64": base64.encodebytes(PEM.encode()).decode(),
    "quoted base64": f"'{base64.b64encode(PEM.encode()).decode()}'",
}


@pytest.fixture
def load(tmp_path):
    return lambda **given: load_settings({"LOGSCAN_DATA_DIR": str(tmp_path)} | given)


def test_the_defaults(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    settings = load_settings({"PORT": "", "LOGSCAN_APP_ID": " "})
    assert (settings.credentials, settings.public_url, settings.database_url) == (None, None, None)
    assert (settings.api_url, settings.is_api_url_set) == ("https://api.github.com", False)
    assert (settings.port, settings.data_dir) == (8080, Path(platformdirs.user_data_dir("logscan")))
    assert (settings.write_interval, settings.upkeep_interval, settings.retention_days) == (1, 60, 120)


@pytest.mark.parametrize(
    ("name", "value", "field", "expected"),
    [
        ("LOGSCAN_GITHUB_API_URL", "https://git.example/api/v3/", "api_url", "https://git.example/api/v3"),
        ("LOGSCAN_GITHUB_API_URL", "https://api.github.com", "is_api_url_set", True),
        ("LOGSCAN_PUBLIC_URL", " https://ci.example/ \r\n", "public_url", "https://ci.example"),
        ("LOGSCAN_DATA_DIR", "some/data", "data_dir", Path.cwd() / "some/data"),
        ("LOGSCAN_DATA_DIR", "~/some-data", "spool_dir", Path.home() / "some-data/spool"),
        ("DATABASE_URL", "postgres://u:p@db/name", "database_url", "postgresql+psycopg://u:p@db/name"),
        ("DATABASE_URL", "postgresql:///name?port=1", "database_url", "postgresql+psycopg:///name?port=1"),
        ("DATABASE_URL", "postgres://u:p@ss@db/a", "database_url", "postgresql+psycopg://u:p%40ss@db/a"),
        ("PORT", "0", "port", 0),
        ("PORT", "65535", "port", 65535),
        ("LOGSCAN_WRITE_INTERVAL", "0", "write_interval", 0),
        ("LOGSCAN_UPKEEP_INTERVAL", "1.5", "upkeep_interval", 1.5),
        ("LOGSCAN_RETENTION_DAYS", "30", "retention_days", 30),
    ],
)
def test_each_variable_sets_its_field(load, name, value, field, expected):
    assert getattr(load(**{name: value}), field) == expected


@pytest.mark.parametrize("form", KEY_FORMS)
def test_the_key_is_read_in_every_form_from_a_variable_or_a_file(load, tmp_path, form):
    file = tmp_path / "app.pem"
    file.write_bytes(KEY_FORMS[form].encode())
    for given in ({"LOGSCAN_PRIVATE_KEY": KEY_FORMS[form]}, {"LOGSCAN_PRIVATE_KEY_PATH": str(file)}):
        assert load(LOGSCAN_APP_ID="7", **given).credentials.private_key == PEM


def test_a_key_in_pkcs8_is_read_and_outranks_a_path(load):
    key = pem(form=serialization.PrivateFormat.PKCS8)
    given = APP | {"LOGSCAN_PRIVATE_KEY": key, "LOGSCAN_PRIVATE_KEY_PATH": "absent.pem"}
    assert load(**given).credentials.private_key == key


BAD_VALUES = {
    "LOGSCAN_APP_ID": ["", "Iv23liAbCd", "-7", "٧"],
    "LOGSCAN_PRIVATE_KEY": [
        "",
        "not a key",
        "ключ",
        "app.pem",
        PEM[:900],
        PEM[:100] + PEM[200:],
        PUBLIC_HALF,
        pem(ed25519.Ed25519PrivateKey.generate(), serialization.PrivateFormat.PKCS8),
        pem(lock=serialization.BestAvailableEncryption(b"phrase")),
        pem(form=serialization.PrivateFormat.PKCS8, lock=serialization.BestAvailableEncryption(b"phrase")),
    ],
    "LOGSCAN_PRIVATE_KEY_PATH": ["absent.pem", ".", __file__, PEM, "~no-such-user/app.pem"],
    "LOGSCAN_WEBHOOK_SECRET": ["hush-hush\udcff", "hush-hush\nhush"],
    "LOGSCAN_GITHUB_API_URL": ["git.example", "https://", "https://[", "https://me:hush-hush@git.example"],
    "LOGSCAN_PUBLIC_URL": [
        "ftp://ci.example",
        "https://ci.example:x",
        "https://ci.example/?a",
        "https://a\nb",
    ],
    "LOGSCAN_DATA_DIR": ["~no-such-user/data"],
    "DATABASE_URL": ["mysql://me:hush-hush@db/name", "sqlite:///a.db", "postgres"],
    "PORT": ["http", "-1", "65536", "80.5", "8\n0", "9" * 5000],
    "LOGSCAN_WRITE_INTERVAL": ["-1", "1s", "nan"],
    "LOGSCAN_UPKEEP_INTERVAL": ["0", "inf"],
    "LOGSCAN_RETENTION_DAYS": ["0", "forever"],
}


@pytest.mark.parametrize(
    ("name", "index"), [(name, index) for name in BAD_VALUES for index in range(len(BAD_VALUES[name]))]
)
def test_a_bad_value_gets_one_line_that_names_its_variable_and_holds_no_secret(load, name, index):
    others = APP | ({"LOGSCAN_PRIVATE_KEY": ""} if name == "LOGSCAN_PRIVATE_KEY_PATH" else {})
    with pytest.raises(SettingsError) as raised:
        load(**others | {name: BAD_VALUES[name][index]})
    [line] = str(raised.value).splitlines()
    assert line.startswith(f"{name} ")
    assert "hush-hush" not in line and PEM[40:60] not in line


def test_settings_print_no_secret(load):
    text = repr(load(**APP, DATABASE_URL="postgres://me:hush-hush@db/name"))
    assert "hush-hush" not in text and "PRIVATE KEY" not in text


def test_saved_credentials_are_private_and_yield_to_the_environment(load, tmp_path):
    (tmp_path / "credentials.draft").write_text("left by a crash")
    file = save_credentials(tmp_path, APP | {"LOGSCAN_PUBLIC_URL": "https://old.example"})
    assert (stat.S_IMODE(file.stat().st_mode), list(tmp_path.iterdir())) == (0o600, [file])
    saved = load(LOGSCAN_PUBLIC_URL="https://new.example")
    assert (saved.credentials.app_id, saved.credentials_file) == ("7", file)
    assert saved.public_url == "https://new.example"
    other = load(LOGSCAN_APP_ID="8", LOGSCAN_PRIVATE_KEY=PEM)
    assert (other.credentials.webhook_secret, other.public_url, other.credentials_file) == (None, None, None)


@pytest.mark.parametrize("content", [b"", b"[]", b'{"LOGSCAN_APP_ID": ', b"\xff\xff\xff"])
def test_a_damaged_credentials_file_is_named_rather_than_replaced_by_set_up(load, tmp_path, content):
    (tmp_path / "credentials.json").write_bytes(content)
    with pytest.raises(SettingsError, match=r"LOGSCAN_DATA_DIR holds .*credentials\.json"):
        load()


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("serve", "LOGSCAN_WEBHOOK_SECRET", ""),
        ("serve", "LOGSCAN_DATA_DIR", __file__),
        ("worker", "LOGSCAN_PRIVATE_KEY", "not a key"),
    ],
)
async def test_a_command_stops_at_a_bad_value_with_one_line(tmp_path, command, name, value):
    result = await logscan(command, **APP | {"LOGSCAN_DATA_DIR": str(tmp_path), "PORT": "0", name: value})
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert line.startswith(f"logscan: {name} ")
