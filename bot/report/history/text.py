"""A branch's history for a terminal. The verdict comes last, where a long list cannot scroll it away."""

from collections.abc import Iterator

from bot.model.history import Overview
from bot.report.control_characters import harmless_line
from bot.report.history import wording
from bot.report.quoting import plain
from bot.report.sentences import flake_phrase, landing_in


def render_text(overview: Overview) -> str:
    url = overview.repo_url
    series = [*wording.tool_series(overview), *wording.failure_series(overview)]
    names = [harmless_line(each.name) for each in series]
    width = max(map(len, names), default=0)
    sections = {
        "Changes": list(_changes(overview)),
        f"Trends, oldest to newest ({wording.GAP} was not checked)": [
            f"{name:<{width}}  {each.bars}  {each.trend}" for name, each in zip(names, series, strict=True)
        ],
        "Flaky": [
            f"{harmless_line(each.test)}: failed in {plain(flake_phrase(each.flake))}"
            for each in overview.flaky
        ],
        "Broken": [
            harmless_line(f"{each.job.name}: since {plain(landing_in(each.since, url))}")
            + (f": {harmless_line(plain(wording.tests_phrase(each)))}" if each.tests else "")
            for each in overview.broken
        ],
    }
    paragraphs = ["\n  ".join((title, *lines)) for title, lines in sections.items() if lines]
    verdict = f"{harmless_line(overview.branch)}: {wording.headline(overview)}"
    return "\n\n".join((*paragraphs, f"{wording.coverage(overview)}\n{verdict}")) + "\n"


def _changes(overview: Overview) -> Iterator[str]:
    for commit in overview.commits:
        if summary := wording.change_summary(commit):
            yield f"{plain(landing_in(wording.landing_of(commit), overview.repo_url))}: {summary}"
            for is_added, each, place in wording.examples(commit, overview.repo_url):
                parts = (
                    "+" if is_added else "-",
                    place.text,
                    each.test,
                    each.message,
                    each.code and f"[{each.code}]",
                )
                yield "  " + harmless_line(" ".join(filter(None, parts)))
