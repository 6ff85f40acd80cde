"""The reports of .NET's test runners: TRX, NUnit 2 and 3, and xUnit."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.limits import MAX_DIAGNOSTIC_TEXT_CHARS, MAX_REPORT_TESTS
from bot.model.scan import Scan
from bot.scan.reports.elements import Element, elements
from bot.scan.reports.places import place_in_trace
from bot.scan.reports.results import ScanCollector

# All three are run by `dotnet test`, and a failure in its log is the same failure.
_TOOL = "dotnet-test"
_FAILURE = {"failure", "message", "stack-trace"}
_TRX_FAILED = {"Failed", "Error", "Timeout", "Aborted"}
_TRX_PASSED = {"Passed", "PassedButRunAborted", "Completed", "Warning"}
_NUNIT_FAILED = {"Failed", "Failure", "Error", "NotRunnable"}
_NUNIT_PASSED = {"Passed", "Success", "Warning"}


class _TrxResult(NamedTuple):
    definition: str
    name: str
    outcome: str
    message: str
    trace: str


def read_trx(text: Iterable[str]) -> Scan:
    results = _new_results()
    # A result names its class only through a definition, which may come later.
    classes: dict[str, str] = {}
    found: list[_TrxResult] = []
    parents: set[Element] = set()
    records = {"UnitTestResult", "TestMethod", "ResultSummary"}
    for element in elements(text, records, {"Output", "ErrorInfo", "Message", "StackTrace"}):
        if element.tag == "ResultSummary":
            if element.get("outcome") in ("Aborted", "Timeout", "Error"):
                results.unfinished.add(_TOOL)
        elif element.tag == "TestMethod":
            if element.parent and len(classes) < MAX_REPORT_TESTS:
                classes[element.parent.get("id")] = element.get("className").partition(",")[0]
        elif element in parents:  # It only sums up the rows of a data-driven test.
            parents.remove(element)
        else:
            parents.update(outer for outer in element.ancestors() if outer.tag == element.tag)
            if len(found) < MAX_REPORT_TESTS or element.get("outcome") in _TRX_FAILED:
                found.append(_trx_result(element))
    for result in found:
        group = classes.get(result.definition, "")
        test = result.name if result.name.startswith(group) else f"{group}.{result.name}"
        if result.outcome in _TRX_FAILED:
            results.failed(_TOOL, test, result.message, result.trace, place_in_trace(result.trace))
        elif result.outcome in _TRX_PASSED:
            results.passed(test)
        else:
            results.skipped(test)
    return results.scan()


def _trx_result(element: Element) -> _TrxResult:
    texts = (element.text_at("Output", "ErrorInfo", tag) for tag in ("Message", "StackTrace"))
    message, trace = (text[:MAX_DIAGNOSTIC_TEXT_CHARS] for text in texts)
    return _TrxResult(element.get("testId"), element.get("testName"), element.get("outcome"), message, trace)


def read_nunit(text: Iterable[str]) -> Scan:
    results = _new_results()
    for element in elements(text, {"test-case", "test-suite"}, _FAILURE):
        test = element.get("fullname") or element.get("name")
        result = element.get("result") or _early_nunit_result(element)
        if element.get("label") == "Cancelled" or result == "Cancelled":
            results.unfinished.add(_TOOL)
        elif element.tag == "test-suite":
            # A failed set-up also fails each case. These two faults show in no case.
            if result == "Failed" and (
                element.get("site") == "TearDown" or element.get("label") == "Invalid"
            ):
                _add_failure(results, test, element)
        elif result in _NUNIT_FAILED:
            _add_failure(results, test, element)
        elif result in _NUNIT_PASSED:
            results.passed(test)
        else:
            results.skipped(test)
    return results.scan()


def _early_nunit_result(element: Element) -> str:
    """Before 2.5, NUnit wrote `executed` and `success` and no `result`."""
    if element.get("executed").lower() == "false":
        return "Ignored"
    return {"true": "Success", "false": "Failure"}.get(element.get("success").lower(), "Ignored")


def read_xunit(text: Iterable[str]) -> Scan:
    results = _new_results()
    # An <error> is a fault outside any test, such as in a fixture's clean-up.
    for element in elements(text, {"test", "error"}, _FAILURE):
        test = element.get("name") or element.get("type")
        if element.tag == "error" or element.get("result") == "Fail":
            _add_failure(results, test, element)
        elif element.get("result") == "Pass":
            results.passed(test)
        else:
            results.skipped(test)
    return results.scan()


def _new_results() -> ScanCollector:
    results = ScanCollector()
    results.tools.add(_TOOL)
    return results


def _add_failure(results: ScanCollector, test: str, element: Element) -> None:
    trace = element.text_at("failure", "stack-trace")
    results.failed(_TOOL, test, element.text_at("failure", "message"), trace, place_in_trace(trace))
