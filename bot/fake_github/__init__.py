"""A GitHub on 127.0.0.1, for `logscan demo`, the tests and the benchmarks.

    async with FakeGitHub() as github:
        ...  # Start logscan with github.environment, and set github.webhook_url.
        repo = github.repository("demo/demo")
        base = repo.commit("main", {"src/a.c": "..."})
        repo.run(base, [job("build", step("make", "..."))])
        pull = repo.pull_request({"src/a.c": "..."}, fork="contributor")
        run = pull.run([job("build", step("make", "...", exit_code=2))])
        github.fail(Fault.LOST_REPLY, "/comments")
        await github.deliver(run.completed())
        await github.deliver(pull.say("maintainer", "/logscan rerun"))
        pull.app_comments, pull.check_runs, github.requests, github.writes, github.blob_bytes

Changing the world sends nothing. What a person or a run does returns an `Event`, and the scenario
delivers it when it likes: late, twice, out of order or never.

Steering is in `server` (deliveries, faults, tokens), `repository`, `pulls` and `runs`; `plans` has the
words for jobs, steps and artifacts, and `faults` lists what can go wrong. The App is granted only what
`app.yml` asks for, and nothing here shares code with the App's own GitHub client.
"""

from bot.fake_github.faults import Fault
from bot.fake_github.job_specs import CheckoutPlan, annotation, artifact, job, step
from bot.fake_github.server import FakeGitHub
from bot.fake_github.world import Event

__all__ = ["CheckoutPlan", "Event", "FakeGitHub", "Fault", "annotation", "artifact", "job", "step"]
