"""Builders for verdicts and reports, and a page as GitHub's own renderer draws it."""

import json
import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from bot.model.scan import Cause, Diagnostic, Severity
from bot.model.verdict import Baseline, Failure, Finding, JobRef, Report, RootCause, Verdict

REPO = "https://github.com/demo/demo"
HEAD = "6c7924d" + "a" * 33
BASE = "1a2b3c4" + "b" * 33
JOB_URL = f"{REPO}/actions/runs/1/job/2"


def job(name="build"):
    return JobRef(name=name, workflow="CI", url=JOB_URL)


def finding(message="unused variable 'n'", *, id="3fa9c1", jobs=("build",), **fields):
    """Each field goes to the finding or to its diagnostic, whichever has it."""
    own = {name: fields.pop(name) for name in Finding.__slots__ if name in fields}
    defaults = {"tool": "gcc", "severity": Severity.WARNING, "path": "src/io.c", "line": 12}
    diagnostic = Diagnostic(message=message, **defaults | fields)
    return Finding(id=id, diagnostic=diagnostic, jobs=tuple(map(job, jobs)), **own)


def findings(number, message="warning", **fields):
    return tuple(finding(f"{message} {n}", id=f"{n:06x}", line=n + 1, **fields) for n in range(number))


def failure(name="build", cause=Cause.BUILD, excerpt="a.c:1: error: no", **fields):
    return Failure(job=job(name), cause=cause, excerpt=excerpt, **fields)


def verdict(*, failures=(), **fields):
    """Unless root causes are given, each job that failed by itself is one."""
    own = [each for each in failures if each.cause not in (Cause.CANCELLED, Cause.DOWNSTREAM)]
    fields.setdefault("root_causes", tuple(RootCause(failures=(each,)) for each in own))
    return Verdict(failures=tuple(failures), **fields)


def report(**fields):
    """Each field goes to the report or to its verdict, whichever has it."""
    own = {name: fields.pop(name) for name in Report.__slots__ if name in fields}
    defaults = {"repo_url": REPO, "head": HEAD, "baseline": Baseline(commit=BASE, branch="main")}
    return Report(verdict=verdict(**fields), **defaults | own)


def summary_of(body):
    return json.loads(re.search(r"<!-- logscan:summary (.*) -->", body)[1])


def github_html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


class Page(HTMLParser):
    """Rendered Markdown. Building one fails if a tag is left open or closed out of turn."""

    def __init__(self, markdown):
        super().__init__()
        self.text = ""
        self.unfolded = ""  # What is seen without a click.
        self.prose = ""  # What is outside code, where GitHub finds mentions and references.
        self.tags = []
        self.links = []
        self.comments = []
        self._open = []
        self.feed(github_html(markdown))
        self.close()
        assert not self._open
        self.lines = [line for line in self.unfolded.split("\n") if line]

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "a":
            self.links.append(dict(attrs)["href"])
        if tag == "br":
            self.handle_data("\n")
        else:
            self._open.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_comment(self, data):
        self.comments.append(data)

    def handle_data(self, data):
        self.text += data
        if self._open.count("details") <= self._open.count("summary"):
            self.unfolded += data
        if "code" not in self._open:
            self.prose += data
