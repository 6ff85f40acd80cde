"""SARIF 2.1."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar
from unicodedata import normalize
from urllib.parse import unquote

import msgspec

from bot.encoding import mend_json
from bot.limits import MAX_SARIF_OBJECTS
from bot.model.scan import Replacement, Scan, Severity, UnreadableError
from bot.scan.paths import repo_path
from bot.scan.reports import sarif_schema as schema
from bot.scan.reports.places import Place
from bot.scan.reports.results import ScanCollector
from bot.scan.reports.sarif_fixes import read_fix

T = TypeVar("T")

_QUIET_LEVELS = {"note", "none", "info", "information", "informational", "notice", "hint"}
_NO_FAULT = {"pass", "notapplicable", "informational"}
_ARGUMENT_CHARACTERS = 500
# Drivers whose names differ from those that their logs are known by.
_TOOLS = (
    ("gnu c", "gcc"),
    ("microsoft (r) visual c#", "csc"),
    ("semgrep", "semgrep"),
)
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]")
_REPOSITORY_BASE = re.compile(r"root|repo|project|solution|workspace", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(?P<index>\d{1,4})\}")
# A link to one of the result's related locations, whose number changes from run to run.
_LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\(\d+\)")


def read_sarif(text: Iterable[str]) -> Scan:
    log = _decode(text)
    if log.version and not log.version.strip().startswith("2.1"):
        raise UnreadableError(f"it is SARIF {log.version[:20]}, and only version 2.1 is read")
    if log.runs is None:
        raise UnreadableError("it is SARIF with no runs, which says that the tool failed")
    results = ScanCollector()
    for run in log.runs:
        _RunReader(run, results).read()
    return results.scan()


def _decode(text: Iterable[str]) -> schema.Log:
    data = bytearray()
    for piece in text:
        data += piece.encode()
    if data.count(b"{") > MAX_SARIF_OBJECTS:
        raise UnreadableError(f"it is SARIF with more than {MAX_SARIF_OBJECTS:,} objects")
    # What a wrapper printed after the report is no part of it.
    del data[data.rfind(b"}") + 1 or len(data) :]
    try:
        return msgspec.json.decode(mend_json(data), type=schema.Log, strict=False)
    except msgspec.ValidationError as error:
        raise UnreadableError(f"it is not valid SARIF 2.1: {error}") from None
    except msgspec.DecodeError as error:
        cut = "truncated" in str(error)
        raise UnreadableError("it is truncated: the JSON ends early" if cut else f"its {error}") from None
    except RecursionError:
        raise UnreadableError("its JSON is nested too deeply") from None


def _at(items: Sequence[T] | None, index: int | None) -> T | None:
    return items[index] if items and index is not None and 0 <= index < len(items) else None


def _word(value: str | None) -> str:
    """One of the standard's fixed words, however it was typed."""
    return "".join(filter(str.isalpha, normalize("NFKC", value))).lower() if value else ""


def _tool_name(driver: schema.Component) -> str:
    name = (driver.name or "sarif").strip().lower()
    return next((tool for start, tool in _TOOLS if name.startswith(start)), name)


