"""Records as releases have stored them. Add to these; never change one, since databases still hold it."""

import msgspec

from bot.model.github import CheckRun, Run, RunListing
from bot.model.history import CommitRecord, FlakeRecord, Marks, RunRecord, Trail
from bot.model.jobs import Annotation, Artifact, ScannedFile
from bot.model.tasks import QueuedCommand, Ticket
from bot.model.verdict import Acceptance
from bot.publish.check_waits import Standing
from bot.publish.merge_queue import QueueResult
from bot.publish.rerun_jobs import Retried

_REPO = '{"installation": 11, "id": 22, "name": "demo/demo"}'
_RUN = """{"id": 5000000033, "attempt": 1, "workflow_id": 44, "workflow": "CI",
  "path": ".github/workflows/ci.yml", "event": "pull_request", "commit": "c0ffee", "branch": "topic",
  "head_repo_id": 22, "head_owner": "demo", "finished": true, "conclusion": "failure",
  "created_at": 1767607200.0, "pulls": [7], "rerunning": false}"""
_TICKET = '{"task": %s, "delivery": "guid", "received_at": 1767607260.5, "failures": 1, "looks": 2}'
_NOTE = '{"text": "{} is unknown.", "quoted": ["E9"]}'
_ORDER = f"""{{"key": "comment/55/0", "comment_id": 55, "user": "maintainer", "verb": "ignore",
  "target": "E9", "reason": "generated", "problem": {_NOTE}, "received_at": 1767607260.5, "flood": false,
  "reacted": true, "answered_on": "c0ffee",
  "answer": {{"user": "maintainer", "verb": "ignore", "target": "E9", "refused": true, "note": {_NOTE}}}}}"""
_LISTING = """{"jobs": [{"id": 66, "attempt": 1, "name": "build", "url": "https://github.com/demo/demo/runs/66",
    "conclusion": "failure", "started_at": 1767607201.0, "completed_at": 1767607250.0, "had_runner": true,
    "asked_for_runner": true}],
  "artifacts": [{"id": 77, "name": "reports", "size": 812, "expired": false, "created_at": 1767607249.0}]}"""
_CHECK = """{"id": 88, "external_id": "7", "conclusion": "success", "title": "1 fixed", "summary": "s",
  "has_annotations": false}"""
_FILE = """{"name": "job.log", "problem": null, "scan": {
  "diagnostics": [{"tool": "gcc", "kind": "code", "severity": "error", "code": "-Wunused-variable",
    "message": "unused variable 'n'", "path": "src/io.c", "line": 12, "column": 7, "test": null,
    "context": "main", "source": "int n;", "unit": "io.o", "text": "src/io.c:12:7: error", "step": 0}],
  "steps": [{"command": "make", "script": "make", "outcome": "failed", "tools": ["gcc"], "finished": ["gcc"],
    "stopped": true, "built": ["io.o"], "reused": ["main.o"], "passed_tests": ["a"], "skipped_tests": ["b"],
    "tail": ["make: *** Error 1"], "closing": ["1 passed, 1 skipped"]}],
  "outcome": "failed", "breakdown": {"cause": "build", "excerpt": "error", "step": 0, "recognised": true},
  "job_name": "build",
  "checkout": {"commit": "feed", "merged_head": "c0ffee", "merged_into": "ba5e", "pull": 7},
  "versions": {"gcc": "13.2.0"}, "artifact_ids": [77], "is_report": false, "incomplete": "it is cut"}}"""

_GROUP = '{"pull": 7, "commit": "feed", "branch": "gh-readonly-queue/main/pr-7-ba5e", "parent": "ba5e"}'
_JOB = '{"name": "build", "workflow": "CI", "url": null}'
_FAILURE = f'{{"job": {_JOB}, "cause": "build", "excerpt": "error", "origin": "new", "evidence_url": null}}'
_QUEUE_RESULT = f"""{{"group": {_GROUP}, "head": "c0ffee", "started_at": 1767607200.0, "notes": [{_NOTE}],
  "baseline": {{"commit": "ba5e", "branch": "main", "distance": 0}},
  "wrong": {{"failures": [{_FAILURE}], "root_causes": [{{"failures": [{_FAILURE}], "shared": null}}],
    "new": [{{"id": "3fa9c1", "jobs": [{_JOB}], "why": "w", "on_changed_line": true, "long_ids": ["3fa9c1d"],
      "diagnostic": {{"tool": "gcc", "severity": "error", "message": "m"}}}}]}}}}"""

