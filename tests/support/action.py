"""Running the Action against the loopback GitHub, with the permissions that the README's workflow gives."""

import json
import re

import yaml

from bot.action.reporter import Reporter
from bot.cli.action import work_for
from bot.github.auth import FixedToken
from bot.github.transport import Connection, Transport
from tests.support.shared import ROOT

[WORKFLOW] = re.findall(
    r"```yaml\n(.*?workflow_run:.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL
)
[JOB] = yaml.safe_load(WORKFLOW)["jobs"].values()
BOT = "github-actions[bot]"


def payload_of(event):
    return {key: value for key, value in event.payload.items() if key != "installation"}


class Runner:
    def __init__(self, github, scanner):
        self.github, self._scanner = github, scanner

    def _repo(self, event):
        return self.github.world.repositories[event.payload["repository"]["id"]]

    async def hear(self, event):
        """One run of the Action, in this process to save its start. Returns its requests to the API."""
        before = len(self.github.requests)
        repo, work = work_for(event.name, payload_of(event))
        token = FixedToken(self.github.workflow_token(self._repo(event), JOB["permissions"]))
        async with Connection(self.github.api_url) as connection:
            await work(Reporter(Transport(connection, token), self._scanner, repo, None))
        return self.github.requests[before:]

    def variables(self, event, folder, **permissions):
        """Those that a runner sets for a step, and apart from them the job's token."""
        repo = self._repo(event)
        own = repo.run(event=event.name, workflow="logscan", finished=False)
        (folder / "event.json").write_text(json.dumps(payload_of(event)))
        for name in ("summary", "output"):
            (folder / name).write_text("")
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_OUTPUT": str(folder / "output"),
            "GITHUB_REPOSITORY": repo.full_name,
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_RUN_ID": str(own.id),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        }, self.github.workflow_token(repo, JOB["permissions"] | permissions)


def outputs_in(folder):
    return dict(line.split("=") for line in (folder / "output").read_text().splitlines())
