"""What there is to tell of each cause of failure, so that no error is told twice."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from bot.compare.failures import describe
from bot.compare.failures.tails import specific_lines
from bot.diff.path_resolution import basename
from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Kind, Severity
from bot.model.verdict import Failure, Finding, Inventory, Origin, RootCause, Verdict
from bot.report.groups import Group, by_blame, likeness
from bot.report.tally import flakes
from bot.scan.telling_lines import GAP

_TELLING_CHARACTERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Account:
    root: RootCause
    # The findings that failed these jobs, apart from those in `repeated`. The first is the one to name.
    groups: tuple[Group, ...]
    repeated: tuple[Group, ...]  # Failed tests whose error an earlier account has.
    excerpt: str

    @property
    def first(self) -> Failure:
        return self.root.failures[0]

    @property
    def named(self) -> frozenset[str]:
        """The ids of the findings that its line in a table stands for."""
        return frozenset(finding.id for group in (*self.groups[:1], *self.repeated) for finding in group)

    @property
    def quoted(self) -> frozenset[str]:
        """The ids of the findings whose error its excerpt shows."""
        excerpt = _on_one_line(self.excerpt)
        return frozenset(
            finding.id
            for group in self.groups
            for finding in group
            if _shows(excerpt, (group[0] if finding.diagnostic.test else finding).diagnostic)
        )

    @property
    def gist(self) -> str:
        """The line of the excerpt that is likeliest to say what went wrong."""
        lines = [line for line in self.excerpt.split("\n") if line.strip()]
        said = [line for line in lines if " " in line.strip() and not line.startswith(("> ", "$ "))]
        # An indented complaint is mostly quoted source, or a frame of a traceback.
        complaints = sorted(filter(specific_lines, said), key=lambda line: line[0].isspace())
        if self.first.cause is Cause.TIMEOUT:
            complaints = [line for line in lines if "time" in line.lower()]
        elif GAP in lines:  # The error was moved to the top.
            complaints = []
        line = next(iter(complaints or said or lines), "")
        at = lines.index(line) if line else 0
        # Gradle gives its reason on the next line.
        goes_on = line.rstrip().endswith(":") or "".join(lines[at + 1 : at + 2]).startswith("> ")
        return " ".join(lines[at : at + (2 if goes_on else 1)])


def accounts_of(subject: Inventory | Verdict) -> list[Account]:
    """The pull request's own come first, and those that it is known not to have caused come last."""
    if not subject.root_causes:
        return []
    if isinstance(subject, Inventory):
        return list(_accounts(subject.root_causes, (), subject.findings, ()))
    old = (*flakes(subject.new), *subject.accepted, *subject.unchanged)
    new = [finding for finding in subject.new if not finding.flake]
    return list(_accounts(subject.root_causes, new, subject.uncompared, old))


def quoted_notices(accounts: Sequence[Account], findings: Iterable[Finding]) -> frozenset[str]:
    """The ids of the errors from CI itself that an excerpt shows. They have no place to add to it."""
    excerpts = _on_one_line(" ".join(account.excerpt for account in accounts))
    notices = (each for each in findings if each.diagnostic.kind is Kind.CI and not each.diagnostic.path)
    errors = (each for each in notices if each.diagnostic.severity is Severity.ERROR)
    return frozenset(each.id for each in errors if _shows(excerpts, each.diagnostic))


def _accounts(
    roots: Iterable[RootCause], new: Sequence[Finding], undecided: Sequence[Finding], old: Sequence[Finding]
) -> Iterator[Account]:
    new_ids = {finding.id for finding in new}
    suspects = {finding.id: finding for finding in (*undecided, *new)}
    everything = {finding.id: finding for finding in old} | suspects
    told: set[Hashable] = set()
    for root in sorted(roots, key=_distance):
        ids = dict.fromkeys(id for failure in root.failures for id in failure.culprits)
        # Under the words "this is new", flakes and the errors that the base has too would mislead.
        chosen = everything if suspects.keys().isdisjoint(ids) else suspects
        excerpt = root.failures[0].excerpt
        groups = by_blame(_to_blame([chosen[id] for id in ids if id in chosen], excerpt))
        fresh: list[Group] = []
        repeated: list[Group] = []
        for group in sorted(groups, key=lambda group: new_ids.isdisjoint(each.id for each in group)):
            lead = group[0].diagnostic
            (repeated if lead.test and likeness(lead) in told else fresh).append(group)
        if repeated or any(group[0].diagnostic.test and len(group) > 1 for group in fresh) or _traced(fresh):
            excerpt = _one_of_each(fresh)
        account = Account(root=root, groups=tuple(fresh), repeated=tuple(repeated), excerpt=excerpt)
        shown = account.quoted | account.named
        told.update(likeness(group[0].diagnostic) for group in fresh if group[0].id in shown)
        yield account


def _to_blame(findings: Sequence[Finding], excerpt: str) -> Sequence[Finding]:
    """A linter that crashes may have warned first. Warnings failed a job only if its excerpt has one."""
    words = _on_one_line(excerpt)
    diagnostics = (finding.diagnostic for finding in findings)
    return (
        findings
        if any(each.severity is Severity.ERROR or _shows(words, each) for each in diagnostics)
        else ()
    )


def _distance(root: RootCause) -> int:
    """How far the cause lies from the pull request's own doing."""
    origins = {failure.origin for failure in root.failures}
    if Origin.NEW in origins:
        return 0
    if None in origins:
        return 2 if root.failures[0].cause is Cause.INFRASTRUCTURE else 1
    return 3 if Origin.FLAKY in origins else 4


def _traced(groups: Sequence[Group]) -> bool:
    """Whether these are all tests with their own output, which a runner's summary would only repeat."""
    return bool(groups) and all(group[0].diagnostic.test and group[0].diagnostic.text for group in groups)


def _one_of_each(groups: Sequence[Group]) -> str:
    lines: list[str] = []
    for group in groups:
        own = _trace(group[0].diagnostic)
        if lines and len(lines) + len(own) > EXCERPT_LINES:
            break
        lines += own
    return "\n".join(lines[:EXCERPT_LINES])


def _trace(diagnostic: Diagnostic) -> list[str]:
    """What was printed for it, without a runner's summary line whose error the rest repeats."""
    lines = list(filter(None, describe(diagnostic).split("\n")))
    test, error = diagnostic.test, _on_one_line(diagnostic.message)
    if test and test in lines[0] and error and error in _on_one_line(" ".join(lines[1:EXCERPT_LINES])):
        lines[0] = lines[0][: lines[0].index(test) + len(test)]
    return lines


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _shows(excerpt: str, diagnostic: Diagnostic) -> bool:
    place = [basename(diagnostic.path or ""), str(diagnostic.line or "")] if not diagnostic.test else []
    # A message may be put together from several lines, and an excerpt cuts long ones.
    ways = (diagnostic.message, diagnostic.text)
    is_said = any(words and _on_one_line(words)[:_TELLING_CHARACTERS] in excerpt for words in ways)
    return is_said and all(words in excerpt for words in place)
