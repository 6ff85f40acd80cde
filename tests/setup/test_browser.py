"""Set-up as a person goes through it, in headless Chromium."""

import asyncio
import json
import shlex
import shutil
import stat

import pytest
from playwright.async_api import async_playwright, expect

from bot.fake_github import FakeGitHub, Fault, job, step
from bot.store.setups import PAGE_SECONDS
from tests.support.server import counts, logscan
from tests.support.setup import PUBLIC_URL, NewServer
from tests.support.shared import ROOT

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WARNING = "src/a.c:1:5: warning: unused variable 'n' [-Wunused-variable]"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
async def browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        expect.set_options(timeout=60_000)
        yield browser
        await browser.close()


@pytest.fixture
async def visitor(browser):
    """Opens a page that shares no cookie with the others."""
    contexts = []

    async def new_page(**options):
        contexts.append(await browser.new_context(**options))
        contexts[-1].set_default_timeout(60_000)
        return await contexts[-1].new_page()

    yield new_page
    for context in contexts:
        await context.close()


@pytest.fixture
async def page(visitor):
    return await visitor(permissions=["clipboard-read", "clipboard-write"])


async def answer(page, address=PUBLIC_URL):
    await page.get_by_label("public address").fill(address)
    await page.get_by_role("button", name="Continue").click()


async def review(page, link):
    await page.goto(str(link))
    await answer(page)
    await shows(page, "Create the App on GitHub")


async def leave_for_github(page, link):
    await review(page, link)
    await page.get_by_role("button", name="Create the App on GitHub").click()
    await shows(page, "Create GitHub App")


async def create(page):
    await page.get_by_role("button", name="Create GitHub App for").click()


async def shows(page, heading):
    await expect(page.get_by_role("heading", level=1)).to_have_text(heading)


async def shows_secret(page, github):
    await expect(page.locator("#LOGSCAN_WEBHOOK_SECRET")).to_have_text(github.app.webhook_secret)


async def test_the_printed_link_leads_to_a_comment_without_a_restart(visitor, tmp_path):
    page = await visitor(java_script_enabled=False)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request))
    page.on("console", lambda message: complaints.append(message.text))
    async with FakeGitHub(enterprise=True) as github, NewServer(github, tmp_path, PATH="/none") as server:
        repo = github.repository("acme/demo", {"src/a.c": "int m;\n"}, installed=False)
        repo.run(jobs=[job("build", step("make", "gcc -Wall -c src/a.c"))])
        pull = repo.pull_request({"src/a.c": "int n;\n"})
        [link] = await server.links()

        await page.goto(server.url)
        await shows(page, "logscan is waiting for set-up")
        assert link.partition("=")[2] not in await page.content()
        await page.goto(link)
        await page.get_by_label("public address").fill(server.url)
        await page.get_by_label("Organisation").fill("acme")
        await page.get_by_role("button").click()
        await expect(page.get_by_role("alert")).to_contain_text("loopback")
        await page.get_by_label("public address").fill(PUBLIC_URL)
        await page.get_by_role("button").click()
        await page.get_by_role("button", name="Create the App on GitHub").click()
        await page.get_by_label("GitHub App name").fill("Acme <b>CI</b>")
        await page.get_by_role("button", name="Create GitHub App for acme").click()
        await expect(page.locator("main")).to_contain_text("now runs as Acme <b>CI</b>")
        await expect(page.locator("#variables")).to_contain_text(github.app.webhook_secret)
        await expect(page.locator("#LOGSCAN_APP_ID")).to_have_css("user-select", "all")
        command, _ = shlex.split(await page.locator("code", has_text="doctor").inner_text())
        assert (ROOT / command).is_file()
        await page.get_by_role("link", name="Install the App").click()
        await page.get_by_role("button", name="Install").click()
        await shows(page, "logscan is installed and running")
        await server.until(lambda: any(each.event.name == "installation" for each in github.deliveries))

        await server.hear(
            pull.run([job("build", step("make", f"gcc -Wall -c src/a.c\n{WARNING}"))]).completed()
        )
        await server.until(lambda: pull.app_comments)
        assert counts(pull) == {"new": 1}
        assert (await page.goto(link)).status == 404
        await page.get_by_role("link", name="See what to do next").click()
        await shows(page, "logscan is running")
        assert "acme" not in (await page.content()).lower()
        doctor = await logscan("doctor", **server.settings)
        await server.stop()
        stopped = await logscan("doctor", **server.settings)

    assert doctor.returncode == 0 and "acme/demo" in doctor.stdout, doctor.stdout
    assert stopped.returncode == 0
    assert "None is running" in stopped.stdout and "All is well" not in stopped.stdout
    assert stat.S_IMODE((tmp_path / "data/credentials.json").stat().st_mode) == 0o600
    assert [text for text in complaints if "Content Security Policy" in text] == []
    referers = {request.headers.get("referer", "") for request in requests}
    assert not any("/setup" in referer for referer in referers)
    assert server.output.count(link.partition("=")[2]) == 1
    assert github.app.webhook_secret not in server.output


