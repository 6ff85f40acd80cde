import gzip
import io
import os
import random
import struct
import tarfile
import zipfile

import pytest

from bot.model.scan import ScanOptions
from bot.sources.files import scan_path, scan_stream
from tests.support.archives import job_log, junit, stamped, tarred, warning, write_files, zipped

FILES = {"logs/build.log": warning(), "unit.xml": junit()}
READ = {"logs/build.log": 1, "unit.xml": 1}
NOISE = random.Random(0).randbytes(4000)


def summary(files):
    """Each file's problem, or else how many diagnostics it has."""
    return {file.name: file.problem or len(file.scan.diagnostics) for file in files}


@pytest.fixture
def scan(tmp_path):
    def scan(data, name="input", **options):
        (tmp_path / "spooled").write_bytes(data)
        return summary(scan_path(tmp_path / "spooled", ScanOptions(), name=name, **options))

    return scan


@pytest.mark.parametrize("data", [zipped(FILES), tarred(FILES), gzip.compress(tarred(FILES))], ids=range(3))
def test_archives_are_known_by_content_in_a_file_or_a_stream(scan, data):
    assert scan(data) == READ
    assert summary(scan_stream(io.BytesIO(data), ScanOptions(), name="stdin")) == READ


def test_nested_archives_are_named_by_their_path(scan):
    inner = gzip.compress(tarred({"./a.log.gz": gzip.compress(warning()), "b.zip": zipped(FILES)}))
    assert scan(zipped({"all.tgz": inner})) == {
        "all.tar/a.log": 1,
        "all.tar/b.zip/logs/build.log": 1,
        "all.tar/b.zip/unit.xml": 1,
    }


def test_zip64_and_entries_without_a_date_are_read(scan, monkeypatch):
    buffer = io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.log", (1980, 0, 0, 0, 0, 0)), warning())
    assert b"PK\x06\x06" in buffer.getvalue()
    assert scan(buffer.getvalue()) == {"a.log": 1}


def test_a_folder_skips_what_is_no_log_and_survives_links_and_pipes(tmp_path):
    others = {"logo.png": NOISE, "main.c": warning(), "coverage.xml": b'<?xml version="1.0"?><coverage/>'}
    write_files(tmp_path, {**FILES, **others, ".git/logs/HEAD": warning()})
    (tmp_path / "logs" / "up").symlink_to(tmp_path)
    (tmp_path / "again").symlink_to(tmp_path / "logs")
    (tmp_path / "loop.log").symlink_to("loop.log")
    os.mkfifo(tmp_path / "pipe.log")
    assert summary(scan_path(tmp_path, ScanOptions())) == {
        **READ,
        "loop.log": "too many levels of symbolic links",
    }


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.log", NOISE, "binary"),
        ("a.xml", junit()[:-9], "truncated"),
        ("a.xml", b'<?xml version="1.0"?>\n<testsu', "truncated"),
        ("a.sarif", b"", "empty"),
        ("a.zip", zipped(FILES)[:-30], "truncated"),
        ("a.zip", NOISE, "corrupt"),
        ("a.gz", gzip.compress(warning())[:-9], "truncated"),
        ("a.tar", tarred({"a.png": NOISE})[:4608], "truncated"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_named_and_the_others_are_read(scan, name, data, cause):
    (alone,) = scan(data, name).values()
    assert cause in alone
    among = scan(zipped({name: data, "z.log": warning()}))
    assert list(among.values()) == [alone, 1]


def test_an_empty_log_and_one_with_a_few_raw_bytes_are_logs(scan):
    assert scan(b"") == {"input": 0}
    assert scan(b"\x00\x01\xff\n" + bytes(5000) + b"\n" + warning() * 3) == {"input": 1}


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(8, 1, "encrypted"), (10, 12, "method"), (16, 0, "CRC")]
)
def test_one_bad_zip_entry_costs_only_itself(scan, offset, value, cause):
    data = bytearray(zipped(FILES))
    data[data.index(b"PK\x01\x02") + offset] = value
    found = scan(data)
    assert cause in found["logs/build.log"]
    assert found["unit.xml"] == 1


def test_no_damage_to_an_archive_raises(scan):
    rng = random.Random(2)
    archives = [
        zipped(FILES),
        tarred(FILES)[:3072],
        gzip.compress(tarred(FILES)),
        zipped({"é.log": warning()}),
    ]
    problems = 0
    for _ in range(600):
        data = bytearray(rng.choice(archives))
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        problems += any(isinstance(found, str) for found in scan(data).values())
    assert problems > 200


