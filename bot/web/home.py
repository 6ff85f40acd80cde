"""`GET /`: the App's home page, to which GitHub also sends whoever has installed it. Anyone may read it."""

from pathlib import PureWindowsPath

from aiohttp import web

from bot.web.health import condition
from bot.web.pages import page
from bot.web.state import STATE


async def show(request: web.Request) -> web.Response:
    state = request.app[STATE]
    status = (await condition(state))["status"]
    # An absolute path would tell strangers a user's name and how the machine is laid out.
    is_private = PureWindowsPath(state.command.strip("'")).anchor
    return page(
        "home",
        status=503 if status == "down" else 200,
        health=status,
        command="logscan" if is_private else state.command,
        is_just_installed=request.query.get("setup_action") == "install",
    )
