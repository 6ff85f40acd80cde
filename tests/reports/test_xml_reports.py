import pytest

from bot.model.scan import Severity, UnreadableError
from tests.support.reports import outcomes, read_report


def suite(cases):
    return f'<testsuite name="s">{cases}</testsuite>'


def failing(body):
    return suite(f'<testcase name="t"><failure>{body}</failure></testcase>')


def test_failures_come_from_the_cases_and_not_the_totals():
    cases = (
        "".join(f'<testcase name="ok{n}"/>' for n in range(6)) + '<testcase name="bad"><error/></testcase>'
    )
    failed, passed, _ = outcomes(read_report(f'<testsuite tests="7" errors="29">{cases}</testsuite>'))
    assert (failed, len(passed)) == (["bad"], 6)


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        ('><flakyFailure message="once"/><flakyError/>', "passed"),
        ("><failure/><rerunFailure/><rerunFailure/>", "failed"),
        ("><skipped/><error/>", "failed"),
        ('status="failed">', "failed"),
        ('status="notrun">', "skipped"),
        ('status="run" result="suppressed">', "skipped"),
        ('><skipped type="pytest.xfail"/>', "skipped"),
        ('><skipped type="todo"/><failure/>', "skipped"),
        ("><system-err>error: all is well</system-err>", "passed"),
    ],
)
def test_a_junit_case_has_one_outcome(case, outcome):
    found = outcomes(read_report(suite(f'<testcase classname="C" name="t" {case}</testcase>')))
    assert found == tuple(["C.t"] if name == outcome else [] for name in ("failed", "passed", "skipped"))


def test_a_suite_that_could_not_start_is_a_failure():
    (found,) = read_report(suite('<error message="no database"/>')).diagnostics
    assert (found.test, found.message) == ("s", "no database")


def test_a_module_that_pytest_cannot_collect_leaves_the_run_unfinished():
    case = '<testcase classname="" name="tests.test_a"><error message="collection failure"/></testcase>'
    scan = read_report(f'<testsuite name="pytest">{case}</testsuite>')
    assert outcomes(scan)[0] == ["tests/test_a.py"]
    assert (scan.steps[0].stopped, scan.steps[0].finished) == (True, frozenset())


@pytest.mark.parametrize(
    "body",
    [
        "\x1b[31mred\x1b[0m",
        "&#27;[31mred&#x1b;[0m",
        "#x1B[31mred",
        "r\x00e\x08d",
        "r&#0;e&#xD800;d",
        "red&nbsp;",
    ],
)
@pytest.mark.parametrize("chunk", [1, 1000])
def test_characters_that_xml_forbids_do_not_cost_the_test(body, chunk):
    assert [d.message for d in read_report(failing(body), chunk).diagnostics] == ["red"]


def test_a_declared_one_byte_encoding_is_followed():
    data = ('<?xml version="1.0" encoding="ISO-8859-1"?>' + failing("café")).encode("latin-1")
    assert read_report(data).diagnostics[0].message == "café"


def test_entities_are_never_expanded_or_fetched(tmp_path):
    (tmp_path / "entities.dtd").write_text('<!ENTITY x "expanded">')
    with pytest.raises(UnreadableError, match="entities"):
        read_report('<!DOCTYPE testsuite [<!ENTITY x "expanded">]>' + failing("&x;"))
    external = f'<!DOCTYPE testsuite SYSTEM "{(tmp_path / "entities.dtd").as_uri()}">'
    assert read_report(external + failing("plain&x;")).diagnostics[0].message == "plain"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<?xml version="1.0"?>\n\n<testsuite><a></b></testsuite>', "mismatched tag, at line 3"),
        (suite("") + "\n" + failing("lost"), "second XML document"),
        ("<testsuite>" * 300, "nested more than 200"),
        ('<testsuite><a b="' + "x" * 18_000_000, "tag of over 16 MB"),
        ('<?xml version="1.0"?><coverage/>', "<coverage>"),
        ("<assembly><id>bin</id></assembly>", "<assembly>"),
    ],
    ids=range(6),
)
def test_xml_that_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_report(text)


TRACE = r"   at Shop.Cart.Adds() in D:\a\demo\demo\tests\Cart.cs:line 12"
FAILURE = f"<failure><message>no tax</message><stack-trace>{TRACE}</stack-trace></failure>"
TRX = f"""<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="Rows" outcome="Failed"><InnerResults>
  <UnitTestResult testId="1" testName="Adds" outcome="Failed">
    <Output><ErrorInfo><Message>no tax</Message><StackTrace>{TRACE}</StackTrace></ErrorInfo></Output>
  </UnitTestResult></InnerResults></UnitTestResult>
<UnitTestResult testId="1" testName="Shop.Cart.Starts" outcome="Passed"/>
<UnitTestResult testId="1" testName="Ships" outcome="NotExecuted"/></Results><TestDefinitions>
<UnitTest id="1"><TestMethod className="Shop.Cart, Shop, Version=1.0"/></UnitTest>
</TestDefinitions></TestRun>"""
NUNIT3 = f"""<test-run><test-suite result="Failed" site="Child"><failure><message>a child</message></failure>
<test-case fullname="Shop.Cart.Adds" result="Failed">{FAILURE}</test-case>
<test-case fullname="Shop.Cart.Starts" result="Passed"/>
<test-case fullname="Shop.Cart.Ships" result="Skipped"/></test-suite></test-run>"""
NUNIT2 = f"""<test-results><test-suite success="False"><results>
<test-case name="Shop.Cart.Adds" executed="True" success="False">{FAILURE}</test-case>
<test-case name="Shop.Cart.Starts" executed="True" result="Success" success="True"/>
<test-case name="Shop.Cart.Ships" executed="False"/></results></test-suite></test-results>"""
XUNIT = f"""<assemblies><assembly><errors/><collection>
<test name="Shop.Cart.Adds" result="Fail">{FAILURE}</test><test name="Shop.Cart.Starts" result="Pass"/>
<test name="Shop.Cart.Ships" result="Skip"/></collection></assembly></assemblies>"""


