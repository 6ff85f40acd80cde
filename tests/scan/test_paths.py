import pytest

from bot.scan.paths import repo_path
from tests.support.logs import WORKSPACE, checkout, job, places, run, scan


def warning(path):
    return f"{path}:3:1: warning: unused variable 'n' [-Wunused-variable]"


@pytest.mark.parametrize(
    "printed",
    [
        "src/a.c",
        "./src//a.c",
        ".\\src\\a.c",
        "../../src/a.c",
        "build/../src/a.c",
        "/home/runner/work/r/r/src/a.c",
        "/home/runner/work/r/r/build/../src/a.c",
        "/Users/runner/work/r/r/src/a.c",
        "/__w/r/r/src/a.c",
        "/github/workspace/src/a.c",
        "/srv/runner-3/_work/r/r/src/a.c",
        "D:\\a\\r\\r\\src\\a.c",
        "d:/a/R/r/src/a.c",
        "/d/a/r/r/src/a.c",
        "\\\\?\\C:\\__w\\r\\r\\src\\a.c",
        "D:\\a\\***-main\\***-main\\src\\a.c",
        "file:///home/runner/work/my%20r/my%20r/src/a.c",
        "file:///D:/a/r/r/src/a.c",
        "../../../work/r/r/src/a.c",
    ],
)
def test_every_spelling_of_a_file_gives_one_path(printed):
    assert repo_path(printed) == "src/a.c"


@pytest.mark.parametrize(
    ("printed", "path"),
    [
        ("/usr/include/stdio.h", "/usr/include/stdio.h"),
        ("/usr/bin/../include/stdio.h", "/usr/include/stdio.h"),
        ("../../../../../usr/include/stdio.h", "/usr/include/stdio.h"),
        ("c:\\Program Files\\VC\\vector", "C:/Program Files/VC/vector"),
        ("/home/runner/work/r/other/a.c", "/home/runner/work/r/other/a.c"),
    ],
)
def test_a_file_outside_the_repository_stays_absolute(printed, path):
    assert repo_path(printed) == path


@pytest.mark.parametrize("folder", [f"{WORKSPACE}/source", "/builds/demo", "C:\\ci\\demo"])
def test_paths_start_from_where_the_repository_was_checked_out(folder):
    log = job(checkout(folder=folder), run("make", warning(f"{folder}/src/a.c")))
    assert places(scan(log)) == [("src/a.c", 3)]


@pytest.mark.parametrize(
    ("script", "announcement", "path"),
    [
        ("docker build .", "#5 [build 2/4] WORKDIR /app", "src/a.c"),
        ('docker run -v "$(pwd)":/app builder', "", "src/a.c"),
        (f"docker run --volume={WORKSPACE}:/app:ro builder", "", "src/a.c"),
        ("docker run -v /opt/sdk:/app builder", "", "/app/src/a.c"),
    ],
)
def test_paths_start_from_where_a_container_has_the_sources(script, announcement, path):
    assert places(scan(job(run(script, announcement, warning("/app/src/a.c"))))) == [(path, 3)]


def test_paths_follow_make_into_folders_and_out_again():
    output = [
        f"make[1]: Entering directory '{WORKSPACE}/lib'",
        warning("a.c"),
        warning("../include/b.h"),
        f"make[1]: Leaving directory '{WORKSPACE}/lib'",
        warning("c.c"),
        f"make: Entering directory '{WORKSPACE}/tools'",
    ]
    scanned = scan(job(run("make", *output), run("cc d.c", warning("d.c"))))
    assert [path for path, _ in places(scanned)] == ["lib/a.c", "include/b.h", "c.c", "d.c"]


def test_one_warning_under_two_paths_shows_where_the_repository_is():
    printed = ["/project/lib/a.cpp", "../lib/a.cpp", "/project/lib/b.cpp"]
    assert places(scan("\n".join(map(warning, printed)))) == [("lib/a.cpp", 3), ("lib/b.cpp", 3)]


def test_msbuilds_summary_repeats_nothing():
    line = r"D:\a\r\r\src\a.c(3,5): warning C4101: 'n': unreferenced local variable [D:\a\r\r\app.vcxproj]"
    log = job(run("msbuild /m", f"     2>{line}", "Build succeeded.", f"         {line}"))
    (found,) = scan(log.replace("\n", "\r\n")).diagnostics
    assert (found.path, found.code, found.message) == ("src/a.c", "C4101", "'n': unreferenced local variable")


def test_a_tool_in_place_of_a_path_is_no_path():
    (found,) = scan("EXEC : warning NU1903: x").diagnostics
    assert (found.code, found.path) == ("NU1903", None)
