import copy
import gzip
import hmac
import io
import json
from urllib.parse import urlencode

import pytest

from bot.fake_github import Event
from bot.limits import MAX_WEBHOOK_BYTES, MB

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def sign(secret, body, algorithm="sha256"):
    return f"{algorithm}={hmac.new(secret.encode(), body, algorithm).hexdigest()}"


async def post(server, body, headers=None, name="workflow_run"):
    """Signed, unless `headers` says otherwise. None leaves a header out."""
    usual = {
        "Content-Type": "application/json",
        "X-GitHub-Event": name,
        "X-GitHub-Delivery": "guid",
        "X-Hub-Signature-256": sign(server.github.app.webhook_secret, body),
    }
    sent = {header: value for header, value in (usual | (headers or {})).items() if value is not None}
    return await server.request("/webhook", "POST", data=io.BytesIO(body), headers=sent)


def changed(event, path, value):
    payload = inner = copy.deepcopy(event.payload)
    *outer, last = path.split(".")
    for key in outer:
        inner = inner[key]
    inner[last] = value
    return json.dumps(payload).encode()


@pytest.mark.parametrize(
    "signature",
    [
        lambda secret, body: None,
        lambda secret, body: "sha256=",
        lambda secret, body: "sha256=é",
        lambda secret, body: sign("another secret", body),
        lambda secret, body: sign(secret, body + b" "),
        lambda secret, body: sign(secret, body, "sha1"),
    ],
    ids=["missing", "empty", "not-ascii", "another-secret", "another-body", "sha1"],
)
async def test_only_a_right_sha256_signature_counts_even_beside_a_right_sha1(server, staged, signature):
    secret, body = server.github.app.webhook_secret, json.dumps(staged.event.payload).encode()
    headers = {"X-Hub-Signature-256": signature(secret, body), "X-Hub-Signature": sign(secret, body, "sha1")}
    assert (await post(server, body, headers))[0] == 401
    await server.idle()
    assert staged.pull.comments == []


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        *((body, {}) for body in (b"", b"{", b"[]", b"null", b'"text"', b"\xff\xfe\xfd", b"{}")),
        pytest.param(b"[" * 100_000, {}, id="deep"),
        pytest.param(b'{"action": %s}' % (b"9" * 5000), {}, id="long-number"),
        (b'{"action": "completed"}', {}),
        (b"other=1", FORM),
        (b"payload=%5B%5D", FORM),
        (b"payload=\xff", FORM),
    ],
)
async def test_a_malformed_body_is_a_400(server, body, headers):
    assert (await post(server, body, headers))[0] == 400


@pytest.mark.parametrize(
    "headers",
    [{"X-GitHub-Event": None}, {"X-GitHub-Delivery": None}, {"X-GitHub-Delivery": "x" * 5000}],
    ids=["no-event", "no-delivery", "long-delivery"],
)
async def test_a_missing_header_is_named(server, staged, headers):
    status, text = await post(server, json.dumps(staged.event.payload).encode(), headers)
    assert status == 400
    assert next(iter(headers)) in text


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("installation", None),
        ("installation.id", "12"),
        ("installation.id", 2**64),
        ("installation.id", -1),
        ("repository", []),
        ("repository.full_name", 5),
        ("repository.full_name", "demo/\ud800"),
        ("workflow_run", "run"),
        ("workflow_run.id", 1.5),
        ("workflow_run.id", 10**30),
        ("workflow_run.run_attempt", 2**63 - 1),
        ("workflow_run.head_sha", "abc\0"),
        pytest.param("workflow_run.head_sha", "a" * 100_000, id="long-sha"),
        ("workflow_run.pull_requests", 7),
    ],
)
async def test_a_field_that_github_would_never_send_is_a_400(server, staged, path, value):
    status, text = await post(server, changed(staged.event, path, value))
    assert status == 400
    assert "workflow_run" in text


async def test_a_nul_in_a_comment_does_not_cost_its_command(server, staged):
    await server.hear(staged.pull.say("maintainer", "a\0b\n/logscan help"))
    assert len(staged.pull.app_comments) == 1


@pytest.mark.parametrize("options", [{"form": True}, {"padding": 24 * MB}, {"form": True, "padding": 2 * MB}])
async def test_form_encoded_and_large_deliveries_are_worked_on(server, staged, options):
    assert await server.github.deliver(staged.event, **options) == 202
    await server.until(lambda: staged.is_right)


async def test_a_body_past_the_limit_is_a_413_whether_or_not_its_length_is_declared(server):
    async def chunks():
        for _ in range(MAX_WEBHOOK_BYTES // MB + 1):
            yield b" " * MB

    expected = 413, "the body is larger than 26 MB\n"
    assert await post(server, b" " * (MAX_WEBHOOK_BYTES + 1)) == expected
    headers = {"X-Hub-Signature-256": "sha256=0"}
    assert await server.request("/webhook", "POST", data=chunks(), headers=headers) == expected


async def test_a_compressed_body_is_not_inflated(server):
    body = gzip.compress(b" " * 2 * MAX_WEBHOOK_BYTES)
    assert await post(server, body, {"Content-Encoding": "gzip"}) == (400, "the body is not a JSON object\n")


async def test_events_that_need_no_work_are_answered_without_a_request(server, staged):
    ping = urlencode({"payload": '{"zen": "Keep it simple."}'}).encode()
    assert (await post(server, ping, FORM, name="ping"))[0] == 200
    assert (await post(server, b'{"action": "new"}', name="invented_later"))[0] == 200
    unwanted = Event("workflow_run", staged.event.payload | {"action": "invented_later"})
    for event in (unwanted, staged.pull.say("stranger", "Looks good."), staged.pull.lock()):
        assert await server.github.deliver(event) == 200
    await server.idle()
    assert staged.pull.repo.installation.id not in {each.installation for each in server.github.requests}
    assert not any("invented_later" in name for name in await server.metrics())
