"""JUnit XML, which has no standard and many dialects. Totals are often wrong, so only the cases count."""

import re
from collections.abc import Iterable

from bot.model.scan import Scan, Severity
from bot.parsers.python.places import TRACEBACK, last_traceback
from bot.scan.paths import repo_path
from bot.scan.reports.elements import Element, elements
from bot.scan.reports.places import Place, number, place_in_class, place_in_trace
from bot.scan.reports.results import ScanCollector, plain

_ANY_RUNNER = "junit"
_NODE = "node-test"
# The default name that each runner gives its root or its suites.
_RUNNERS = {
    "pytest": "pytest",
    "pytest tests": "pytest",
    "jest tests": "jest",
    "vitest tests": "vitest",
    "Mocha Tests": "mocha",
    "nextest-run": "nextest",
    "AllTests": "googletest",
    "rspec": "rspec",
    "rubocop": "rubocop",
}
# Linters that can dress their findings as failed tests, by their suites' `package`.
_LINTERS = {"org.eslint": "eslint", "org.ruff": "ruff"}
# Their tests may share a title, and their reports list a test once however often it was tried.
_ALLOW_NAMESAKES = {"jest", "vitest", "mocha", "rspec", _NODE}
_FAILED_STATES = {"fail", "failed", "failure", "error", "errored"}
_SKIPPED_STATES = {"skip", "skipped", "disabled", "notrun", "ignored", "pending", "suppressed"}
_GO_PLACE = re.compile(r"(?P<path>.+\.go):(?P<line>\d+):(?P<column>\d+)")
_PLACE = re.compile(r"(?P<path>.+?):(?P<line>\d+)(?::(?P<column>\d+))?")
# GoogleTest heads a message with its place, and CTest quotes a test program's whole output.
_BEFORE_A_MESSAGE = re.compile(r"^(?:.{1,500}:\d+|unknown file)(?:: Failure)?\n", re.MULTILINE)
# Messages that say nothing, where the body or the output does.
_BLAND = {"", "failed", "failure", "error", "test failure", "test failed"}
_PLAYWRIGHT_HEADING = re.compile(r"\S+\.[cm]?[jt]sx?:\d+:\d+ ")
_FINE_TIME = re.compile(r"\.\d{6}")
_LINT_PLACE = re.compile(r"line (?P<line>\d+), col (?P<column>\d+), (?P<warning>Warning - )?")


def read_junit(text: Iterable[str]) -> Scan:
    results = ScanCollector()
    details = {"failure", "error", "skipped", "system-out", "system-err"}
    for element in elements(text, {"testsuites", "testsuite", "testcase"}, details):
        tool = _tool(element)
        if element.tag == "testcase" or not results.tools:
            results.tools.add(tool)
        if element.tag != "testcase":
            results.end_suite(element)
            _read_suite(element, tool, results)
        elif tool in _LINTERS.values():
            _read_lint(element, tool, results)
        elif tool in ("rubocop", "golangci-lint"):
            _read_offences(element, tool, results)
        else:
            _read_case(element, tool, results)
    return results.scan()


def _tool(element: Element) -> str:
    for holder in (element, *element.ancestors()):
        tool = _LINTERS.get(holder.get("package")) or _RUNNERS.get(holder.get("name"))
        if tool and holder.tag != "testcase":
            return tool
    if _GO_PLACE.fullmatch(element.get("classname")):
        return "golangci-lint"
    if element.get("file").endswith(".php"):
        return "phpunit"
    # Node's runner names no root, and gives every case this class.
    return _NODE if element.get("classname") == "test" else _ANY_RUNNER


def _read_suite(suite: Element, tool: str, results: ScanCollector) -> None:
    """A suite that could not be set up has an error of its own, in place of cases."""
    for fault in suite.all("failure", "error"):
        if fault.get("message") or fault.text.strip():
            results.failed(tool, suite.get("name") or suite.tag, fault.get("message"), fault.text, None)


def _read_case(case: Element, tool: str, results: ScanCollector) -> None:
    test = _test_id(case, tool)
    states = {case.get("status").lower(), case.get("result").lower()}
    # Surefire's and nextest's flakyFailure and rerunFailure only record further attempts.
    faults = case.all("failure", "error")
    skips = case.all("skipped")
    # Node's runner records both for a test that is marked as still to do.
    if any(skip.get("type") == "todo" for skip in skips):
        results.skipped(test)
    elif faults or states & _FAILED_STATES:
        _read_failure(case, faults, test, tool, results)
        results.tried(case.parent, test, passed=False)
    elif skips or states & _SKIPPED_STATES or (tool == "vitest" and _never_started(case)):
        results.skipped(test)
    else:
        results.passed(test)
        # JUnit 5 names the cases of each method `[1] …`, so two methods can share a name.
        if tool not in _ALLOW_NAMESAKES and not case.get("name").startswith("["):
            results.tried(case.parent, test, passed=True)


