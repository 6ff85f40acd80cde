"""The server's settings: the environment, and the credentials that the set-up page saved."""

import base64
import json
import os
import re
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
_PEM = re.compile(
    r"(?P<begin>-----BEGIN [A-Z ]*PRIVATE KEY-----)(?P<body>[^-]*)(?P<end>-----END [A-Z ]+-----)"
)
_OWN_ROUTE = re.compile(r"(?<=[^/:])/+(?:setup(?:/review|/done)?|webhook|healthz|metrics)/*(?:\?.*)?$", re.S)
_LONGEST_KEY_FILE = 64 * 1024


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
    credentials_file: Path | None  # Where they were read from, unless that is the environment.
    api_url: str
    is_api_url_set: bool  # If not, set-up may ask for an Enterprise Server.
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
    data_dir = _path(
        given.get("LOGSCAN_DATA_DIR") or platformdirs.user_data_dir("logscan"), "LOGSCAN_DATA_DIR"
    )
    file = data_dir / CREDENTIALS_FILE
    # Credentials come whole from one place, so that one App's id never meets another's key.
    saved = {} if any(name in given for name in _CREDENTIALS) else _saved(file)
    values = saved | given
    try:
        credentials = _credentials(values)
    except SettingsError as error:
        if saved or not os.access(file, os.F_OK):
            raise
        raise SettingsError(f"{error}; {file} is not read while any of the App's variables is set") from None
    return Settings(
        credentials=credentials,
        credentials_file=file if saved else None,
        api_url=api_url(values),
        is_api_url_set="LOGSCAN_GITHUB_API_URL" in values,
        public_url=without_route(_url(values, "LOGSCAN_PUBLIC_URL") or "") or None,
        data_dir=data_dir,
        database_url=_database_url(values),
        port=_port(values),
        write_interval=_number(values, "LOGSCAN_WRITE_INTERVAL", default=1, least=0),
        upkeep_interval=_number(values, "LOGSCAN_UPKEEP_INTERVAL", default=60, least=1),
        retention_days=_number(values, "LOGSCAN_RETENTION_DAYS", default=120, least=1),
    )


def api_url(values: Mapping[str, str]) -> str:
    return _url(values, "LOGSCAN_GITHUB_API_URL") or GITHUB_API_URL


def api_url_of(site: str) -> str:
    """The API address that goes with a site's, such as https://github.example.com."""
    host = urlsplit(site).netloc.lower().removeprefix("api.")
    if host in ("github.com", "www.github.com"):
        return GITHUB_API_URL
    return f"https://api.{host}" if host.endswith(".ghe.com") else f"{site}/api/v3"


def web_url(api: str) -> str:
    """The site that goes with an API address."""
    parts = urlsplit(api)
    host = parts.netloc.lower()
    if host == "api.github.com" or (host.startswith("api.") and host.endswith(".ghe.com")):
        return f"{parts.scheme}://{host.removeprefix('api.')}"
    return api.removesuffix("/api/v3")


def without_route(address: str) -> str:
    """This server's address, given that of one of its pages, which is what people have at hand to paste."""
    return _OWN_ROUTE.sub("", address)


def address_fault(text: str) -> str | None:
    """Why a path cannot be added to `text` to make a web address. It never repeats the text."""
    try:
        parts = urlsplit(text)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        return "must start with https:// or http://, then a host and perhaps a port"
    if " " in text or not text.isprintable():
        return "must hold no spaces"
    if "@" in parts.netloc:
        return "must hold no user name or password"
    if "?" in text or "#" in text:
        return "must hold no ? or #"
    return None


