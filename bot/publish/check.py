"""Keeping the check run. After a write of unknown fate it is read back, so a lost reply doubles nothing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.github.errors import RefusedError
from bot.github.publisher import ANNOTATIONS_PER_REQUEST
from bot.model.check import CheckAnnotation, CheckOutput
from bot.model.github import CheckRun
from bot.model.jobs import Annotation
from bot.publish.destination import Destination
from bot.runs.memory import Cache

_Written = tuple[CheckAnnotation, ...]
_PASSING = ("success", "skipped", "neutral")
_VOID = CheckOutput(
    conclusion="cancelled",
    title="The earlier result no longer holds",
    summary="More work has started on this commit. A new check run follows when it has ended.",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class _Ledger:
    """What is known of one pull request's check runs on one commit. A stored format."""

    sure: bool = False  # GitHub holds just what was last written.
    set_aside: int = 0  # Check runs up to this id no longer bear the name.


def still_to_add(
    present: Sequence[Annotation | CheckAnnotation], wanted: Sequence[CheckAnnotation]
) -> list[CheckAnnotation] | None:
    """The wanted annotations that are absent. None if an unwanted one is present: it cannot be removed."""
    left = Counter(map(_identity, present))
    missing = []
    for each in wanted:
        if left[_identity(each)]:
            left[_identity(each)] -= 1
        else:
            missing.append(each)
    return None if left.total() else missing


