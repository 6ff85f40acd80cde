import pytest

from bot.scan.log import scan_log


def scan(text):
    return scan_log([text.encode()])


def only(text):
    [diagnostic] = scan(text).diagnostics
    return diagnostic


@pytest.mark.parametrize(
    ("ending", "tool", "code"),
    [
        ("[-Werror=shadow]", "gcc", "-Wshadow"),
        ("[-Werror,-Wshadow]", "clang", "-Wshadow"),
        ("[-Wshadow,Semantic Issue]", "gcc", "-Wshadow"),
        ("[misc-shadow,-warnings-as-errors]", "clang-tidy", "misc-shadow"),
        ("[core.DivideZero]", "clang", "core.DivideZero"),
        ("[shadowVariable]", "cppcheck", "shadowVariable"),
        ("[misra-c2012-5.3]", "cppcheck", "misra-c2012-5.3"),
    ],
)
def test_the_code_names_the_rule_and_the_tool(ending, tool, code):
    found = only(f"src/a.c:3:5: error: hidden {ending}")
    assert (found.tool, found.code, found.message) == (tool, code, "hidden")


def test_template_arguments_are_not_a_code():
    found = only("src/a.cpp:3:5: error: no match for f(T) [with T = int]")
    assert (found.code, found.message) == (None, "no match for f(T) [with T = int]")


@pytest.mark.parametrize(
    ("line", "path"),
    [
        (r"D:\a\demo\demo\my src\a.c:3:5: warning: idle", "my src/a.c"),
        ("src/***/a.c:3: warning: idle", "src/***/a.c"),
        (r"   [exec] D:\a\demo\demo\src\a.c:3:5: warning: idle", "src/a.c"),
        ("clang-tidy -p=build src/a.c:3:5: warning: idle [misc-idle]", "src/a.c"),
        ("src/a.c:3:5:{3:1-3:4}: warning: idle", "src/a.c"),
        ("src/a.c:3:  idle  [whitespace/tab] [1]", "src/a.c"),
        ("[src/a.c:3] -> [src/a.c:9]: (style) idle", "src/a.c"),
        ("src/a.mk:3: *** idle.  Stop.", "src/a.mk"),
        ("ninja: Entering directory `lib/build'\n../a.c:3:5: warning: idle", "lib/a.c"),
    ],
)
def test_a_place_is_read_in_every_spelling(line, path):
    found = only(line)
    assert (found.path, found.line, found.message) == (path, 3, "idle")


@pytest.mark.parametrize(
    "log",
    [
        "In file included from a.h:1,\n                 from src/a.c:2:\nb.h:3:5: warning: idle",
        "In file included from src/a.c:2:\nIn file included from a.h:1:\nb.h:3:5: warning: idle",
        "src/a.c:2:9:   required from here\n    2 | f(1);\n      | ^\nb.h:3:5: warning: idle",
    ],
)
def test_a_warning_in_a_header_belongs_to_the_file_that_was_compiled(log):
    assert only(log).unit == "src/a.c"


def test_a_message_from_a_parallel_job_is_not_taken_for_quoted_source():
    log = "a.c:1:5: warning: first\nb.c:2:5: warning: second\n    ^\n"
    assert [found.message for found in scan(log).diagnostics] == ["first", "second"]


def test_quoted_source_is_not_a_message():
    assert only('a.c:1:5: warning: first\n    1 | puts("b.c:2:5: error: second");\n').message == "first"


def test_cmake_objects_name_their_sources():
    log = "[ 50%] Building C object lib/CMakeFiles/pump.dir/__/shared/pump.c.o"
    assert scan(log).steps[0].built == {"shared/pump.c"}


def test_an_idle_sub_make_does_not_make_the_build_a_cached_one():
    assert not scan("make[2]: Nothing to be done for 'all'.").steps[0].reused


@pytest.mark.parametrize(
    ("log", "test", "line"),
    [
        ("[ RUN      ] A.B\nt.cpp(4): error: Value of: x\n[  FAILED  ] A.B (1 ms)", "A.B", 4),
        ("[ RUN      ] A.B\n" + "chatter\n" * 99 + "t.cpp:4: Failure\nx\n[  FAILED  ] A.B (1 ms)", "A.B", 4),
        ('t.cpp(4): error: in "pool/drains": check x has failed', "pool/drains", 4),
        ("TEST CASE:  it drains\n\nt.cpp:4: ERROR: CHECK( x ) is NOT correct!", "it drains", 4),
        ("1/1 Test #1: it drains ....Subprocess aborted***Exception:   0.10 sec", "it drains", None),
        ("//pool:drains          FAILED in 0.3s", "//pool:drains", None),
    ],
)
def test_a_failed_test_is_one_diagnostic(log, test, line):
    found = only(log)
    assert (found.kind, found.test, found.line) == ("test", test, line)


RULE = "-" * 79


@pytest.mark.parametrize(
    "log",
    [
        "1/1 Test #1: a ...***Failed    0.10 sec\n    Start 1: a\n    Test #1: a ...   Passed    0.10 sec",
        f"{RULE}\nsticks\n{RULE}\nt.cpp:4: FAILED:\n  CHECK( x )\n\ntest cases: 1 | 1 failed as expected",
        "1/1 demo:sticks EXPECTEDFAIL   0.01s   exit status 1",
    ],
)
def test_a_retried_or_expected_failure_is_none(log):
    assert scan(log).diagnostics == ()