def save_credentials(data_dir: Path, variables: Mapping[str, str]) -> Path:
    """Keep the variables in a file that only its owner can read, whole or not at all."""
    path = data_dir / CREDENTIALS_FILE
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(dict(variables), file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _saved(path: Path) -> dict[str, str]:
    try:
        saved = json.loads(path.read_bytes())
        if not isinstance(saved, dict):
            raise ValueError("it is not a JSON object")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SettingsError(f"LOGSCAN_DATA_DIR holds {path}, which cannot be read: {cause}") from None
    return {name: str(value) for name, value in saved.items() if value}


def _path(text: str, name: str) -> Path:
    try:
        return Path(text).expanduser().absolute()
    except RuntimeError:
        raise SettingsError(f"{name} starts with ~, but that home folder is not known") from None


def _credentials(values: Mapping[str, str]) -> Credentials | None:
    present = [name for name in _CREDENTIALS if name in values]
    if not present:
        return None
    app_id = values.get("LOGSCAN_APP_ID")
    if app_id is None:
        raise SettingsError(f"LOGSCAN_APP_ID is not set, though {present[0]} is")
    if not (app_id.isascii() and app_id.isdigit()):
        raise SettingsError("LOGSCAN_APP_ID must be the number shown as App ID on the App's settings page")
    secret = values.get("LOGSCAN_WEBHOOK_SECRET")
    if secret and not secret.isprintable():
        raise SettingsError("LOGSCAN_WEBHOOK_SECRET must be one line of UTF-8 text")
    return Credentials(app_id=app_id, private_key=_private_key(values), webhook_secret=secret)


def _private_key(values: Mapping[str, str]) -> str:
    # Imported here so that `logscan pr`, which has no key, does not wait for it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    name, text = _key_text(values)
    try:
        pem = _tidy_pem(text if "-----BEGIN" in text else base64.b64decode(text).decode())
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        hint = "; a file's name belongs in LOGSCAN_PRIVATE_KEY_PATH" if text.endswith(".pem") else ""
        raise SettingsError(
            f"{name} does not give an RSA private key without a passphrase: "
            f"PEM, plain, with \\n escapes or in base64{hint}"
        )
    return pem


def _tidy_pem(text: str) -> str:
    """Hosts' forms and .env files add quotes, and turn line breaks into escapes or spaces."""
    found = _PEM.search(text)
    if found is None:
        raise ValueError("no PEM block")
    lines = re.sub(r"(?<!\\)\\+[rn]", " ", found["body"]).split()
    return "\n".join([found["begin"], *lines, found["end"], ""])


def _key_text(values: Mapping[str, str]) -> tuple[str, str]:
    if text := values.get("LOGSCAN_PRIVATE_KEY"):
        return "LOGSCAN_PRIVATE_KEY", text
    path = values.get("LOGSCAN_PRIVATE_KEY_PATH")
    if path is None:
        raise SettingsError("LOGSCAN_PRIVATE_KEY (or LOGSCAN_PRIVATE_KEY_PATH) is not set")
    try:
        with _path(path, "LOGSCAN_PRIVATE_KEY_PATH").open(encoding="utf-8", errors="replace") as file:
            return "LOGSCAN_PRIVATE_KEY_PATH", file.read(_LONGEST_KEY_FILE)
    except OSError as error:
        # The value is not repeated: people paste the key itself here.
        raise SettingsError(f"LOGSCAN_PRIVATE_KEY_PATH cannot be read: {error.strerror}") from None


def _url(values: Mapping[str, str], name: str) -> str | None:
    text = values.get(name, "").strip()
    if not text:
        return None
    if fault := address_fault(text):
        raise SettingsError(f"{name} {fault}")
    return text.rstrip("/")


def _database_url(values: Mapping[str, str]) -> str | None:
    url = values.get("DATABASE_URL")
    if url is None:
        return None
    scheme, separator, rest = url.partition("://")
    if not separator or scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise SettingsError("DATABASE_URL must start with postgres:// or postgresql://; unset it for SQLite")
    # A bare @ in the password would put the rest of it in the host's name, and so in error messages.
    rest = rest.replace("@", "%40", max(rest.partition("/")[0].count("@") - 1, 0))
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