class _RunReader:
    def __init__(self, run: schema.Run, results: ScanCollector) -> None:
        self._run = run
        self._results = results
        self._tool = _tool_name(run.tool.driver)
        components = (*(run.tool.extensions or ()), run.tool.driver)
        self._rules = {rule.id: rule for component in components for rule in component.rules or ()}
        self._overrides = {
            override.descriptor.id or self._rule(schema.Result(rule=override.descriptor)).id: level
            for invocation in run.invocations or ()
            for override in invocation.rule_configuration_overrides or ()
            if (level := override.configuration.level)
        }
        self._checkouts = {
            p.mapped_to.uri_base_id for p in run.version_control_provenance or () if p.mapped_to
        }

    def read(self) -> None:
        run, results = self._run, self._results
        results.tools.add(self._tool)
        if version := run.tool.driver.semantic_version or run.tool.driver.version:
            results.versions[self._tool] = version
        results.checked.update(filter(None, (self._path(file.location) for file in run.artifacts or ())))
        if run.results is None:
            results.unfinished.add(self._tool)
        for result in run.results or ():
            self._read_result(result)
        for invocation in run.invocations or ():
            if invocation.execution_successful is False:
                results.unfinished.add(self._tool)
            # ESLint reports a file that it cannot parse here.
            for notification in invocation.tool_configuration_notifications or ():
                if _word(notification.level) == "error" and notification.locations:
                    self._read_result(notification)

    def _read_result(self, result: schema.Result) -> None:
        rule = self._rule(result)
        severity = self._severity(result, rule)
        if severity is None or _word(result.baseline_state) == "absent" or _is_suppressed(result):
            return
        location = _at(result.locations, 0) or schema.Location()
        physical = location.physical_location or schema.PhysicalLocation()
        region = physical.region or schema.Region()
        path = self._path(physical.artifact_location or result.analysis_target)
        line, column = (n if n and n > 0 else None for n in (region.start_line, region.start_column))
        logical = _at(location.logical_locations, 0)
        self._results.complaint(
            self._tool,
            severity,
            result.rule_id or (result.rule and result.rule.id) or rule.id,
            self._message(result, rule),
            Place(path, line, column) if path else None,
            source=_source_line(physical),
            context=logical.fully_qualified_name or logical.name if logical and not line else None,
            fix=self._fix(result, path, physical) if result.fixes and path else (),
        )

    def _fix(
        self, result: schema.Result, path: str, place: schema.PhysicalLocation
    ) -> tuple[Replacement, ...]:
        """Several fixes are alternatives. One that changes another file cannot be kept whole."""
        fixes = result.fixes or ()
        changes = (fixes[0].artifact_changes or ()) if len(fixes) == 1 else ()
        if any(self._path(change.artifact_location) != path for change in changes):
            return ()
        edits = [edit for change in changes for edit in change.replacements or ()]
        return read_fix(edits, place.context_region) if edits else ()

    def _rule(self, result: schema.Result) -> schema.Rule:
        reference = result.rule or schema.Reference()
        code = result.rule_id or reference.id
        if code and (named := self._rules.get(code) or self._rules.get(code.rpartition("/")[0])):
            return named
        tool = self._run.tool
        extension = _at(tool.extensions, reference.tool_component.index) if reference.tool_component else None
        index = reference.index if result.rule_index is None else result.rule_index
        return _at((extension or tool.driver).rules, index) or schema.Rule()

    def _severity(self, result: schema.Result, rule: schema.Rule) -> Severity | None:
        kind, level = _word(result.kind), _word(result.level)
        if kind in _NO_FAULT or (kind not in ("", "fail") and not level):
            return None
        default = rule.default_configuration.level if rule.default_configuration else None
        level = level or _word(self._overrides.get(result.rule_id or rule.id)) or _word(default)
        # A level that the standard does not know is still a finding.
        return None if level in _QUIET_LEVELS else Severity.ERROR if level == "error" else Severity.WARNING

    def _message(self, result: schema.Result, rule: schema.Rule) -> str:
        if isinstance(result.message, str):
            return result.message
        message = result.message or schema.Message()
        template = (
            (rule.message_strings or {}).get(message.id or "")
            or (self._run.tool.driver.global_message_strings or {}).get(message.id or "")
            or rule.short_description
            or message
        )
        text = message.text or message.markdown or template.text or ""
        if arguments := message.arguments:
            text = _PLACEHOLDER.sub(lambda match: _filled(match, arguments), text)
        return _LINK.sub(r"\g<text>", text)

    def _path(self, location: schema.ArtifactLocation | None) -> str | None:
        if location and not location.uri:
            artifact = _at(self._run.artifacts, location.index)
            location = artifact.location if artifact else None
        if not location or not location.uri:
            return None
        uri, base_id = location.uri, location.uri_base_id
        bases = self._run.original_uri_base_ids or {}
        for _ in bases:  # A chain of bases that is longer than this is a loop.
            base = bases.get(base_id or "")
            if not base or not base.uri or base_id in self._checkouts or _ABSOLUTE.match(uri):
                break
            joined = f"{base.uri.rstrip('/')}/{uri}"
            # A checkout in a folder that is not known as a workspace is still the repository.
            if _ABSOLUTE.match(_file(joined)) and _REPOSITORY_BASE.search(base_id or ""):
                break
            uri, base_id = joined, base.uri_base_id
        return _file(uri)


def _file(uri: str) -> str:
    return repo_path(uri if uri.startswith("file:") else unquote(uri))


def _is_suppressed(result: schema.Result) -> bool:
    statuses = {_word(suppression.status) for suppression in result.suppressions or ()}
    return bool(statuses) and not statuses & {"underreview", "rejected"}


def _filled(placeholder: re.Match[str], arguments: Sequence[object]) -> str:
    if placeholder["index"] is None:
        return placeholder[0][0]
    argument = _at(arguments, int(placeholder["index"]))
    return placeholder[0] if argument is None else str(argument)[:_ARGUMENT_CHARACTERS]


def _source_line(location: schema.PhysicalLocation) -> str | None:
    """The result's line. The context's snippet has it whole, where the region's may be only a part."""
    start = location.region.start_line if location.region else None
    for region in (location.context_region, location.region):
        if start and region and region.start_line and region.snippet and region.snippet.text:
            return _at(region.snippet.text.splitlines(), start - region.start_line)
    return None
