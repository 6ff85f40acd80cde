import hmac
import json
import re
from urllib.parse import parse_qs

import pytest
from yarl import URL

from bot.fake_github import Event
from bot.manifest import load_manifest


async def test_a_form_encoded_delivery_is_signed_over_its_encoded_bytes(github, repo, inbox):
    event = repo.run().completed()
    assert await github.deliver(event, form=True, times=2) == 202
    (headers, body), (again, _) = await inbox.get(), await inbox.get()
    digest = hmac.new(github.app.webhook_secret.encode(), body, "sha256").hexdigest()
    assert headers["X-Hub-Signature-256"] == f"sha256={digest}"
    assert json.loads(parse_qs(body.decode())["payload"][0]) == event.payload
    assert headers["X-GitHub-Delivery"] == again["X-GitHub-Delivery"]


async def test_a_dropped_delivery_is_logged_and_keeps_its_guid_when_redelivered(github, repo, api, inbox):
    lost = repo.run().completed()
    await github.deliver(lost, drop=True)
    await github.deliver(repo.run().completed(), drop=True)
    newest = await api.call("GET", "/app/hook/deliveries?per_page=1", token=api.jwt())
    (entry,) = await api.get(
        f"/app/hook/deliveries?{newest.links['next']['url'].query_string}", token=api.jwt()
    )
    assert (entry["guid"], entry["status_code"], inbox.empty()) == (lost.guid, 0, True)
    await api.call("POST", f"/app/hook/deliveries/{entry['id']}/attempts", token=api.jwt())
    assert (await inbox.get())[0]["X-GitHub-Delivery"] == lost.guid


async def test_the_apps_own_comment_can_come_back(github, repo, api, inbox):
    github.world.echo_comments = True
    repo.pull_request()
    await api.call("POST", "issues/1/comments", {"body": "x"})
    assert json.loads((await inbox.get())[1])["sender"]["login"] == "logscan[bot]"


async def test_only_subscribed_events_are_sent(github):
    with pytest.raises(ValueError, match="does not subscribe to push"):
        await github.deliver(Event("push", {}))


async def test_a_public_address_leads_nowhere_without_its_tunnel(github):
    github.tunnel("https://logscan.example.com", github.web_url)
    assert github.webhooks.local_address("https://logscan.example.com/a") == f"{github.web_url}/a"
    with pytest.raises(ValueError, match="not on this machine"):
        github.webhooks.local_address("https://logscan.example.com.example/a")


def manifest_form(address):
    addresses = {"url": address, "redirect_url": f"{address}/created", "setup_url": f"{address}/installed"}
    return {
        "manifest": json.dumps(
            load_manifest() | addresses | {"hook_attributes": {"url": f"{address}/webhook"}}
        )
    }


async def press_button(api, page, **fields):
    action = re.search(r'action="(?P<path>[^"]+)"', await page.text())["path"]
    response = await api.session.post(api.github.web_url + action, data=fields, allow_redirects=False)
    return URL(response.headers["Location"])


async def test_a_manifest_with_a_loopback_webhook_is_refused(github, api):
    page = await api.session.post(f"{github.web_url}/settings/apps/new", data=manifest_form(github.web_url))
    assert page.status == 422
    assert "public Internet" in await page.text()


async def test_the_manifest_flow_creates_the_app_once_and_then_installs_it(github, api, inbox):
    repo = github.repository("team/project", installed=False)
    form = manifest_form("https://logscan.example.com")
    page = await api.session.post(f"{github.web_url}/organizations/team/settings/apps/new?state=s", data=form)
    back = await press_button(api, page, name="Team Scan")
    assert (back.host, back.path, back.query["state"]) == ("127.0.0.1", "/created", "s")
    conversion = f"{github.api_url}/app-manifests/{back.query['code']}/conversions"
    app = await (await api.session.post(conversion)).json()
    assert (app["slug"], app["pem"], repo.installation) == ("team-scan", github.app.private_key, None)
    assert (await api.session.post(conversion)).status == 404
    back = await press_button(api, await api.session.get(f"{app['html_url']}/installations/new"))
    assert (back.path, back.query["installation_id"]) == ("/installed", str(repo.installation.id))
    assert {(await inbox.get())[0]["X-GitHub-Event"] for _ in range(2)} == {"ping", "installation"}
