"""`go test -json`: one event on each line."""

import json
from collections import deque

from bot.encoding import mend_json
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign
from bot.parsers.go.code import COMPLAINT, complaint
from bot.parsers.go.failures import failure_from
from bot.parsers.go.testing import KEPT_LINES, TOOL

_SIGNS = {"pass": Sign.PASSED_TEST, "skip": Sign.SKIPPED_TEST}
_FRAMING = ("=== ", "--- ")


def _event(line: str) -> dict[str, str]:
    if not line.startswith(('{"Time":', '{"Action":', '{"ImportPath":')):
        return {}
    try:
        fields = json.loads(mend_json(line.encode()))
    except (ValueError, RecursionError):
        return {}
    return {key: value for key, value in fields.items() if isinstance(value, str)}


def _read_package_event(event: dict[str, str]) -> Found:
    said = event.get("Output", "").rstrip("\n")
    if event["Action"] == "build-output" and (found := COMPLAINT.fullmatch(said)):
        return [complaint(found, "go")]
    if event["Action"] == "build-fail" or said.endswith(" failed]"):
        return [Fact(Sign.STOPPED)]
    return [Fact(Sign.FINISHED, TOOL)] if event["Action"] in ("pass", "fail") else []


def _read_event(cursor: Cursor) -> Found | None:
    event = _event(cursor.line)
    if "Action" not in event:
        return None
    if "Test" not in event:
        return _read_package_event(event)
    action, test = event["Action"], f"{event.get('Package', '')}.{event['Test']}".lstrip(".")
    outputs: dict[str, deque[str]] = cursor.memory.setdefault("go-test.outputs", {})
    parents: set[str] = cursor.memory.setdefault("go-test.parents", set())
    if action == "output":
        said = event.get("Output", "").rstrip("\n")
        if not said.lstrip().startswith(_FRAMING):
            outputs.setdefault(test, deque(maxlen=KEPT_LINES)).append(said)
        return [Fact(Sign.STOPPED)] if said.startswith("panic: ") else []
    output = outputs.pop(test, ())
    if action in _SIGNS:
        return [Fact(_SIGNS[action], test)]
    if action != "fail":
        return []
    if "/" in event["Test"]:
        parents.add(test.rpartition("/")[0])
    return (
        [] if test in parents else [failure_from(f"--- FAIL: {event['Test']}", list(output)).of(TOOL, test)]
    )


PARSERS = (
    Parser(triggers=('"Action":"(?:output|pass|fail|skip|build-)',), read=_read_event, rank=Rank.NARROW),
)
