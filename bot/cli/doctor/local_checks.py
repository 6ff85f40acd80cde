"""Judging the settings, the data folder and the database."""

import shlex
from pathlib import Path

from bot.cli.doctor.check_results import Check, Status
from bot.limits import MB
from bot.report.quoting import count
from bot.settings import Settings
from bot.store.inspection import Condition, Schema

# Below this, the logs of one large run may not fit.
_LEAST_FREE = 500 * MB


def unusable_settings(cause: str) -> Check:
    return Check(
        Status.FAULT, "Settings", cause, "Correct that and run this again: the other checks need it."
    )


def check_settings(settings: Settings, *, is_file_shared: bool) -> list[Check]:
    file = settings.credentials_file
    if settings.credentials is None:
        finding = f"There are no credentials in the environment, or in {settings.data_dir}"
        remedy = (
            "Run `logscan serve` and open the link that it prints. For an App that exists, set "
            "LOGSCAN_APP_ID, LOGSCAN_PRIVATE_KEY and LOGSCAN_WEBHOOK_SECRET, or its LOGSCAN_DATA_DIR."
        )
        return [Check(Status.FAULT, "Settings", finding, remedy)]
    faults = []
    if not settings.credentials.webhook_secret:
        finding = "LOGSCAN_WEBHOOK_SECRET is not set, and `logscan serve` does not start without it."
        remedy = "Set it to the webhook secret on the App's settings page, or choose a new one for both."
        faults.append(Check(Status.FAULT, "Settings", finding, remedy))
    if is_file_shared:
        finding = "Other users can read the file that holds the App's key."
        faults.append(Check(Status.FAULT, "Settings", finding, f"chmod 600 {shlex.quote(str(file))}"))
    return faults or [Check(Status.OK, "Settings", f"Credentials from {file or 'the environment.'}")]


def check_folder(folder: Path, *, is_writable: bool, free: int) -> Check:
    if not is_writable:
        remedy = "Let the server's user write there, or set LOGSCAN_DATA_DIR to another folder."
        return Check(Status.FAULT, "Data folder", f"{folder} is not a folder that can be written.", remedy)
    if free < _LEAST_FREE:
        remedy = "Make room, or set LOGSCAN_DATA_DIR to a larger disk: logs are spooled there."
        status = Status.REMARK if free >= MB else Status.FAULT
        return Check(status, "Data folder", f"{folder} has only {free // MB} MB free.", remedy)
    return Check(Status.OK, "Data folder", str(folder))


def check_database(condition: Condition, *, is_sqlite: bool) -> list[Check]:
    engine = "SQLite" if is_sqlite else "PostgreSQL"
    if condition.problem:
        remedy = (
            "Check who owns the logscan.sqlite files in LOGSCAN_DATA_DIR. If they are damaged, stop the "
            "server and move them away: it starts afresh, without its queued tasks and accepted diagnostics."
            if is_sqlite
            else "Check DATABASE_URL, and that the database exists and its server is running."
        )
        return [Check(Status.FAULT, "Database", f"{engine} cannot be read: {condition.problem}", remedy)]
    match condition.schema:
        case Schema.NEWER:
            finding = f"{engine}, written by a newer logscan."
            return [Check(Status.FAULT, "Database", finding, "Upgrade logscan, or restore an older backup.")]
        case Schema.NONE:
            database = Check(
                Status.REMARK, "Database", f"{engine}, empty. The server's first start fills it."
            )
        case Schema.OLDER:
            database = Check(Status.REMARK, "Database", f"{engine}, which the server's next start migrates.")
        case Schema.CURRENT:
            database = Check(Status.OK, "Database", f"{engine}, up to date.")
    return [database, _check_workers(condition.live_workers, is_sqlite)]


def _check_workers(alive: int, is_sqlite: bool) -> Check:
    if alive:
        return Check(Status.OK, "Workers", f"{count(alive, 'worker')} running.")
    remedy = (
        "Start `logscan serve`. If it is running, run this on its machine, with its LOGSCAN_DATA_DIR."
        if is_sqlite
        else "Start `logscan serve` or `logscan worker`."
    )
    return Check(Status.STOPPED, "Workers", "None is running, so no comment is written.", remedy)
