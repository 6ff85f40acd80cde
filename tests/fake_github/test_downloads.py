import io
import re
import zipfile

import aiohttp
import pytest
from yarl import URL

from bot.fake_github import Fault, artifact, job, step

BOM = "\ufeff".encode()


@pytest.fixture
def digits(repo):
    run = repo.run(artifacts=[artifact("digits", b"0123456789")])
    return f"actions/artifacts/{run.artifacts[0].id}/zip"


async def test_a_signed_url_must_be_used_untouched_bare_and_in_time(github, api, digits):
    url = await api.signed_url(digits)
    github.blobs.url_lifetime = 0
    assert (await api.session.get(url)).status == 200
    for response in (
        await api.session.get(url, headers={"Authorization": "Bearer token"}),
        await api.session.get(URL(str(url))),
        await api.session.get(await api.signed_url(digits)),
    ):
        assert (response.status, response.content_type) == (403, "application/xml")


@pytest.mark.parametrize(
    ("span", "status", "body"), [("2-4", 206, b"234"), ("8-", 206, b"89"), ("-2", 200, b"0123456789")]
)
async def test_ranges_are_honoured_except_suffixes(github, api, digits, span, status, body):
    response = await api.session.get(await api.signed_url(digits), headers={"Range": f"bytes={span}"})
    assert (response.status, await response.read(), github.blob_bytes) == (status, body, len(body))


async def test_a_body_can_be_cut_or_stall(github, api, digits):
    github.fail(Fault.BLOB_CUT, "/zip")
    github.fail(Fault.BLOB_STALL, "/zip")
    with pytest.raises(aiohttp.ClientPayloadError):
        await api.download(digits)
    response = await api.session.get(await api.signed_url(digits))
    assert await response.content.readexactly(5) == b"01234"
    assert not response.content.at_eof()
    response.close()
    assert await api.download(digits) == b"0123456789"


async def test_logs_can_be_late_absent_or_expired(github, repo, api):
    run = repo.run(jobs=[job("build", log="as it is"), job("docs", ending="skipped")])
    path = f"actions/jobs/{run.job('build').id}/logs"
    github.fail(Fault.BLOB_LATE)
    assert b"BlobNotFound" in await api.download(path)
    assert await api.download(path) == b"as it is"
    assert await api.status(f"actions/jobs/{run.job('docs').id}/logs") == 404
    run.expired = True
    assert await api.status(path) == 410


async def test_a_log_is_framed_as_the_runner_frames_it(repo, api):
    output = "::warning file=a.py,line=3::first%0Asecond\n" + ("x" * 1000 + "\n") * 2200
    steps = step("make", output, exit_code=2), step("deploy")
    build = repo.run(jobs=[job("build", *steps, runs_on="windows-latest")]).job("build")
    log = await api.download(f"actions/jobs/{build.id}/logs")
    assert re.match(BOM + rb"[-\d]{10}T[:\d]{8}\.\d{7}Z Current runner version", log)
    assert log.count(b"\r\n" + BOM) == 1
    assert b"Z ##[warning]first\nsecond\r\n" in log
    assert b"Z ##[error]Process completed with exit code 2." in log
    assert b"deploy" not in log
    note = (await api.get(f"check-runs/{build.id}/annotations"))[0]
    assert (note["path"], note["start_line"]) == ("a.py", 3)


async def test_the_runs_archive_mangles_names_and_can_lack_jobs(repo, api):
    run = repo.run(jobs=[job("a / b: c"), job("lost"), job("waiting", ending="never_started")])
    run.job("lost").in_archive = False
    archive = zipfile.ZipFile(io.BytesIO(await api.download(f"actions/runs/{run.id}/logs")))
    assert archive.namelist() == ["0_a _ b c.txt", "a _ b c/system.txt"]


@pytest.mark.parametrize("zip64", [False, True])
async def test_an_artifact_is_a_streamed_zip_named_in_its_jobs_log(repo, api, zip64):
    run = repo.run(jobs=[job("test", artifacts=[artifact("reports", {"a": "1", "b/c": "2"}, zip64=zip64)])])
    (listed,) = (await api.get(f"actions/runs/{run.id}/artifacts"))["artifacts"]
    data = await api.download(f"actions/artifacts/{listed['id']}/zip")
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert (archive.read("b/c"), len(data), b"PK\6\6" in data) == (b"2", listed["size_in_bytes"], zip64)
    assert archive.getinfo("a").flag_bits & 0b1000, "sizes follow the data"
    assert f"Artifact ID {listed['id']}".encode() in run.job("test").log