async def test_a_restart_while_on_github_and_sigterm_during_the_conversion_lose_nothing(page, tmp_path):
    async with FakeGitHub() as github, NewServer(github, tmp_path) as server:
        await leave_for_github(page, (await server.links())[0])
        await server.kill()
        await server.start()
        # Longer than a stopping server gives other requests.
        slow = github.fail(Fault.SLOW, "/conversions", seconds=7)
        creating = asyncio.create_task(create(page))
        await server.until(lambda: slow.hits)
        assert await server.stop() == 0
        await creating
        await shows_secret(page, github)
        await server.start()
        await page.reload()
        await shows_secret(page, github)
        await expect(page.locator("main")).to_contain_text("now runs as")
        assert json.loads((await server.request("/healthz"))[1])["status"] == "ok"


async def test_the_last_page_is_kept_for_this_browser_alone_and_not_for_long(site, page, visitor):
    await leave_for_github(page, site.link)
    await create(page)
    await shows_secret(page, site.github)
    await page.reload()
    await shows_secret(page, site.github)
    await page.get_by_role("link", name="Install the App").click()
    await shows(page, "Install logscan")
    await page.go_back()
    await shows_secret(page, site.github)

    stranger = await visitor()
    assert (await stranger.goto(page.url)).status == 404
    assert site.github.app.webhook_secret not in await stranger.content()
    assert await page.evaluate("document.cookie") == ""

    await site.age(PAGE_SECONDS)
    assert (await page.reload()).status == 404
    await shows(page, "This server already has its App")


async def test_each_variable_can_be_copied_alone(site, page):
    await leave_for_github(page, site.link)
    await create(page)
    await shows_secret(page, site.github)
    for name, value in json.loads(site.file.read_text()).items():
        button = page.get_by_role("button", name=f"Copy {name}")
        await button.click()
        await expect(button).to_have_text("Copied")
        assert await page.evaluate("navigator.clipboard.readText()") == value


@pytest.mark.parametrize("address", ["logscan.example.com", f"{PUBLIC_URL}/setup"])
async def test_an_address_as_people_give_it_leads_to_the_right_webhook(site, page, address):
    await page.goto(str(site.link))
    await answer(page, address)
    await expect(page.get_by_text(f"{PUBLIC_URL}/webhook", exact=True)).to_be_visible()


async def test_another_path_must_be_confirmed_and_back_resubmits_no_form(site, page):
    await page.goto(str(site.link))
    await answer(page, f"{PUBLIC_URL}/bot")
    await expect(page.get_by_role("alert")).to_contain_text("does not answer under /bot")
    await page.get_by_label("A proxy serves").check()
    await page.get_by_role("button", name="Continue").click()
    await page.get_by_role("button", name="Create the App on GitHub").click()
    await shows(page, "Create GitHub App")
    await page.go_back()
    await expect(page.get_by_text(f"{PUBLIC_URL}/bot/webhook", exact=True)).to_be_visible()
    await page.go_back()
    await expect(page.get_by_label("public address")).to_have_value(f"{PUBLIC_URL}/bot")


async def test_a_second_tab_is_stopped_before_github_or_told_that_its_app_is_spare(site, page):
    waiting, on_github = await page.context.new_page(), await page.context.new_page()
    await review(waiting, site.link)
    await leave_for_github(on_github, site.link)
    await leave_for_github(page, site.link)
    await create(page)
    await shows_secret(page, site.github)

    await waiting.get_by_role("button", name="Create the App on GitHub").click()
    await shows(waiting, "This server already has its App")
    await create(on_github)
    await shows(on_github, "This second App is not used")
    assert len(site.begun) == 1
    await page.reload()
    await shows_secret(page, site.github)
