"""All that has been learnt from one job's log so far."""

from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import replace

from bot.limits import (
    MAX_DIAGNOSTIC_TEXT_CHARS,
    MAX_DIAGNOSTICS_PER_JOB,
    MAX_FACTS_PER_JOB,
    MAX_PARTS_PER_JOB,
    MAX_STEPS_PER_JOB,
)
from bot.model.scan import (
    EXCERPT_LINES,
    Cause,
    Diagnostic,
    Kind,
    Outcome,
    Scan,
    ScanOptions,
    Severity,
    Total,
)
from bot.parsers.base import EVIDENCE, Effect, Fact, FileResult, PartNews, Sign
from bot.parsers.hiccups import facts_of_hiccup
from bot.parsers.launchers import RUNS_A_SCRIPT
from bot.parsers.wrapper import Wrapper
from bot.parsers.wrappers import WRAPPERS
from bot.scan.checkout import CheckoutRecord
from bot.scan.commands import names_a_mending_tool, wrappers_started_by
from bot.scan.cursor import LineCursor
from bot.scan.failure_cause import explain, explain_bare, explain_others
from bot.scan.findings import Findings
from bot.scan.outcome import settle
from bot.scan.parts import NOT_RUN, PartRecord, StepParts, prefix_of
from bot.scan.paths import is_absolute, repo_path, with_slashes
from bot.scan.places import Places, PrintContext, owner, relative
from bot.scan.reprints import Reprints
from bot.scan.retries import LastPrinted, is_retrying_action
from bot.scan.retry_steps import passed_in_a_later_step
from bot.scan.scripts import ANY_TOOL
from bot.scan.step_assembly import StepAssembly, forget_earlier_tries, forget_explained_hooks
from bot.scan.step_record import StepRecord
from bot.scan.tail import NOT_KEPT, Tail

_EVIDENCE = frozenset(EVIDENCE)
_OF_FILES = frozenset((Sign.BUILT, Sign.REUSED))
_OF_TOOLS = frozenset((Sign.RAN, Sign.FINISHED))
_UNWRAPPED = PrintContext(None, "", "")
# Looked up once, as in `step_record`.
_NOTICE, _ERROR = Kind.CI, Severity.ERROR
_FACT_CHARS = 500
_MOST_ROOTS = 16
_MOST_VERSIONS = 200
_DEEPEST_FOLDERS = 64
_MOST_REMEMBERED_PATHS = 20_000
_FAILED_TAILS = 20
_ALL_TAILS = 300
_MOST_ECHOES = 200
_MOST_FOLDERS = 1_000