@pytest.mark.parametrize("text", [TRX, NUNIT3, NUNIT2, XUNIT], ids=["TRX", "NUnit 3", "NUnit 2", "xUnit"])
def test_dotnet_reports_agree(text):
    scan = read_report(text)
    assert outcomes(scan) == (["Shop.Cart.Adds"], ["Shop.Cart.Starts"], ["Shop.Cart.Ships"])
    assert [(d.message, d.path, d.line) for d in scan.diagnostics] == [("no tax", "tests/Cart.cs", 12)]


def test_an_aborted_trx_run_is_not_finished():
    (step,) = read_report('<TestRun><ResultSummary outcome="Aborted"/></TestRun>').steps
    assert (step.stopped, step.finished) == (True, frozenset())


def test_checkstyle_gives_findings_and_the_files_checked():
    scan = read_report(r"""<checkstyle><file name="clean.sh"/><file name="ci\run.sh">
        <error line="4" column="0" severity="warning" message="Quote this" source="ShellCheck.SC2046"/>
        <error line="5" severity="info" message="Consider quoting" source="ShellCheck.SC2086"/>
        </file></checkstyle>""")
    found = [(d.tool, d.severity, d.code, d.path, d.line, d.column) for d in scan.diagnostics]
    assert found == [("shellcheck", Severity.WARNING, "SC2046", "ci/run.sh", 4, None)]
    assert scan.steps[0].built == {"clean.sh", "ci/run.sh"}


@pytest.mark.parametrize(
    ("report", "test", "message"),
    [
        (
            '<testsuite name="AllTests"><testcase classname="Till" name="Opens">'
            '<failure message="till.cc:3&#10;It is shut"/></testcase></testsuite>',
            "Till.Opens",
            "It is shut",
        ),
        (
            suite(
                '<testcase name="till" classname="till"><failure/><system-out>Running main()\n'
                "[ RUN      ] Till.Opens\ntill.cc:3: Failure\nIt is shut\n</system-out></testcase>"
            ),
            "till",
            "It is shut",
        ),
        (
            suite(
                '<testcase name="testOpens" class="Shop\\TillTest" classname="Shop.TillTest" file="T.php">'
                "<failure>Shop\\TillTest::testOpens\nIt is shut\n\nT.php:3</failure></testcase>"
            ),
            "Shop\\TillTest::testOpens",
            "It is shut",
        ),
    ],
)
def test_a_failures_message_is_not_the_heading_above_it(report, test, message):
    [failure] = read_report(report).diagnostics
    assert (failure.test, failure.message) == (test, message)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (
            suite(
                '<testcase name="errcheck" classname="a/a.go:6:1">'
                '<failure message="a/a.go:6:1: Not checked"/></testcase>'
            ),
            ("golangci-lint", "errcheck", "a/a.go"),
        ),
        (
            '<testsuite name="rubocop"><testcase classname="a" name="Lint/Void">'
            '<failure message="Lint/Void: Not checked"> a.rb:6:1 </failure></testcase></testsuite>',
            ("rubocop", "Lint/Void", "a.rb"),
        ),
    ],
)
def test_a_linters_cases_are_findings_and_not_tests(report, expected):
    [found] = read_report(report).diagnostics
    assert (found.tool, found.code, found.path) == expected
    assert (found.test, found.line, found.message) == (None, 6, "Not checked")


@pytest.mark.parametrize(
    ("message", "trace", "expected"),
    [
        (
            "stuck",
            "at org.junit.Assert.fail(Assert.java:88)\n\tat shop.TillTest.opens(TillTest.java:4)",
            ("stuck", "shop/TillTest.java", 4),
        ),
        ("stuck", "at Shop.Till.Open () [0x0009c] in Shop/Till.cs:4", ("stuck", "Shop/Till.cs", 4)),
        (
            "failed",
            'Traceback (most recent call last):\n  File "till.py", line 4, in opens\nOSError: stuck',
            ("OSError: stuck", "till.py", 4),
        ),
        (
            "a.spec.ts:2:1 opens",
            "[chrome] › a.spec.ts:2:1 › opens\n\n  Error: stuck\n  at a.spec.ts:4:1",
            ("Error: stuck", "a.spec.ts", 4),
        ),
    ],
)
def test_a_trace_gives_the_message_and_the_place(message, trace, expected):
    failure = f'<failure message="{message}">{trace}</failure>'
    [found] = read_report(
        suite(f'<testcase classname="shop.TillTest" name="opens">{failure}</testcase>')
    ).diagnostics
    assert (found.message, found.path, found.line) == expected
