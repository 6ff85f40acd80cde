"""What overrules every proof that a tool looked at some code: a fatal error, a limit, a cache, an early stop.

Each reason is a clause whose subject belongs to the silent side, such as "build stopped before that file".
"""

import re
from itertools import islice

from bot.compare import tools
from bot.compare.evidence.command_scope import compiled_together, covers
from bot.compare.evidence.question import Edit, Question
from bot.diff.path_resolution import is_foreign, is_installed
from bot.model.scan import EVERYTHING, Cause, Outcome, Severity
from bot.parsers.general import GENERAL
from bot.parsers.launchers import INCREMENTAL_BUILD
from bot.parsers.tool_traits import BUILT_LAST


def veto(question: Question) -> str | None:
    """Why a step that ran to its end may not have looked."""
    if question.edit is Edit.ABSENT and tools.breaks_build(question.diagnostic) and question.silent.broken:
        return None
    if hidden := _not_judged(question) or _hidden_by_errors(question) or _not_printed(question):
        return hidden
    return None if visited(question) else _cached(question) or _stopped_early(question)


def visited(question: Question) -> bool:
    """Whether the step names the file or its unit as one that this tool worked on."""
    silent, tool, path, unit = question.silent, question.tool, question.path or "", question.unit
    # Compiled is not linted.
    if silent.reports_on(tool, path) or (
        path in silent.built and tools.declared(tool).cause is not Cause.LINT
    ):
        return True
    if any(compiled_together(silent.script, tool, broken, path) for broken in islice(silent.broken, 1)):
        return True
    if silent.outcome is Outcome.FAILED and BUILT_LAST.search(path) and not silent.failed_files:
        return False
    return unit is not None and (silent.reports_on(tool, unit) or unit in silent.built)


def _not_judged(question: Question) -> str | None:
    """Why a tool that judges files as a whole may have passed over this one."""
    silent = question.silent
    if not tools.declared(question.tool).judges_files or tools.is_fatal(question.diagnostic):
        return None
    if not question.diagnostic.path:
        return "check fails too, in another way" if silent.outcome is Outcome.FAILED else None
    if None in silent.files_with_errors and question.tool in silent.failing:
        return "check fails without naming its files"
    is_broken = question.path in silent.broken or question.path in silent.unparsed
    return "copy of that file does not parse" if is_broken else None


def _hidden_by_errors(question: Question) -> str | None:
    silent, diagnostic, tool = question.silent, question.diagnostic, question.tool
    if not silent.abandoned and not silent.broken:
        return None
    is_fatal, breaks_build = tools.is_fatal(diagnostic), tools.breaks_build(diagnostic)
    if question.edit >= Edit.NEARBY and (is_fatal or breaks_build):
        return None
    scopes = tools.fatal_scope(tool, question.path), tools.fatal_scope(tool, None)
    if not is_fatal and not silent.abandoned.isdisjoint(scopes):
        return "tool gave up at an error before it got this far"
    if question.edit is Edit.ABSENT or not tools.compiles(tool) or silent.broken.isdisjoint(question.names):
        return None
    # A compiler works in phases. One that applied the same rule got as far, but not in a broken function.
    applied = any(silent.applies_rule(diagnostic, name) for name in question.names)
    if applied and (breaks_build or question.path not in silent.broken):
        return None
    return "compiler stopped at errors that may hide it"


def _not_printed(question: Question) -> str | None:
    """Why a tool that read the file may not have printed what it holds."""
    silent, diagnostic = question.silent, question.diagnostic
    if question.edit >= Edit.NEARBY:
        return None
    if any(silent.printed[group] == most for group, most in tools.quotas(diagnostic)):
        return "tool reached its limit on how many it prints"
    if tools.needs_a_clean_file(diagnostic) and question.path in silent.files_with_errors:
        return "compiler stopped at errors that may hide it"
    if tools.declared(question.tool).runs_the_code and silent.fails_more_than(question.asker):
        return "tests failed, perhaps before they got this far"
    return None


