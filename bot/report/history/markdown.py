"""A branch's history as Markdown, and as the check run of its latest commit."""

from collections.abc import Iterable, Sequence

from bot.model.check import CheckOutput
from bot.model.history import Overview
from bot.report.escape import inline, row, span, words
from bot.report.history import wording
from bot.report.quoting import count, job_quote
from bot.report.sentences import flake_phrase, landing_in
from bot.report.size_budget import EntryList, Part, lay_out
from bot.report.tables import description

_ANY_SIZE = 1 << 30


def render_markdown(overview: Overview) -> str:
    title = f"**History of {span(overview.branch)}: {wording.headline(overview)}**"
    changed = [each for each in reversed(overview.commits) if wording.change_summary(each)]
    rows = (
        row(inline(landing_in(wording.landing_of(each), overview.repo_url)), span(each.commit.title), summary)
        for each in changed
        if (summary := wording.change_summary(each))
    )
    changes = _table(("Commit", "Title", "Change"), rows, len(changed), len(changed))
    return lay_out([title, *_standing(overview), *(("### Changes", changes) if changed else ())], _ANY_SIZE)


def render_history_check(overview: Overview) -> CheckOutput:
    """It only informs, so it always passes: a `neutral` would fail actions that wait for all checks."""
    commit = overview.commits[-1]
    own = wording.change_summary(commit) or ("nothing added" if commit.changes else "")
    own = own or ("not checked" if commit.failed_jobs is None else "")
    title = "; ".join(filter(None, (own, wording.headline(overview))))
    summary = lay_out([*_own_changes(overview), *_standing(overview)])
    return CheckOutput(conclusion="success", title=title[0].upper() + title[1:], summary=summary)


def _own_changes(overview: Overview) -> list[Part]:
    commit, repo_url = overview.commits[-1], overview.repo_url
    if not commit.changes and commit.failed_jobs is None:
        return ["This commit was not checked: its jobs were cancelled or skipped."]
    if not commit.changes:
        return ["This commit was not compared: that takes its own logs, and an earlier commit's."]
    landing, summary = wording.landing_of(commit), wording.change_summary(commit) or "nothing added or fixed"
    said = f"### This commit: {summary}"
    if landing.after:
        doubt = (
            "Those in between were not checked, so each change is from ",
            *landing_in(landing, repo_url),
            ".",
        )
        said = f"### Since the last checked commit: {summary}\n\n{inline(doubt)}"
    found = wording.examples(commit, repo_url)
    rows = (
        row("Added" if is_added else "Fixed", description(each), inline((place,)) if place.text else "")
        for is_added, each, place in found
    )
    rest = wording.added(commit) + wording.fixed(commit) - len(found)
    table = _table(("", "Diagnostic", "Where"), rows, len(found), 10)
    return [said, table, f"And {rest:,} more." if rest > 0 else ""]


def _standing(overview: Overview) -> list[Part]:
    url, parts = overview.repo_url, list[Part]()
    if broken := overview.broken:
        rows = (
            row(
                *map(
                    inline,
                    ((job_quote(each.job),), landing_in(each.since, url), wording.tests_phrase(each)),
                )
            )
            for each in broken
        )
        parts += ["### Broken", _table(("Job", "Since", "Tests"), rows, len(broken), wording.MOST_BROKEN)]
    if flaky := overview.flaky:
        rows = (row(span(each.test), inline(flake_phrase(each.flake))) for each in flaky)
        parts += ["### Flakiest tests", _table(("Test", "Failed in"), rows, len(flaky), wording.MOST_FLAKY)]
    tools, failures = wording.tool_series(overview), wording.failure_series(overview)
    named = [*((span(each.name), each) for each in tools), *((words(each.name), each) for each in failures)]
    if named:
        rows = (row(name, f"`{each.bars}`", each.trend) for name, each in named)
        parts += ["### Trends", _table(("", "Oldest to newest", "Count"), rows, len(named), len(named))]
    has_gap = any(wording.GAP in each.bars for _, each in named)
    key = f" A `{wording.GAP}` is a commit that was not checked for it." if has_gap else ""
    return [*parts, f"<sub>{words(wording.coverage(overview))}{key}</sub>"]


def _table(titles: Sequence[str], rows: Iterable[str], total: int, in_open: int) -> EntryList:
    return EntryList(
        entries=iter(rows),
        total=total,
        table_head=f"{row(*titles)}\n{row(*['---'] * len(titles))}",
        in_open=in_open,
        summary=lambda rest: count(rest, "more row"),
    )