class ScanBuilder:
    def __init__(self, options: ScanOptions) -> None:
        self.step = StepRecord()
        self.steps = [self.step]
        self._assemblies = [StepAssembly(self.step, StepParts(MAX_PARTS_PER_JOB))]
        self.parts = self._assemblies[-1].parts
        self.framed = False  # Whether the runner wrote this log.
        self.ended = False  # Whether it reaches the job's end.
        self.job_name: str | None = None
        self.checkout = CheckoutRecord()
        self.repository: str | None = None  # The one that a checkout step is fetching.
        self.versions: dict[str, str] = {}
        self.artifact_ids: set[int] = set()
        self._keep_tails, self._evidence = options.keep_tails, options.evidence
        self._with_tails: deque[StepRecord] = deque()
        self._findings = Findings()
        self._facts_left = MAX_FACTS_PER_JOB
        self._roots: list[str] = []
        self._origins: dict[Hashable, PrintContext] = {}
        self._reprints = Reprints(self._assemblies)
        self._entered: dict[str, list[str]] = {}  # For each label, the folders that make is in.
        self._paths: dict[tuple[str, str], str] = {}

    def add_root(self, root: str) -> None:
        """Note a place where the repository lies. Of nested ones, the outer is the root."""
        if len(self._roots) < _MOST_ROOTS and root not in self._roots:
            self._roots = sorted([*self._roots, root], key=len)
            self._paths.clear()

    def end_step(self, cursor: LineCursor, stop: int) -> None:
        """Keep the output that ends at offset `stop`, if it could be asked for."""
        step = self.step
        is_last = not (self.framed and stop < len(cursor.data))
        doubtful = step.ending or step.complaint or step.in_container or is_last
        if step.tail is NOT_KEPT and (self._keep_tails or doubtful):
            step.tail = Tail(cursor.output_before(stop), cursor.wrapping)
            self._with_tails.append(step)
            if len(self._with_tails) > (_ALL_TAILS if self._keep_tails else _FAILED_TAILS):
                self._with_tails.popleft().tail = Tail()

    def begin_step(self, step: StepRecord) -> None:
        self.framed = True
        self._entered.clear()
        if len(self.steps) < MAX_STEPS_PER_JOB:
            self.step = step
            self.steps.append(step)
            self.parts = StepParts(self.parts.room_left(), is_scripted=bool(RUNS_A_SCRIPT.match(step.script)))
            self._assemblies.append(StepAssembly(step, self.parts))
        elif not self.step.ending:
            self.step.tail = NOT_KEPT

    def expect_wrappers(self, cursor: LineCursor) -> None:
        """Call as a step begins."""
        for wrapper in wrappers_started_by(self.step.script):
            self.expect(wrapper, cursor)

    def expect(self, wrapper: Wrapper, cursor: LineCursor) -> None:
        """Note that a command has started the wrapper."""
        self.parts.expected[wrapper.name] = wrapper
        if wrapper.prefix:
            cursor.wrapping.expect_prefix(prefix_of(wrapper.name))

    def plans_to_retry(self) -> bool:
        return bool(self._assemblies[-1].plan.tools)

    def wants_inputs_of(self, command: str) -> bool:
        return self._evidence or is_retrying_action(command) or names_a_mending_tool(command)

    def add(self, item: Diagnostic | Fact | Total | FileResult | PartNews, cursor: LineCursor) -> None:
        if isinstance(item, Diagnostic):
            if (facts := facts_of_hiccup(item)) is None:
                self._add_diagnostic(item, cursor)
                return
            for fact in facts:
                self.add_fact(*fact, cursor)
        elif isinstance(item, Fact):
            self.add_fact(item.sign, item.value, item.detail, cursor)
        elif isinstance(item, PartNews):
            # A task that did not run printed nothing, so it is only evidence.
            if self._evidence or item.state not in NOT_RUN or not WRAPPERS[item.wrapper].parts_are_units:
                self.parts.take(self._with_folder(item), cursor.label, cursor.layer)
        elif not self._has_room_for(item.tool):
            return
        elif isinstance(item, Total):
            works = self._works(owner(self._part(cursor), item.tool))
            works[0].tries.totals[item.tool].append(item)
            for work in works:
                work.totals.append(item)
        elif self._evidence:
            self._assemblies[-1].add_file(item, self._origin(item.tool, item.path, cursor))

    def _part(self, cursor: LineCursor) -> PartRecord | None:
        return self.parts.at(cursor.label, cursor.layer) if self.parts.all or cursor.label else None

    def _works(self, part: PartRecord | None) -> tuple[StepRecord, ...]:
        """The records that a line of this part counts for, from the innermost to the step's."""
        if part is None:
            return (self.step,)
        works = []
        while part is not None:
            works.append(part.work)
            part = part.parent
        return (*works, self.step)

    def _origin(self, tool: str, path: str | None, cursor: LineCursor) -> PrintContext:
        folder = self._assemblies[-1].folder_of(tool, cursor.label)
        part = self._part(cursor)
        if not (part or folder):
            return _UNWRAPPED
        part = owner(part, tool)
        is_entered = self._entered.get(cursor.label)
        return PrintContext(part, folder, relative(tool, path) if (part or folder) and not is_entered else "")

    def _with_folder(self, news: PartNews) -> PartNews:
        if not news.folder:
            return news
        start = self._assemblies[-1].folder_of(ANY_TOOL, "")
        folder = repo_path(news.folder, self._roots, start)
        if WRAPPERS[news.wrapper].guesses and news.effect is Effect.OPENS and not is_absolute(folder):
            # pnpm's other forms call a package by its folder alone.
            if folder == ".":
                return PartNews(news.wrapper, Effect.CLOSES)
            name = folder.removeprefix(f"{start}/")
            news = news._replace(name=name + news.name.removeprefix(news.package), package=name)
        return news._replace(folder="" if folder == "." or is_absolute(folder) else folder)

    def _add_diagnostic(self, found: Diagnostic, cursor: LineCursor) -> None:
        entered = self._entered.get(cursor.label)
        path = self._path(found.path, entered[-1] if entered else "") if found.path else None
        unit = self._unit(found.unit) if found.unit and self._evidence else None
        text, index = found.text or cursor.claimed_text(), len(self.steps) - 1
        if found.kind is _NOTICE:
            self._findings.add(found, path, unit, text, index)
            return
        if found.fixable:
            self.step.has_fixable = True
        origin = self._origin(found.tool, found.path, cursor)
        is_plain = not (origin.folder or self.parts.all)
        key, is_kept = self._findings.add(
            found, path, unit, text, index, "" if is_plain else origin.scope(found)
        )
        if self._evidence and found.test and not self._findings.overflowed:
            self._reprints.note_test(found, key)
        elif self._evidence and not (is_kept or self._findings.overflowed):
            self._reprints.note_repeat(found, key)
        if is_kept and not is_plain:
            self._origins[key] = origin
        works = self._works(origin.part)
        if found.severity is _ERROR and not self._findings.overflowed:
            tries = works[0].tries
            tries.errors[key] = LastPrinted(
                found.tool, found.test, self.step.attempt, len(tries.totals.get(found.tool, ()))
            )
            if found.test:
                tries.passed_later.discard(found.test)
                tries.passed_again.discard(found.test)
        is_unsure = origin.part and origin.part.wrapper.attribute and found.kind is not Kind.TEST
        for work in works[1:] if is_unsure else works:
            work.note(found, key)

    def add_fact(self, sign: Sign, value: str, detail: str, cursor: LineCursor) -> None:
        if sign in _EVIDENCE and not self._evidence:
            return
        part = self._part(cursor)
        if sign in _OF_TOOLS:
            for work in self._works(owner(part, value)) if part else (self.step,):
                work.facts[sign].add(value[:_FACT_CHARS])
        elif sign not in _EVIDENCE:
            self._add_event(sign, value, detail, self._works(part), cursor)
        else:
            self.add_evidence(sign, (value,), self._works(part))

    def _add_event(
        self, sign: Sign, value: str, detail: str, works: tuple[StepRecord, ...], cursor: LineCursor
    ) -> None:
        if sign is Sign.EXPLAINS:
            if len(self.step.explanations) < EXCERPT_LINES:
                text = detail or cursor.claimed_text()
                self.step.explanations.append((Cause(value or Cause.OTHER), text[:MAX_DIAGNOSTIC_TEXT_CHARS]))
        elif sign is Sign.ECHOED:
            for work in works if self._has_room_for(value) else ():
                if len(work.echoes) < _MOST_ECHOES:
                    work.echoes.append(value[:_FACT_CHARS])
        elif sign is Sign.VERSION:
            if len(self.versions) < _MOST_VERSIONS:
                self.versions[value[:_FACT_CHARS]] = detail[:_FACT_CHARS]
        elif sign in (Sign.ENTERED, Sign.LEFT, Sign.RUNS_IN):
            self._add_folder(sign, value, detail, cursor)
        elif sign is Sign.RETRIED:
            self._facts_left -= len(self.parts.all)
            if self._facts_left >= 0:
                for work in (self.step, *(each.work for each in self.parts.all)):
                    work.start_again()
        elif sign in (Sign.RECOVERED, Sign.PASSED_LATER, Sign.RERUNS):
            tries = works[0].tries
            noted = {Sign.RECOVERED: tries.passed_again, Sign.PASSED_LATER: tries.passed_later}
            if self._has_room_for(value):
                noted.get(sign, tries.reruns).add(value)
            if sign is Sign.RECOVERED:
                self.add_evidence(Sign.PASSED_TEST, (value,), works)
        else:
            for work in works:
                work.stopped |= sign is Sign.STOPPED
                work.killed |= sign is Sign.KILLED
                work.crashed |= sign is Sign.CRASHED
                work.selective |= sign is Sign.SELECTIVE

    def _add_folder(self, sign: Sign, value: str, detail: str, cursor: LineCursor) -> None:
        if sign is Sign.RUNS_IN:
            folder = repo_path(detail, self._roots)
            folder = "" if folder == "." or is_absolute(folder) else folder
            part = self._part(cursor)
            if (home := part and part.in_package()) and not home.is_guess:
                home.folder = home.folder or folder
            else:
                self._assemblies[-1].said_folders[value, cursor.label] = folder
        elif cursor.label in self._entered or len(self._entered) < _MOST_FOLDERS:
            folders, folder = self._entered.setdefault(cursor.label, []), with_slashes(value)
            if sign is Sign.ENTERED:
                folders[:] = [*folders[-_DEEPEST_FOLDERS:], folder]
            elif folder in folders:
                # Under `make -j`, folders are not left in the order of their entering.
                del folders[len(folders) - 1 - folders[::-1].index(folder)]

    def _has_room_for(self, value: str) -> bool:
        """Count a fact against the job's limit."""
        self._facts_left -= 1 + len(value) // 100
        return self._facts_left >= 0

    def add_evidence(self, sign: Sign, values: Iterable[str], works: tuple[StepRecord, ...] = ()) -> None:
        """Without `works`, the lines that gave the values had no label."""
        if not self._evidence:
            return
        known, *outer = (work.facts[sign] for work in works or self._works(self.parts.at("")))
        for value in map(self._unit, values) if sign in _OF_FILES else values:
            if self._facts_left <= 0:
                break
            if value not in known:
                self._facts_left -= 1 + len(value) // 100
                known.add(value := value[:_FACT_CHARS])
                for others in outer:
                    others.add(value)

    def scan(self) -> Scan:
        if self.framed:
            settle(self.steps, ended=self.ended)
        forget_earlier_tries(self._assemblies, self._findings)
        # Without the steps' settings, a second try looks like a run under other settings.
        for key in passed_in_a_later_step(self._assemblies) if self._evidence else ():
            self._findings.withdraw(key)
        forget_explained_hooks(self._assemblies, self._findings)
        for assembly in self._assemblies:
            assembly.settle()
        places = Places([each.parts for each in self._assemblies], self._roots, evidence=self._evidence)
        for key, origin in self._origins.items():
            if found := self._findings.get(key):
                self._findings.put(key, places.placed(found, origin))
        for key, count in self._reprints.printings():
            if found := self._findings.get(key):
                self._findings.put(key, replace(found, printings=count))
        if self.framed:
            breakdown = explain(self.steps, self._findings, self.job_name)
            outcome = self.steps[breakdown.step if breakdown else -1].outcome
        else:
            outcome, breakdown = Outcome.UNKNOWN, explain_bare(self.step, self._findings)
        too_many = f"it has more than {MAX_DIAGNOSTICS_PER_JOB:,} diagnostics"
        return Scan(
            diagnostics=self._findings.diagnostics(),
            steps=tuple(
                assembly.freeze(parts, self._roots, keep_tail=self._keep_tails, evidence=self._evidence)
                for assembly, parts in zip(self._assemblies, places.kept, strict=True)
            ),
            outcome=outcome,
            breakdown=breakdown,
            other_breakdowns=explain_others(self.steps, self._findings) if self._evidence else (),
            job_name=self.job_name,
            checkout=self.checkout.result(),
            versions=self.versions,
            artifact_ids=frozenset(self.artifact_ids),
            incomplete=too_many if self._findings.overflowed else None,
        )

    def _path(self, printed: str, folder: str) -> str:
        path = self._paths.get((printed, folder))
        if path is None:
            if len(self._paths) >= _MOST_REMEMBERED_PATHS:
                self._paths.clear()
            path = repo_path(printed, self._roots, folder)
            if len(printed) <= _FACT_CHARS:
                self._paths[printed, folder] = path
        return path

    def _unit(self, name: str) -> str:
        """A unit may be a crate or a task, whose name must stay as it is."""
        is_path = name.startswith((".", "/")) or "\\" in name or (":" in name and is_absolute(name))
        return self._path(name, "") if is_path else name
