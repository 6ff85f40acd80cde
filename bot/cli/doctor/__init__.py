"""`logscan doctor`. This file gathers the facts, and the `*_checks` modules judge them."""

import argparse
import asyncio
import os
import shutil
import stat
import time
from pathlib import Path

from bot.cli.doctor import app_checks, local_checks, webhook_checks
from bot.cli.doctor.check_results import Check, is_sound, render, with_command
from bot.cli.output import wants_colour
from bot.cli.own_command import own_command
from bot.cli.progress import status
from bot.github.app_status import AppStatus, Grant
from bot.github.errors import GitHubError
from bot.github.transport import Connection
from bot.manifest import load_manifest
from bot.settings import Credentials, Settings, SettingsError, load_settings
from bot.store.inspection import inspect_database

_WIDEST = 110
# Installations whose repositories are listed. Each costs two requests, and a private App has one.
_MOST_LISTED = 10


def run(args: argparse.Namespace) -> int:
    with status("Checking"):
        command = own_command()
        checks = [with_command(check, command) for check in _examine()]
    width = min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)
    print(render(checks, width=width, colour=wants_colour()))
    return 0 if is_sound(checks) else 1


def _examine() -> list[Check]:
    try:
        settings = load_settings(os.environ)
    except SettingsError as error:
        return [local_checks.unusable_settings(str(error))]
    return [
        *local_checks.check_settings(settings, is_file_shared=_is_shared(settings.credentials_file)),
        *(asyncio.run(_ask_github(settings, settings.credentials)) if settings.credentials else ()),
        _examine_folder(settings.data_dir),
        *local_checks.check_database(inspect_database(settings), is_sqlite=settings.database_url is None),
    ]


async def _ask_github(settings: Settings, credentials: Credentials) -> list[Check]:
    async with Connection(settings.api_url) as connection:
        status = AppStatus(connection, credentials)
        profile, lead = await asyncio.gather(status.profile(), status.clock_lead())
        key = app_checks.check_key(
            profile, lead, app_id=credentials.app_id, api_url=settings.api_url, file=settings.credentials_file
        )
        if isinstance(profile, GitHubError):
            return key
        installations, webhook_url, deliveries = await asyncio.gather(
            status.installations(), status.webhook_url(), status.deliveries()
        )
        listed = [] if isinstance(installations, GitHubError) else installations
        active = [each for each in listed if not each.is_suspended][:_MOST_LISTED]
        repositories = await asyncio.gather(*map(status.repositories, active))
    manifest = load_manifest()
    needed = Grant(permissions=manifest["default_permissions"], events=frozenset(manifest["default_events"]))
    return [
        *key,
        *app_checks.check_grant(profile, needed),
        *app_checks.check_installations(installations, profile, needed),
        *map(app_checks.check_repositories, active, repositories),
        webhook_checks.check_address(webhook_url, settings.public_url, profile.settings_page),
        webhook_checks.check_deliveries(deliveries, profile.settings_page, now=time.time()),
    ]


def _is_shared(file: Path | None) -> bool:
    # Elsewhere a file's mode does not say who can read it.
    return (
        file is not None and os.name == "posix" and bool(file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))
    )


def _examine_folder(folder: Path) -> Check:
    # The server creates whatever part of the path is missing.
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    is_writable = nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
    return local_checks.check_folder(folder, is_writable=is_writable, free=shutil.disk_usage(nearest).free)
