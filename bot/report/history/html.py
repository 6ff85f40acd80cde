"""A branch's history as one page, which runs no script and asks for nothing else."""

import html
from collections.abc import Iterable, Iterator, Sequence

from bot.model.history import CommitCounts, Overview
from bot.report.escape import publishable_line
from bot.report.history import wording
from bot.report.history.style import STYLE
from bot.report.history.wording import Series
from bot.report.quoting import Link, Phrase, Quote, job_quote
from bot.report.sentences import flake_phrase, landing_in, short

_CHARACTERS = 300
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
# In a chart's own units. It is stretched to the width of its card.
_SLOT = 10
_HEIGHT = 100


def render_html(overview: Overview) -> str:
    name = _text("/".join(overview.repo_url.split("/")[-2:]))
    summary = wording.headline(overview)
    was_read = any(each.failed_jobs is not None for each in overview.commits)
    mood = "bad" if overview.broken else "good" if was_read else "quiet"
    body = "\n".join(_sections(overview))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>History of {name}</title>
<style>{STYLE}</style>
<header>
<h1>{name} <code>{_text(overview.branch)}</code></h1>
<p class="verdict {mood}">{_text(summary[0].upper() + summary[1:])}</p>
<p class="quiet">{_text(wording.coverage(overview))}</p>
</header>
<main>
{body}
</main>
<footer class="quiet">Read from the Actions logs by logscan.</footer>
</html>
"""


def _sections(overview: Overview) -> Iterator[str]:
    url = overview.repo_url
    if overview.broken:
        cells = (
            map(_phrase, ((job_quote(each.job),), landing_in(each.since, url), wording.tests_phrase(each)))
            for each in overview.broken
        )
        yield _section("Broken", _table(("Job", "Since", "Tests"), cells))
    if overview.flaky:
        cells = (map(_phrase, ((Quote(each.test),), flake_phrase(each.flake))) for each in overview.flaky)
        yield _section("Flakiest tests", _table(("Test", "Failed in"), cells))
    charts = [
        *(_chart(each, overview.commits, "tool") for each in wording.tool_series(overview)),
        *(_chart(each, overview.commits, "failure") for each in wording.failure_series(overview)),
    ]
    if charts:
        key = (
            '<p class="quiet">A bar for each commit, the oldest first. A dotted outline was not checked.</p>'
        )
        yield _section("Trends", f'<div class="charts">{"".join(charts)}</div>{key}')
    titles = ("Commit", "Title", "Warnings", "Errors", "Failed tests", "Failed jobs")
    rows = (_commit_cells(each, url) for each in reversed(overview.commits))
    yield _section("Commits", _table(titles, rows, "commits"))


def _chart(series: Series, commits: Sequence[CommitCounts], kind: str) -> str:
    top, bars = max(series.known), []
    for at, (value, counts) in enumerate(zip(series.values, commits, strict=True)):
        # A zero keeps a sliver, so that it cannot be taken for a gap.
        height = _HEIGHT if value is None else max(_HEIGHT * value / top, 2)
        look = "gap" if value is None else "bar" if value else "zero"
        label = f"{short(counts.commit.sha)}: {'not checked' if value is None else value}"
        box = f'x="{at * _SLOT + 1}" y="{_HEIGHT - height:.1f}" width="{_SLOT - 2}" height="{height:.1f}"'
        bars.append(f'<rect class="{look}" {box}><title>{_text(label)}</title></rect>')
    name, box = _text(series.name), f"0 0 {len(commits) * _SLOT} {_HEIGHT}"
    return (
        f'<figure class="{kind}"><figcaption><b>{name}</b><span>{series.trend}</span></figcaption>'
        f'<div class="plot"><div class="axis"><span>{top:,}</span><span>0</span></div>'
        f'<svg viewBox="{box}" preserveAspectRatio="none" role="img" aria-label="{name}: {series.trend}">'
        f"{''.join(bars)}</svg></div></figure>\n"
    )


def _commit_cells(counts: CommitCounts, url: str) -> list[str]:
    commit, title = counts.commit, _text(counts.commit.title)
    if summary := wording.change_summary(counts):
        landing = wording.landing_of(counts)
        doubt = f" by {_phrase(landing_in(landing, url))}" if landing.after else ""
        items = (
            _phrase(("Added " if is_added else "Fixed ", Quote(each.test or each.message), " ", place))
            for is_added, each, place in wording.examples(counts, url)
        )
        listed = "".join(f"<li>{item}</li>" for item in items)
        title += f"<details><summary>{summary}{doubt}</summary><ul>{listed}</ul></details>"
    numbers = counts.warnings, counts.errors, counts.failed_tests, counts.failed_jobs
    pull = (" ", Link(f"#{commit.pull}", f"{url}/pull/{commit.pull}")) if commit.pull else ()
    return [
        _phrase((Quote(short(commit.sha), f"{url}/commit/{commit.sha}"), *pull)),
        title,
        *(
            '<span class="quiet" title="not checked">–</span>' if each is None else f"{each:,}"
            for each in numbers
        ),
    ]


def _section(title: str, content: str) -> str:
    return f"<section><h2>{title}</h2>\n{content}</section>"


def _table(titles: Sequence[str], rows: Iterable[Iterable[str]], kind: str = "list") -> str:
    head = "".join(f"<th>{title}</th>" for title in titles)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for cells in rows)
    table = f'<table class="{kind}"><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _phrase(phrase: Phrase) -> str:
    return "".join(html.escape(piece) if isinstance(piece, str) else _linked(piece) for piece in phrase)


def _linked(piece: Quote | Link) -> str:
    label = (
        f"<code>{_text(piece.text)}</code>" if isinstance(piece, Quote) and piece.text else _text(piece.text)
    )
    if not piece.url or not piece.url.startswith(("https://", "http://")):
        return label
    return f'<a href="{html.escape(piece.url)}" rel="noreferrer">{label}</a>'


def _text(text: str) -> str:
    """The page may be passed on, so what looks like a credential is masked."""
    return html.escape(publishable_line(text, _CHARACTERS))
