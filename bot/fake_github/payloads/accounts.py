"""Users, the App, installations and repositories."""

import zlib
from datetime import datetime

from bot.fake_github.installations import ACTIONS, Installation
from bot.fake_github.triggers import Fork
from bot.fake_github.world import Json, RepositoryRecord, World, now


def timestamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def user(login: str) -> Json:
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"login": login, "id": zlib.crc32(login.encode()), "type": kind}


def app(world: World, *, actions: bool = False) -> Json:
    subject = ACTIONS if actions else world.app
    return {
        "id": subject.id,
        "slug": subject.slug,
        "name": subject.name,
        "client_id": f"Iv23li{subject.id}",
        "owner": user(subject.owner),
        "html_url": f"{world.url}/apps/{subject.slug}",
        "permissions": dict(subject.permissions),
        "events": list(subject.events),
    }


def installation(world: World, subject: Installation) -> Json:
    return {
        "id": subject.id,
        "app_id": world.app.id,
        "app_slug": world.app.slug,
        "account": user(subject.account),
        "html_url": f"{world.url}/settings/installations/{subject.id}",
        "repository_selection": "selected",
        "permissions": dict(subject.permissions),
        "events": list(subject.events),
        "suspended_at": timestamp(now()) if subject.suspended else None,
    }


def api_url(repo: RepositoryRecord) -> str:
    return f"{repo.world.url}/repos/{repo.full_name}"


def html_url(repo: RepositoryRecord) -> str:
    return f"{repo.world.url}/{repo.full_name}"


def repository_name(repo: RepositoryRecord) -> Json:
    return {"id": repo.id, "name": repo.name, "full_name": repo.full_name, "private": repo.private}


def minimal_repository(repo: RepositoryRecord, fork: Fork | None = None) -> Json:
    """The form inside a run, which lacks the default branch."""
    subject = fork or repo
    full_name = f"{subject.owner}/{subject.name}"
    return {
        "id": subject.id,
        "name": subject.name,
        "full_name": full_name,
        "owner": user(subject.owner),
        "private": repo.private,
        "fork": fork is not None,
        "url": f"{repo.world.url}/repos/{full_name}",
        "html_url": f"{repo.world.url}/{full_name}",
    }


def repository(repo: RepositoryRecord, fork: Fork | None = None) -> Json:
    return minimal_repository(repo, fork) | {"default_branch": repo.default_branch, "archived": repo.archived}
