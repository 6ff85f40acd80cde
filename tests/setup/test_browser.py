"""Set-up as a person goes through it, in headless Chromium."""

import shutil
import stat

import pytest
from playwright.async_api import async_playwright, expect

from bot.fake_github import FakeGitHub, job, step
from tests.support.server import counts, logscan
from tests.support.setup import PUBLIC_URL, NewServer

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WARNING = "src/a.c:1:5: warning: unused variable 'n' [-Wunused-variable]"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture
async def page():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = await browser.new_page(java_script_enabled=False)
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        await browser.close()


async def test_the_printed_link_leads_to_a_comment_without_a_restart(page, tmp_path):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request))
    page.on("console", lambda message: complaints.append(message.text))
    async with FakeGitHub(enterprise=True) as github, NewServer(github, tmp_path) as server:
        repo = github.repository("acme/demo", {"src/a.c": "int m;\n"}, installed=False)
        repo.run(jobs=[job("build", step("make", "gcc -Wall -c src/a.c"))])
        pull = repo.pull_request({"src/a.c": "int n;\n"})
        [link] = await server.links()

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
        await expect(page.locator("#variables")).to_have_css("user-select", "all")
        await page.get_by_role("link", name="Install the App").click()
        await page.get_by_role("button", name="Install").click()
        await server.until(lambda: any(each.event.name == "installation" for each in github.deliveries))

        await server.hear(
            pull.run([job("build", step("make", f"gcc -Wall -c src/a.c\n{WARNING}"))]).completed()
        )
        await server.until(lambda: pull.app_comments)
        assert counts(pull) == {"new": 1}
        assert (await page.goto(link)).status == 404
        doctor = await logscan("doctor", **server.settings)

    assert doctor.returncode == 0, doctor.stdout
    assert stat.S_IMODE((tmp_path / "data/credentials.json").stat().st_mode) == 0o600
    assert [text for text in complaints if "Content Security Policy" in text] == []
    referers = {request.headers.get("referer", "") for request in requests}
    assert not any("/setup" in referer for referer in referers)
    assert server.output.count(link.partition("=")[2]) == 1
    assert github.app.webhook_secret not in server.output
