"""A file gives the same result in every encoding, and a binary one is refused."""

import io
import random
import struct

import pytest

from bot.model.scan import ScanOptions
from bot.sources.files import scan_stream

WARNING = "src/io.c:12:5: warning: unused variable ‘café’ [-Wunused-variable]\n"
REPORT = '<testsuite>{}<testcase name="café"><failure message="no"/></testcase></testsuite>'
OPENINGS = {
    "nothing": "",
    "Russian": "Сборка началась, проверка зависимостей проекта\n" * 200,
    "Chinese": "正在生成项目并检查所有的依赖关系请稍候\n" * 300,
    "digits": "2026-03-01T10:25:46.0380000Z 2.334.0\n" * 200,
    "colour": "\x1b[1m\x1b[32mok\x1b[0m\n" * 300,
    "a quoted declaration": 'Wrote <?xml version="1.0" encoding="utf-16"?>\n',
}


def read(data):
    (file,) = scan_stream(io.BytesIO(data), ScanOptions(), name="input")
    return file


def messages(data):
    return [each.message for each in read(data).scan.diagnostics]


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_with_or_without_a_mark(opening, encoding):
    for start in ("", "\n", "\ufeff", "\ufeff\n"):
        assert messages((start + OPENINGS[opening] + WARNING).encode(encoding)) == ["unused variable ‘café’"]


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b"compiling\n" * 200_000,
        "‘ok’\n".encode() + b"\xff\x81\n",
        "‘ok’\n".encode() * 30 + b"\0" * 300 + b"\n",
        OPENINGS["Russian"].encode("cp1251"),
        OPENINGS["Chinese"].encode("gbk"),
    ],
    ids=["nothing", "megabytes of ASCII", "stray bytes", "NULs", "cp1251", "gbk"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_line_is_read_whatever_came_before_it(before, encoding):
    assert messages(before + WARNING.encode(encoding)) == ["unused variable ‘café’"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_detectors_sample_may_end_anywhere(encoding):
    for shift in range(4):
        text = "Done" + "!" * shift + "🎉" * 5 + " built" * 30 + "🎉" * 200 + "\n" + WARNING
        assert messages(text.encode(encoding)) == ["unused variable ‘café’"]


def test_a_log_that_ends_inside_a_character_is_read():
    assert messages((WARNING + "🎉").encode("utf-16")[:-1]) == ["unused variable ‘café’"]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("ISO-8859-1", "latin-1"), ("cp850", "cp850"), ("ISO-8859-1", "utf-8-sig"), ("utf-16", "utf-8")],
)
def test_xml_has_the_encoding_that_it_declares_unless_its_bytes_deny_it(declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + REPORT.format(" " * 40_000)
    assert [each.test for each in read(text.encode(encoding)).scan.diagnostics] == ["café"]


@pytest.mark.parametrize(
    "data",
    [random.Random(1).randbytes(5000), bytes(5000), struct.pack("<1000q", *range(1000))],
    ids=["noise", "zeros", "numbers"],
)
def test_binary_is_refused(data):
    assert "binary" in read(data).problem