@pytest.mark.parametrize(
    "others",
    [
        {"build _ gcc/1_Set up job.txt": job_log("build / gcc", "a"), "build _ gcc/2_make.txt": warning()},
        {"build _ gcc/system.txt": stamped("Waiting for a runner")},
        {"-2147483648_build _ gcc.txt": job_log("build / gcc", "a")},
    ],
)
def test_a_runs_archive_gives_each_job_once(tmp_path, others):
    files = {"0_build _ gcc.txt": job_log("build / gcc", "a"), "1_lint.txt": job_log("lint"), **others}
    (tmp_path / "run.zip").write_bytes(zipped(files))
    for path in (tmp_path / "run.zip", write_files(tmp_path / "unpacked", files)):
        assert [file.scan.job_name for file in scan_path(path, ScanOptions())] == ["build / gcc", "lint"]


def test_a_job_that_is_there_only_as_steps_is_put_together_in_order():
    steps = {
        "docs/10_Complete job.txt": stamped("Cleaning up orphan processes"),
        "docs/2_Run make.txt": stamped("##[group]Run make", "##[endgroup]", warning().decode().strip()),
        "docs/1_Set up job.txt": stamped("Complete job name: docs"),
    }
    (file,) = scan_stream(io.BytesIO(zipped(steps)), ScanOptions(), name="run.zip")
    assert (file.scan.job_name, len(file.scan.diagnostics), file.scan.outcome) == ("docs", 1, "passed")


def test_an_artifact_gives_its_logs_and_reports_and_nothing_else(scan):
    logs = ["a.log", "a.txt", "a.out", "gcc-13.2", "stderr", "build.log.1", "lint.report", "logs/x.linux"]
    reports = ["a.xml", "results.dat", "no-extension", "odd.bin", "_static/unit.xml", "a.json"]
    others = ["src/a.c", "index.html", "_sources/a.txt", "a.rst.txt", "tests/data/a.log", "README", "a.md"]
    files = {name: warning() for name in logs + others} | {name: junit() for name in reports}
    files |= {
        "testdata/unit.xml": junit(),
        "coverage.xml": b'<coverage line-rate="1">\n<!--\n' + warning() + b"--></coverage>",
        "index.json": b'{\n"a": 1}',
        "core": NOISE,
        "demo.whl": zipped({"a.log": warning()}),
    }
    assert scan(zipped(files), artifact=True) == dict.fromkeys(logs + reports, 1)


def test_an_artifact_that_is_one_bare_file_goes_by_its_name(scan):
    assert scan(warning(), "build.log", artifact=True) == {"build.log": 1}
    assert scan(warning(), "main.c", artifact=True) == {}


def test_a_log_that_declares_too_large_a_size_is_refused_at_once(scan):
    data = bytearray(zipped({"huge.log": b"ok\n" * 400_000, "a.log": warning()}))
    struct.pack_into("<L", data, data.index(b"PK\x01\x02") + 24, 2 << 30)
    assert scan(data) == {"huge.log": "it is larger than 1.5 GB, the limit for a log", "a.log": 1}


def test_inflation_is_counted_across_nested_archives_and_ends_only_that_archive(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.sources.streams.MAX_INFLATED_BYTES", 1 << 20)
    big = zipped({f"{n}.log.gz": gzip.compress(b"ok\n" * 200_000) for n in range(3)})
    write_files(tmp_path, {"big.zip": big, "small.zip": zipped({"a.log": warning()})})
    assert summary(scan_path(tmp_path, ScanOptions())) == {
        "big.zip/0.log": 0,
        "big.zip": "it inflates to more than 1 MB",
        "small.zip/a.log": 1,
    }


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_too_many_entries_are_refused(scan, monkeypatch, pack):
    monkeypatch.setattr("bot.sources.zips.MAX_ARCHIVE_ENTRIES", 3)
    assert scan(pack({f"{n}.png": b"" for n in range(4)})) == {"input": "it has more than 3 entries"}


def test_too_deep_a_nest_is_refused(scan):
    data = warning()
    for _ in range(7):
        data = gzip.compress(data)
    assert scan(data) == {"input": "it is an archive nested more than 6 deep"}


def test_a_tar_header_cannot_claim_the_memory(scan):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1 << 31
    assert scan(header.tobuf(tarfile.GNU_FORMAT) + bytes(1024)) == {"input": "it has a header of over 512 KB"}
