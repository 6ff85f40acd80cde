import json

import pytest

from bot.fake_github import Fault
from bot.logs import redact
from tests.support.stored_tasks import hurry_until


async def test_log_lines_name_the_delivery_the_repository_and_the_pull_request(server, staged):
    await server.hear(staged.event)
    [line] = [each for each in server.logs if each.get("delivery") == staged.event.guid and "pr" in each]
    assert (line["repository"], line["pr"]) == (staged.pull.repo.full_name, staged.pull.number)
    assert line["timestamp"]


async def test_no_key_token_or_signed_address_is_logged_when_requests_fail(server, staged, fail):
    fail(Fault.DISCONNECT, "/pulls/1", times=6)
    for fault in (Fault.BLOB_CUT, Fault.BLOB_URL_EXPIRY):
        fail(fault, times=3)
    fail(Fault.TOKEN_EXPIRY, "/comments", times=2)
    await server.hear(staged.event)
    await hurry_until(server, staged.pull.repo, lambda: staged.is_right)
    assert any(line.get("delivery") == staged.event.guid and "cause" in line for line in server.logs)
    app = server.github.app
    for secret in ("ghs_", "eyJ", "sig=", "/blobs/", app.webhook_secret, app.private_key.splitlines()[1]):
        assert secret not in server.output


@pytest.mark.parametrize(
    "text",
    [
        "token ghs_42_abc.SECRET-x_y refused",
        "Bearer eyJhbGci.SECRET.c2ln",
        "github_pat_11SECRET_x",
        "url='https://blobs.example.com/log?se=1&sig=SECRET%2F'",
        "postgresql://logscan:SECRET@db.example.com/logscan",
        "postgresql://logscan:a/SECRET@db.example.com/logscan",
        "host=db password=SECRET user=logscan",
        "-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_in_a_librarys_error_is_masked(text):
    assert "SECRET" not in redact(text)


async def test_metrics_count_what_happened(server, staged, fail):
    before = await server.metrics()
    await server.request("/webhook", "POST", headers={"X-GitHub-Event": "pull_request"})
    staged.pull.repo.installation.quota.limit = 100
    fail(Fault.SLOW, "/pulls/1", seconds=1)
    await server.hear(staged.event)
    after = await server.metrics()

    def growth(name):
        return after[name] - before.get(name, 0)

    assert growth('logscan_deliveries_total{event="workflow_run",status="202"}') >= 1
    assert growth('logscan_deliveries_total{event="pull_request",status="401"}') == 1
    assert growth('logscan_api_requests_total{method="POST",status="201"}') >= 3
    assert growth("logscan_event_to_comment_seconds_count") >= 1
    assert growth("logscan_event_to_comment_seconds_sum") >= 1
    logs = [job.log for job in staged.pull.repo.jobs.values()]
    assert growth("logscan_scanned_bytes_total") >= sum(map(len, logs))
    assert after["logscan_rate_limit_remaining"] < 100


async def test_a_healthy_server_says_so(server):
    status, text = await server.request("/healthz")
    assert (status, json.loads(text)) == (
        200,
        {"status": "ok", "database": "ok", "worker": "ok", "workers": 1},
    )
