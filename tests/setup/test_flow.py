"""Set-up over plain HTTP, against the loopback GitHub."""

import asyncio
import json
import stat

import pytest

from bot.demo.scenario import stage
from bot.fake_github import FakeGitHub, Fault
from bot.manifest import load_manifest
from bot.settings import load_settings
from bot.store.setups import PAGE_SECONDS, PLAN_SECONDS
from bot.store.tables import setups
from bot.store.upkeep import prune
from tests.support.server import until
from tests.support.setup import PUBLIC_URL, NewServer, create_on_github, visit


async def test_the_app_is_created_from_the_shipped_manifest(site):
    review = await site.review(organisation="acme")
    assert json.loads(review.fields["manifest"]).items() >= load_manifest().items()
    done = await visit(await create_on_github(review))
    app = site.github.app
    assert (app.owner, app.webhook_url) == ("acme", f"{PUBLIC_URL}/webhook")
    assert f'href="{site.github.web_url}/apps/logscan/installations/new"' in done.html
    [credentials] = site.begun
    assert (credentials.app_id, credentials.private_key) == (str(app.id), app.private_key)
    assert credentials.webhook_secret == app.webhook_secret
    assert load_settings(done.variables).credentials == load_settings(site.environ).credentials == credentials
    assert stat.S_IMODE(site.file.stat().st_mode) == 0o600


async def test_without_a_cookie_the_credentials_are_shown_once_and_then_set_up_is_gone(site):
    first, back = await visit(site.link), await site.way_back()
    assert (await visit(back, "HEAD")).status == 405
    assert (await visit(back)).status == 200
    again = [await visit(back), await visit(site.link), await first.submit(public_url=PUBLIC_URL)]
    assert [page.status for page in again] == [404] * 3


@pytest.mark.parametrize("query", [{}, {"token": ""}, {"token": "0" * 48}, {"token": "é"}])
@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_without_the_link_set_up_is_refused(site, method, query):
    page = await visit(site.link.with_query(query), method, data={"public_url": PUBLIC_URL})
    assert page.status == 403
    assert "<form" not in page.html and site.setup.token not in page.html


async def test_a_wrong_state_is_refused_and_spends_nothing(site):
    back = await site.way_back()
    for state in ({}, {"state": ""}, {"state": back.query["state"][:-1]}, {"state": site.setup.token}):
        assert (await visit(back.with_query(code=back.query["code"], **state))).status == 403
    assert (site.github.requests, site.begun, site.file.exists()) == ([], [], False)
    assert (await visit(back)).status == 200


