import random
import zipfile

import pytest

from bot.limits import MAX_PEEKS, MAX_RANGES
from bot.model.scan import ScanOptions
from bot.sources.files import scan_path
from bot.sources.remote_zip import NotAZipError, fetch_useful
from tests.support.archives import junit, tarred, warning, zipped

NOISE = random.Random(0).randbytes(6_000_000)


class Remote:
    def __init__(self, data):
        self.data = data
        self.requests = self.sent = 0

    async def fetch(self, start, stop):
        assert 0 <= start < stop <= len(self.data)
        self.requests += 1
        self.sent += stop - start
        for offset in range(start, stop, 50_000):
            yield self.data[offset : min(stop, offset + 50_000)]

    async def scan(self, folder):
        await fetch_useful(len(self.data), self.fetch, folder / "part")
        files = scan_path(folder / "part", ScanOptions(), name="artifact", artifact=True)
        return {file.name: file.problem or len(file.scan.diagnostics) for file in files}


def site(pattern, planted, pages=3000, size=30_000):
    files = [(pattern.format(n), NOISE[:size]) for n in range(pages)]
    files[pages // 2 : pages // 2] = planted.items()
    return Remote(zipped(dict(files), zipfile.ZIP_STORED))


@pytest.mark.parametrize("name", ["junit.xml", "html/deep/q7", "html/x.json", "html/results.bin"])
async def test_a_report_in_a_large_site_costs_a_sliver_of_it(tmp_path, name):
    remote = site("html/page{}.html", {name: junit()})
    assert await remote.scan(tmp_path) == {name: 1}
    assert remote.sent < len(remote.data) / 100
    assert remote.requests <= 5


async def test_files_that_the_bound_leaves_unread_are_owned_up_to(tmp_path):
    remote = site("xml/class{}.xml", {"extra/x.xml": junit()})
    found = await remote.scan(tmp_path)
    assert found["extra/x.xml"] == 1
    assert "were not read" in found["artifact"]
    assert remote.sent < len(remote.data) / 10


async def test_scattered_reports_are_all_read_in_a_bounded_number_of_requests(tmp_path):
    files = {}
    for n in range(400):
        files |= {f"TEST-{n}.xml": junit(f"t{n}"), f"{n}.png": NOISE[: 3000 + n]}
    remote = Remote(zipped(files))
    assert await remote.scan(tmp_path) == {f"TEST-{n}.xml": 1 for n in range(400)}
    assert remote.requests <= MAX_RANGES + MAX_PEEKS


async def test_a_large_file_is_judged_by_its_first_bytes(tmp_path):
    report = junit().replace(b"<testsuite>", b"<testsuite><!--" + NOISE[:2_500_000].hex().encode() + b"-->")
    release = zipped({"a.so": NOISE})
    remote = Remote(zipped({"test-runner": NOISE, "q": report, "dist.zip": release}, zipfile.ZIP_STORED))
    assert await remote.scan(tmp_path) == {"q": 1}
    assert remote.sent < len(report) + 100_000


async def test_zip64_is_listed(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        remote = site("page{}.html", {"é.log": warning()}, pages=2000, size=10)
    assert await remote.scan(tmp_path) == {"é.log": 1}


@pytest.mark.parametrize("files", [{}, {"node_modules/a.log": warning()}])
async def test_an_artifact_with_nothing_useful_gives_nothing(tmp_path, files):
    assert await Remote(zipped(files)).scan(tmp_path) == {}


@pytest.mark.parametrize(
    "data", [b"", warning(), tarred({"a.zip": zipped({"a.log": warning()})})], ids=range(3)
)
async def test_a_body_that_is_no_zip_is_told_apart(tmp_path, data):
    with pytest.raises(NotAZipError):
        await Remote(data).scan(tmp_path)


async def test_a_failed_download_is_not_hidden(tmp_path):
    async def fetch(start, stop):
        yield b"PK"
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        await fetch_useful(1000, fetch, tmp_path / "part")