def lenient_call_held_back(question: Question) -> str | None:
    """Why a second call may not have run: one for the rules that only warn, after a strict one failed."""
    asker, silent, path = question.asker, question.silent, question.path or ""
    if silent.outcome is not Outcome.FAILED or asker.outcome is not Outcome.PASSED:
        return None
    if silent.applies_rule(question.diagnostic, path):
        return None
    calls = sum(covers(paths, path) for paths in asker.command(question.tool).paths)
    return "step failed, perhaps before it got this far" if calls > 1 else None


def _cached(question: Question) -> str | None:
    diagnostic, asker, silent, tool = question.diagnostic, question.asker, question.silent, question.tool
    step = silent.step
    # Wherever the base's objects came from, that line compiled.
    is_broken_by_edit = (
        question.edit >= Edit.NEARBY and not question.of_head and tools.breaks_build(diagnostic)
    )
    if question.path in silent.built or (is_broken_by_edit and silent.outcome is Outcome.PASSED):
        return None
    if any(name in silent.reused for name in question.names):
        return "build took that file from a cache"
    path = question.path or ""
    if (
        tools.compiles(tool)
        and not is_foreign(path)
        and is_installed(f"/{path}")
        and diagnostic.severity is Severity.WARNING
    ):
        return "run may have installed that dependency without building it"
    was_seen_at_work = tool in step.finished or tool in silent.heard
    if was_seen_at_work and not tools.compiles(tool):
        return None
    if (
        EVERYTHING in step.reused
        and not step.built
        and (asker.step.built or EVERYTHING not in asker.step.reused)
    ):
        return "build had nothing to recompile"
    if silent.outcome is Outcome.FAILED:
        return None
    is_listed = diagnostic.path in asker.built or diagnostic.unit in asker.built
    if step.built and is_listed:
        return "build did not compile that file"
    # A cache cannot hold what the patch changed.
    is_fresh = question.edit is Edit.ABSENT or (question.of_head and question.edit is not Edit.NONE)
    if is_fresh or not tools.compiles(tool):
        return None
    if step.built:
        # A header is never listed, but is compiled as part of the files that are.
        return "build compiled only some files" if silent.built_less_than(asker) else None
    may_be_cached = is_listed or (silent.follows_a_cache and re.search(INCREMENTAL_BUILD, silent.script))
    return "build shows no sign of compiling" if may_be_cached and not was_seen_at_work else None


def _stopped_early(question: Question) -> str | None:
    silent, tool = question.silent, question.tool
    if silent.outcome is not Outcome.FAILED:
        return "output may have ended at another tool's errors" if _was_forestalled(question) else None
    if tools.compiles(tool):
        is_linter = tools.declared(tool).cause is Cause.LINT
        only_linted = is_linter and tool in silent.heard and not silent.step.stopped
        # Tests run once the build is done.
        done = not silent.broken and (only_linted or silent.failed_files or silent.completed(tool))
        return None if done else "build stopped before that file"
    # A linter fails when it has findings, and so does the `make` that ran it.
    # But so does a compiler, and a format that many tools share does not say which this is.
    may_have_stopped = silent.step.stopped or tool == GENERAL
    reported = tool in silent.heard and (not may_have_stopped or question.asker.outcome is Outcome.FAILED)
    return None if reported or silent.completed(tool) else "step failed before the tool had finished"


def _was_forestalled(question: Question) -> bool:
    """Whether, in bare output, another linter's errors may have kept this tool from starting."""
    silent, asker, tool = question.silent, question.asker, question.tool
    if not silent.is_bare or tool in silent.heard or tools.compiles(tool) or silent.completed(tool):
        return False
    unseen = silent.failing - asker.heard - asker.step.tools - {GENERAL}
    return not all(map(tools.always_speaks, unseen))