class CheckKeeper:
    def __init__(self, to: Destination, *, reread: bool = False) -> None:
        """`reread` asks GitHub even for what is remembered."""
        self._to, self._reread = to, reread
        self._cache = Cache(to.memory)
        # A fork's check run lists no pull request, and two pull requests can share a commit.
        self._owner = str(to.pull.number)
        self._listed: list[CheckRun] | None = None
        self._is_workflow = to.author.id is None

    async def write(
        self, output: CheckOutput, comment_id: int | None, *, even_if_same: bool, must_lead: bool
    ) -> None:
        """The Re-run button awaits an update, and so needs `even_if_same`.

        A required check is judged by the commit's newest, which `must_lead` makes agree with this one.
        """
        pull, found = self._to.pull, await self._find()
        url = f"{pull.repo_url}/pull/{pull.number}" + (f"#issuecomment-{comment_id}" if comment_id else "")
        url = "" if self._is_workflow else url  # Its token may not set one.
        own = [each for each in found if each.external_id == self._owner]
        is_hidden = must_lead and found and found[-1] not in own and found[-1].conclusion != output.conclusion
        existing = own[-1] if own and not is_hidden else None
        # Earlier releases wrote check runs that were in progress.
        for stuck in (each for each in own if each.conclusion is None and each is not existing):
            await self._to.publisher.edit_check(stuck.id, output, url, ())
        try:
            await self._write(existing, output, url, even_if_same)
        except RefusedError as error:
            # GitHub deletes check runs when it does their logs, which can be before we forget them.
            # And it may refuse a change to one that has concluded, above all to a workflow's token.
            if existing is None or not (error.status in (404, 422) or self._is_workflow):
                raise
            await self._write(None, output, url, even_if_same)

    async def withhold(self, *, own_too: bool = True, is_cleared: bool = False) -> None:
        """Take back the commit's passes, and this pull request's failure if its verdict `is_cleared`."""
        found = await self._find()
        for owner, newest in {each.external_id: each for each in found}.items():
            is_own = owner == self._owner
            is_outdated = is_own and is_cleared and newest.conclusion == "failure"
            if is_outdated or (newest.conclusion in _PASSING and (own_too or not is_own)):
                # Oldest first: one that kept the name would speak in the newest's place.
                await self._set_aside([each for each in found if each.external_id == owner])

    async def expect_none(self) -> None:
        """For a commit with no results yet, which spares the first write its look for an earlier one."""
        keys = [self._key(kind, self._owner) for kind in ("check", "check-ledger")]
        if not (self._is_workflow or await self._to.memory.load(keys)):
            await self._cache.keep(await self._marked(sure=True))

    async def abandon(self) -> None:
        """Close the check run that an earlier release left in progress on a commit that is no head now."""
        left = await self._cache.one(self._key("check", self._owner), CheckRun)
        if left and left.conclusion is None and left.id > (await self._ledger(self._owner)).set_aside:
            await self._set_aside([left])

    async def _set_aside(self, checks: Sequence[CheckRun]) -> None:
        for check in checks:
            if await self._loses_its_name(check):
                continue
            # The newest of a name speaks for it, so a pass that cannot be renamed is outvoted.
            if check.conclusion is None:
                await self._to.publisher.edit_check(check.id, _VOID, "", ())
            elif any(each.conclusion in _PASSING for each in (check, checks[-1])):
                await self._to.publisher.create_check(self._to.pull.head, check.external_id, _VOID, "", ())
            break
        ledger = _Ledger(sure=True, set_aside=checks[-1].id)
        await self._cache.keep({self._key("check-ledger", checks[-1].external_id): ledger})

    async def _loses_its_name(self, check: CheckRun) -> bool:
        try:
            return await self._to.publisher.set_check_aside(check)
        except RefusedError as error:
            if error.status in (404, 422) or self._is_workflow:
                return error.status == 404
            raise

    async def _write(
        self, existing: CheckRun | None, output: CheckOutput, url: str, even_if_same: bool
    ) -> None:
        pull, publisher = self._to.pull, self._to.publisher
        missing = await self._missing_from(existing, output) if existing else None
        if existing and missing == [] and not even_if_same and _shows(existing, output):
            if self._listed is not None:
                await self._remember(existing, output)
            return
        await self._cache.keep(await self._marked(sure=False))
        if existing is None or missing is None:
            if existing and existing.conclusion is None:
                await publisher.edit_check(existing.id, output, url, ())
            first, *batches = _batches(output.annotations)
            check_id = await publisher.create_check(pull.head, self._owner, output, url, first)
        else:
            check_id, batches = existing.id, _batches(missing)
        for batch in batches:
            await publisher.edit_check(check_id, output, url, batch)
        written = CheckRun(
            id=check_id,
            external_id=self._owner,
            conclusion=output.conclusion,
            title=output.title,
            summary=output.summary,
            has_annotations=bool(output.annotations),
        )
        await self._remember(written, output)

    async def _find(self) -> list[CheckRun]:
        """Those that bear the name, oldest first. Memory stands in where the list is refused or lags."""
        to, key = self._to, self._key("check", self._owner)
        ledger, last = await self._ledger(self._owner), await self._cache.one(key, CheckRun)
        if self._listed is None and (self._reread or not ledger.sure):
            self._listed = []
            with suppress(RefusedError):
                self._listed = await to.publisher.check_runs(to.pull.head, to.author.id)
            if last is None and not any(each.external_id == self._owner for each in self._listed):
                await self._cache.keep(await self._marked(sure=True))
        # After a write that was confirmed, memory is at least as new as the list.
        order = (*(self._listed or ()), last) if ledger.sure else (last, *(self._listed or ()))
        by_id = {each.id: each for each in order if each}
        checks = [by_id[check_id] for check_id in sorted(by_id)]
        return [each for each in checks if each.id > (await self._ledger(each.external_id)).set_aside]

    async def _missing_from(self, check: CheckRun, output: CheckOutput) -> list[CheckAnnotation] | None:
        """None where only a new check run will do."""
        if not check.has_annotations:
            return list(output.annotations)
        written = await self._cache.one(f"check/{check.id}", _Written)
        if written and (await self._ledger(self._owner)).sure:
            return still_to_add(written, output.annotations)
        # A refusal to list annotations looks like having none, so what was last written stands in.
        return still_to_add(await self._to.github.annotations(check.id) or written or (), output.annotations)

    async def _remember(self, check: CheckRun, output: CheckOutput) -> None:
        records = {f"check/{check.id}": output.annotations, self._key("check", self._owner): check}
        await self._cache.keep(records | await self._marked(sure=True))

    async def _marked(self, *, sure: bool) -> dict[str, object]:
        return {self._key("check-ledger", self._owner): replace(await self._ledger(self._owner), sure=sure)}

    async def _ledger(self, owner: str) -> _Ledger:
        return await self._cache.one(self._key("check-ledger", owner), _Ledger) or _Ledger()

    def _key(self, kind: str, owner: str) -> str:
        return f"{kind}/{owner}/{self._to.pull.head}"


def _identity(annotation: Annotation | CheckAnnotation) -> tuple[object, ...]:
    return annotation.path, annotation.line, annotation.level, annotation.message.strip()


def _shows(check: CheckRun, output: CheckOutput) -> bool:
    if (check.conclusion, check.title) != (output.conclusion, output.title):
        return False
    return output.provisional or check.summary.strip() == output.summary.strip()


def _batches(annotations: Sequence[CheckAnnotation]) -> list[Sequence[CheckAnnotation]]:
    """At least one, though it be empty."""
    starts = range(0, max(len(annotations), 1), ANNOTATIONS_PER_REQUEST)
    return [annotations[start : start + ANNOTATIONS_PER_REQUEST] for start in starts]
