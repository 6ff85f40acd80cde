"""Publishing a report with a token alone."""

from dataclasses import replace

from bot.fake_github import FakeGitHub
from bot.github.auth import FixedToken
from bot.github.repository import Repository
from bot.github.transport import Connection, Transport
from bot.model.pulls import PullState
from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Report, Verdict
from bot.publish.check import CheckKeeper
from bot.publish.comment import CommentKeeper
from bot.publish.destination import Destination
from bot.publish.report import publish
from bot.repo_config import RepoConfig
from bot.report.check import render_check
from bot.runs.memory import BriefMemory
from tests.support.server import counts
from tests.support.stories import PROJECT, A, with_unused

NOTHING_KNOWN = PullState(comment_id=None, posted_at=None, commands=(), acceptances=())


class Forgetful(BriefMemory):
    async def note_comment(self, comment_id, *, posted_at=None):
        pass

    async def claim_post(self, seen):
        return True


class Bot:
    def __init__(self, app_id):
        self.id = str(app_id)

    async def wrote(self, comment):
        return comment.app_id == self.id


async def test_a_report_is_published_and_then_corrected_with_no_app_and_no_database():
    async with FakeGitHub() as github, Connection(github.api_url) as connection:
        repo = github.repository("demo/demo", PROJECT)
        token = FixedToken(github.tokens.for_installation(repo.installation).text)
        pull = repo.pull_request(with_unused("fresh"))
        client = Repository(Transport(connection, token), repo.full_name)
        author = Bot(github.environment["LOGSCAN_APP_ID"])
        warning = Diagnostic(tool="gcc", severity=Severity.WARNING, message="unused", path=A, line=23)
        report = Report(repo_url="https://github.com/demo/demo", head=pull.head.sha)

        async def tell(verdict):
            target = await client.pull(pull.number)
            to = Destination(github=client, pull=target, author=author, memory=Forgetful())
            comment = CommentKeeper(to, NOTHING_KNOWN)
            await comment.find()
            told = replace(report, verdict=verdict)
            output = render_check(told, "success", None)
            await CheckKeeper(to).write(output, comment.id, even_if_same=False, must_lead=False)
            return await publish(told, RepoConfig(), to, comment)

        assert await tell(Verdict(new=(Finding(id="abc123", diagnostic=warning, jobs=()),)))
        assert counts(pull) == {"new": 1}
        assert len(pull.check_runs) == 1
        assert await tell(Verdict())
        assert counts(pull) == {}
        assert not await tell(Verdict())