_EXECUTION = """{"outcome": "failed", "url": "u", "cause": "test", "complete": true, "steps": ["a1b2"],
  "errors": [{"key": "k", "test": "t", "can_flake": true}], "failed_step": "a1b2", "tests": 9,
  "selective": true, "sharded": true}"""
_RUN_RECORD = f"""{{"run": {_RUN}, "scanner": "s", "marks": "history/marks/m", "unchecked": ["gcc"],
  "jobs": [{{"name": "test", "executions": [{_EXECUTION}], "seconds": 9.0, "tools": ["gcc"], "whole": true}}],
  "changes": [{{"against": "ba5e", "attempt": [33, 1], "added": ["m1"], "moved": {{"m2": "m3"}}, "fixed": 1,
    "added_examples": [{{"tool": "gcc", "severity": "error", "message": "m"}}],
    "fixed_examples": [{{"tool": "gcc", "severity": "error", "message": "n"}}]}}]}}"""
_TRAIL = f"""{{"pushes": [{{"head": "c0ffee", "built_on": "ba5e", "started_at": 1.0,
    "jobs": {{"test": {_EXECUTION}}}}}],
  "waits": [{{"since": ["ba5e", null], "breakage": {{"workflow_id": 44, "commit": "ba5e", "job": "test",
    "failure": {_EXECUTION}, "scanner": "s"}}}}]}}"""
_FLAKE = '{"test": "t", "sightings": [{"url": "u", "job": "test", "suspect": "#7"}]}'

TICKETS = [
    _TICKET % f'{{"type": "resolve", "repo": {_REPO}, "run": {_RUN}}}',
    _TICKET % f'{{"type": "refresh", "repo": {_REPO}, "pull": 7}}',
    _TICKET % '{"type": "forget", "installation": 11, "repo_id": 22}',
    _TICKET % '{"type": "upkeep"}',
]
RECORDS = [
    *((Ticket, text) for text in TICKETS),
    (Ticket, _TICKET % f'{{"type": "refresh-group", "repo": {_REPO}, "group": {_GROUP}}}'),
    (Ticket, _TICKET % f'{{"type": "resolve-early", "repo": {_REPO}, "run_id": 33, "turn": 1}}'),
    (Ticket, _TICKET % f'{{"type": "read-back", "repo": {_REPO}}}'),
    (CommitRecord, '{"sha": "c0ffee", "parent": "ba5e", "title": "t", "pull": 7, "pull_is_known": true}'),
    (RunRecord, _RUN_RECORD),
    (Marks, '{"warnings": {"gcc": ["m1"]}, "errors": {"gcc": ["m2"]}, "tests": ["m3"]}'),
    (Trail, _TRAIL),
    (FlakeRecord, _FLAKE),
    (Retried, f'{{"at": 1.0, "runs": [33], "notes": [{_NOTE}]}}'),
    (QueueResult, _QUEUE_RESULT),
    (Standing, '{"since": 1767607200.0, "decision": "success"}'),
    (Run, _RUN),
    (QueuedCommand, _ORDER),
    (Acceptance, '{"target": "E501", "user": "maintainer", "reason": "generated"}'),
    (RunListing, _LISTING),
    (CheckRun, _CHECK),
    (ScannedFile, _FILE),
    (Artifact, f'{{"name": "reports", "files": [{_FILE}], "problem": null}}'),
    (
        Annotation,
        '{"level": "warning", "message": "m", "title": "t", "path": "a.py", "line": 1, "column": 2}',
    ),
]
RUN = msgspec.json.decode(_RUN, type=Run)
RUN_RECORD = msgspec.json.decode(_RUN_RECORD, type=RunRecord)
TRAIL = msgspec.json.decode(_TRAIL, type=Trail)
FLAKE = msgspec.json.decode(_FLAKE, type=FlakeRecord)
