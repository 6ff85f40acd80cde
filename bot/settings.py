"""The server's settings: the environment, and the credentials that the set-up page saved."""

import base64
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

GITHUB_API_URL = "https://api.github.com"
CREDENTIALS_FILE = "credentials.json"
_CREDENTIALS = (
    "LOGSCAN_APP_ID",
    "LOGSCAN_PRIVATE_KEY",
    "LOGSCAN_PRIVATE_KEY_PATH",
    "LOGSCAN_WEBHOOK_SECRET",
)


class SettingsError(Exception):
    """One line that names the variable at fault."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Credentials:
    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(repr=False)  # A worker alone needs none.


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    credentials: Credentials | None  # None until the App is created.
    api_url: str
    public_url: str | None
    data_dir: Path
    database_url: str | None = field(repr=False)  # None for SQLite in `data_dir`.
    port: int
    write_interval: float
    upkeep_interval: float
    retention_days: float

    @property
    def spool_dir(self) -> Path:
        return self.data_dir / "spool"


def load_settings(environ: Mapping[str, str]) -> Settings:
    given = {name: value.strip() for name, value in environ.items() if value.strip()}
    data_dir = Path(given.get("LOGSCAN_DATA_DIR") or platformdirs.user_data_dir("logscan")).expanduser()
    # Credentials come whole from one place, so that one App's id never meets another's key.
    has_credentials = any(name in given for name in _CREDENTIALS)
    values = given if has_credentials else _saved(data_dir) | given
    return Settings(
        credentials=_credentials(values),
        api_url=api_url(values),
        public_url=_url(values, "LOGSCAN_PUBLIC_URL"),
        data_dir=data_dir.absolute(),
        database_url=_database_url(values),
        port=_port(values),
        write_interval=_number(values, "LOGSCAN_WRITE_INTERVAL", default=1, least=0),
        upkeep_interval=_number(values, "LOGSCAN_UPKEEP_INTERVAL", default=60, least=1),
        retention_days=_number(values, "LOGSCAN_RETENTION_DAYS", default=120, least=1),
    )


def api_url(values: Mapping[str, str]) -> str:
    return _url(values, "LOGSCAN_GITHUB_API_URL") or GITHUB_API_URL


def save_credentials(data_dir: Path, variables: Mapping[str, str]) -> Path:
    """Keep the variables in a file that only its owner can read, whole or not at all."""
    path = data_dir / CREDENTIALS_FILE
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8"
    ) as file:
        json.dump(dict(variables), file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    return draft.replace(path)


def _saved(data_dir: Path) -> dict[str, str]:
    path = data_dir / CREDENTIALS_FILE
    try:
        saved = json.loads(path.read_bytes())
        return {name: str(value) for name, value in saved.items() if value}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, AttributeError) as error:
        raise SettingsError(f"LOGSCAN_DATA_DIR holds {path}, which cannot be read: {error}") from None


def _credentials(values: Mapping[str, str]) -> Credentials | None:
    present = [name for name in _CREDENTIALS if name in values]
    if not present:
        return None
    app_id = values.get("LOGSCAN_APP_ID")
    if app_id is None:
        raise SettingsError(f"LOGSCAN_APP_ID is not set, though {present[0]} is")
    if not (app_id.isascii() and app_id.isdigit()):
        raise SettingsError("LOGSCAN_APP_ID must be the number shown as App ID on the App's settings page")
    return Credentials(
        app_id=app_id, private_key=_private_key(values), webhook_secret=values.get("LOGSCAN_WEBHOOK_SECRET")
    )


def _private_key(values: Mapping[str, str]) -> str:
    # Imported here so that `logscan pr`, which has no key, does not wait for it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    name, text = _key_text(values)
    try:
        text = text.strip("\ufeff\"' \r\n")
        if "-----BEGIN" not in text:
            text = base64.b64decode(text).decode()
        pem = text.replace("\\r", "").replace("\\n", "\n").replace("\r", "").strip() + "\n"
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise SettingsError(
            f"{name} does not give an RSA private key: PEM, plain, with \\n escapes or in base64"
        )
    return pem


def _key_text(values: Mapping[str, str]) -> tuple[str, str]:
    if text := values.get("LOGSCAN_PRIVATE_KEY"):
        return "LOGSCAN_PRIVATE_KEY", text
    path = values.get("LOGSCAN_PRIVATE_KEY_PATH")
    if path is None:
        raise SettingsError("LOGSCAN_PRIVATE_KEY (or LOGSCAN_PRIVATE_KEY_PATH) is not set")
    try:
        return "LOGSCAN_PRIVATE_KEY_PATH", Path(path).expanduser().read_text("utf-8", errors="replace")
    except OSError as error:
        # The value is not repeated: people paste the key itself here.
        raise SettingsError(f"LOGSCAN_PRIVATE_KEY_PATH cannot be read: {error.strerror}") from None


def _url(values: Mapping[str, str], name: str) -> str | None:
    text = values.get(name, "").strip()
    if not text:
        return None
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise SettingsError(f"{name} must be an address that starts with https:// or http://")
    return text.rstrip("/")


def _database_url(values: Mapping[str, str]) -> str | None:
    url = values.get("DATABASE_URL")
    if url is None:
        return None
    scheme, _, rest = url.partition("://")
    if scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise SettingsError("DATABASE_URL must start with postgres:// or postgresql://; unset it for SQLite")
    return f"postgresql+psycopg://{rest}"


def _port(values: Mapping[str, str]) -> int:
    text = values.get("PORT", "8080")
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) <= 65535):
        raise SettingsError(f"PORT must be a number from 0 to 65535, not {text!r}")
    return int(text)


def _number(values: Mapping[str, str], name: str, *, default: float, least: float) -> float:
    try:
        number = float(values.get(name, default))
    except ValueError:
        number = -1
    if not least <= number < 1e9:
        raise SettingsError(f"{name} must be a number, {least:g} or more, not {values[name]!r}")
    return number