async def test_no_page_is_cached_framed_or_named_to_another_site(site):
    review = await site.review()
    assert site.setup.token not in review.html
    pages = [await visit(site.link), await visit(site.link.with_query(None)), review]
    for page in [*pages, await visit(await create_on_github(review))]:
        assert page.headers["Cache-Control"] == "no-store"
        assert page.headers["Referrer-Policy"] == "strict-origin"
        policy = page.headers["Content-Security-Policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )


async def test_a_refused_answer_comes_back_as_text_with_the_others(site):
    typed = {"public_url": '"><script>alert(1)</script>', "organisation": "acme"}
    page = await site.review(**typed)
    assert (page.status, page.fields) == (400, typed)
    assert "<script>alert" not in page.html


@pytest.mark.parametrize(
    ("headers", "base"),
    [
        ({"Origin": "https://admin.example.com"}, "https://admin.example.com"),
        ({"Origin": "null", "Host": "localhost:9"}, "http://localhost:9"),
        ({"Host": "logscan.example.com", "X-Forwarded-Proto": "https"}, PUBLIC_URL),
    ],
)
async def test_behind_a_proxy_github_is_told_where_the_browser_is(site, headers, base):
    review = await site.review(headers=headers)
    assert json.loads(review.fields["manifest"])["redirect_url"] == f"{base}/setup/done"


@pytest.mark.parametrize(
    ("code", "reason"), [("0" * 40, "expired"), ("", "no code"), ("../../app", "no code")]
)
async def test_after_a_useless_code_one_can_try_again(site, code, reason):
    page = await visit((await site.way_back()).update_query(code=code))
    assert page.status == 400 and reason in page.text and not site.begun
    assert (await visit(await create_on_github(page))).variables


@pytest.mark.parametrize("fault", [Fault.HTML_ERROR, Fault.SECONDARY_LIMIT_429])
async def test_when_github_does_not_answer_the_same_code_is_tried_again(site, fault):
    site.github.fail(fault, "/conversions")
    page = await visit(await site.way_back())
    assert page.status == 503 and not site.begun
    assert (await page.submit()).variables


async def test_a_double_submit_starts_one_worker_and_loses_no_credentials(site):
    back, other_tab = await site.way_back(), await site.way_back()
    site.may_begin.clear()
    site.paths.clear()
    visits = []
    for url in (back, back, other_tab):
        visits.append(asyncio.create_task(visit(url)))
        await until(lambda: len(site.paths) == len(visits))
    site.may_begin.set()
    first, second, late = await asyncio.gather(*visits)
    assert first.variables == second.variables != {}
    assert (late.status, len(site.begun), len(site.github.requests)) == (409, 1, 1)


async def test_an_app_without_a_webhook_secret_is_given_one(site):
    site.github.app.webhook_secret = ""
    done = await visit(await site.way_back())
    assert len(site.github.app.webhook_secret) == 64
    assert site.begun[0].webhook_secret == site.github.app.webhook_secret
    assert 'role="alert"' not in done.html


async def test_a_secret_that_github_would_not_take_is_left_to_be_pasted(site):
    site.github.app.webhook_secret = ""
    site.github.fail(Fault.NOT_FOUND, "/app/hook/config")
    done = await visit(await site.way_back())
    assert "Paste the value of LOGSCAN_WEBHOOK_SECRET" in done.text
    assert done.variables["LOGSCAN_WEBHOOK_SECRET"] == site.begun[0].webhook_secret


async def test_credentials_that_cannot_be_saved_are_still_shown_and_used(site):
    site.file.mkdir()
    done = await visit(await site.way_back())
    assert "could not be saved" in done.text
    assert [load_settings(done.variables).credentials] == site.begun
    assert list(site.file.parent.glob("credentials*")) == [site.file]


async def test_a_worker_that_cannot_start_does_not_cost_the_credentials(site):
    site.begun = None
    done = await visit(await site.way_back())
    assert "The worker did not start" in done.text
    assert done.variables == json.loads(site.file.read_text())


async def test_a_set_up_that_is_a_day_old_is_refused(site):
    back = await site.way_back()
    await site.age(PLAN_SECONDS)
    assert (await visit(back)).status == 403 and not site.begun


async def test_a_stopping_server_leaves_the_code_for_the_next(site):
    back = await site.way_back()
    await site.setup.stop()
    page = await visit(back)
    assert (page.status, page.fields["code"], site.github.requests) == (503, back.query["code"], [])


async def test_the_database_holds_no_secret_and_pruning_erases_the_page(site):
    back = await site.way_back()
    done = await visit(back)
    [row] = await site.database.rows(setups.select())
    hidden = [*back.query.values(), done.variables["LOGSCAN_WEBHOOK_SECRET"], site.setup.token]
    assert row.page and not [secret for secret in hidden if secret in str(row)]
    await site.age(PAGE_SECONDS)
    await prune(site.database, 10**9)
    assert [row.page for row in await site.database.rows(setups.select())] == [None]
    await site.age(PLAN_SECONDS)
    await prune(site.database, 10**9)
    assert await site.database.rows(setups.select()) == []


async def test_a_host_that_loses_its_disk_still_shows_the_page_and_heeds_no_old_tab(
    tmp_path, database_settings
):
    async with FakeGitHub() as github, NewServer(github, tmp_path, **database_settings) as server:
        first = await visit((await server.links())[0])
        back = await create_on_github(await first.submit(public_url=PUBLIC_URL))
        old_tab = await create_on_github(await first.submit(public_url=PUBLIC_URL))
        done = await visit(back)
        await server.kill()
        (tmp_path / "data/credentials.json").unlink()
        await server.start()
        again = await visit(back, headers={"Cookie": done.headers["Set-Cookie"].partition(";")[0]})
        assert again.variables == done.variables != {} and "no longer has the credentials" in again.text
        assert [(await visit(url)).status for url in (back, old_tab)] == [403, 409]


async def test_an_enterprise_host_is_used_at_once_and_after_a_restart(tmp_path):
    settings = {"LOGSCAN_GITHUB_API_URL": "", "LOGSCAN_PUBLIC_URL": PUBLIC_URL}
    async with FakeGitHub(enterprise=True) as github, NewServer(github, tmp_path, **settings) as server:
        public, local = await server.links()
        assert public == local.replace(server.url.replace("127.0.0.1", "localhost"), PUBLIC_URL)
        first = await visit(local)
        assert first.fields["public_url"] == PUBLIC_URL
        review = await first.submit(enterprise_host=github.web_url)
        assert str(review.action).startswith(f"{github.web_url}/settings/apps/new?state=")
        done = await visit(await create_on_github(review))
        assert done.variables["LOGSCAN_GITHUB_API_URL"] == github.api_url

        pull, events = stage(github)
        await server.hear(*events)
        await server.until(lambda: pull.app_comments)

        assert await server.stop() == 0
        await server.start()
        assert (await visit(local)).status == 404
        await server.hear(pull.say("maintainer", "/logscan help"))
        await server.until(lambda: "/logscan unignore" in pull.app_comments[0].body)
        assert len(await server.links()) == 2