def _never_started(case: Element) -> bool:
    """After `--bail`, Vitest lists the rest as passed. They took no time, by a clock too fine for that."""
    return case.get("time") == "0" and any(_FINE_TIME.search(each.get("time")) for each in case.ancestors())


def _read_failure(case: Element, faults: list[Element], test: str, tool: str, results: ScanCollector) -> None:
    message = faults[0].get("message") if faults else ""
    if message == "collection failure":
        results.unfinished.add(tool)
    detail = "\n".join(plain(fault.text) for fault in faults).strip()
    # Playwright's message is the test's place and title, and so is the first line of its text.
    if _PLAYWRIGHT_HEADING.match(message) and " › " in detail.partition("\n")[0]:
        message = detail.partition("\n")[2].strip().partition("\n")[0]
    if message.strip().lower() in _BLAND:
        detail = detail or plain(case.text_at("system-err")) or plain(case.text_at("system-out"))
        message = "" if detail else message
    place = _place(case, faults, test, detail or message)
    results.failed(tool, test, _without_heading(message or detail, test, tool) or message, detail, place)


def _without_heading(text: str, test: str, tool: str) -> str:
    """What the failure says, if the runner put the test's name or place before that. Otherwise ""."""
    if text.startswith(TRACEBACK) and (traceback := last_traceback(text.split("\n"))):
        return traceback.exception
    if tool == "phpunit" and text.startswith(test):
        return text.partition("\n")[2].partition("\n\n")[0]
    if (tool == "googletest" or "[ RUN      ]" in text) and (heading := _BEFORE_A_MESSAGE.search(text)):
        return text[heading.end() :].partition("\n[  FAILED  ]")[0]
    return ""


def _place(case: Element, faults: list[Element], test: str, trace: str) -> Place | None:
    if faults and faults[0].get("file"):
        return Place(faults[0].get("file"), number(faults[0].get("line")))
    module = test.partition("::")[0]
    file = case.get("file") or (module if module.endswith(".py") else "")
    declared = Place(file, number(case.get("line"))) if case.get("file") else None
    return place_in_trace(trace, file) or declared or place_in_class(trace, test)


def _test_id(case: Element, tool: str) -> str:
    """The id that the runner's own output gives the test, as far as the report allows."""
    name = case.get("name").strip()
    group = case.get("classname").strip()
    if tool == "pytest":
        return _pytest_id(group, name, case.get("file"))
    if tool == "phpunit" and case.get("class"):
        return f"{case.get('class')}::{name}"
    if tool == _NODE:
        suites = [suite.get("name") for suite in case.ancestors() if suite.tag == "testsuite"]
        return " > ".join([*reversed(suites), name])
    if not group:
        suite = case.parent.get("name").strip() if case.parent else ""
        group = "" if suite in _RUNNERS else suite
    # jest-junit and CTest repeat the name as the class, and Mocha's name holds its class.
    if not name or not group or name == group or (tool == "mocha" and name.endswith(group)):
        return name or group or "unnamed test"
    if name.startswith((f"{group}.", f"{group}::")):
        return name
    separator = {"vitest": " > ", "nextest": " ", "mocha": " "}.get(tool, " " if " " in group else ".")
    return f"{group}{separator}{name}"


def _pytest_id(group: str, name: str, file: str) -> str:
    """Undo pytest's turning of "tests/a.py::TestB::test_c" into the class "tests.a.TestB"."""
    if not group:  # A module that could not be collected.
        return name.replace(".", "/") + ".py" if "." in name or name.startswith("test") else name
    parts = group.split(".")
    depth = len(parts)
    stem = file.replace("\\", "/").removesuffix(".py").split("/")
    if parts[: len(stem)] == stem:
        depth = len(stem)
    else:
        while depth > 1 and parts[depth - 1][:1].isupper():
            depth -= 1
    return "::".join(["/".join(parts[:depth]) + ".py", *parts[depth:], name])


def _read_offences(case: Element, tool: str, results: ScanCollector) -> None:
    """A case is named for a rule. golangci-lint gives the place as its class, and RuboCop as its text."""
    code = case.get("name")
    for fault in case.all("failure"):
        found = _GO_PLACE.fullmatch(case.get("classname")) or _PLACE.fullmatch(fault.text.strip())
        if found:
            place = Place(repo_path(found["path"]), number(found["line"]), number(found["column"] or ""))
            message = fault.get("message").removeprefix(f"{found[0]}: ").removeprefix(f"{code}: ")
            results.complaint(tool, Severity.WARNING, code, message, place)


def _read_lint(case: Element, tool: str, results: ScanCollector) -> None:
    path = repo_path(case.parent.get("name") if case.parent else "")
    results.checked.add(path)
    code = case.get("name").removeprefix(f"org.{tool}.")
    for fault in case.all("failure", "error"):
        match = _LINT_PLACE.match(fault.text.strip())
        place = Place(path, number(match["line"]), number(match["column"])) if match else Place(path)
        severity = Severity.WARNING if match and match["warning"] else Severity.ERROR
        results.complaint(tool, severity, code, fault.get("message"), place)
