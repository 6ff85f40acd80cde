"""What test runners say of each file, gathered into `FilesRun`."""

from collections import defaultdict
from collections.abc import Sequence

from bot.model.scan import FilesRun, Total
from bot.parsers import TOOLS
from bot.parsers.base import FileResult, Sign
from bot.scan.paths import repo_path
from bot.scan.places import PrintContext
from bot.scan.step_record import StepRecord


class FileResults:
    def __init__(self) -> None:
        self._results: defaultdict[str, list[tuple[FileResult, PrintContext]]] = defaultdict(list)
        # For each tool, the runs that listed files, each known by the total that came before it.
        self._runs: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, result: FileResult, origin: PrintContext, last_total: Total | None) -> None:
        self._results[result.tool].append((result, origin))
        self._runs[result.tool].add(id(last_total))

    def listed_by(self, tool: str) -> set[str]:
        return {result.path for result, _ in self._results.get(tool, ())}

    def freeze(self, work: StepRecord, roots: Sequence[str]) -> tuple[FilesRun, ...]:
        return tuple(self._of_tool(tool, work, roots) for tool in self._results)

    def _of_tool(self, tool: str, work: StepRecord, roots: Sequence[str]) -> FilesRun:
        results, is_finished = self._results[tool], tool in work.values(Sign.FINISHED)
        totals = [total for total in work.totals if total.tool == tool]
        # Where no test is failing in the end, each failure was mended by a later try.
        mended = ".F" if totals and not any(total.failed for total in totals) else "."
        marks: defaultdict[str, list[str]] = defaultdict(list)
        for result, origin in results:
            path = origin.path(roots) or (
                repo_path(result.path, roots) if TOOLS[tool].whole_paths else result.path
            )
            marks[path].append(result.marks if is_finished or not result.is_partial else "?")
        rest = {path: "".join(each) for path, each in marks.items()}
        is_whole = TOOLS[tool].whole_paths and is_finished and len(self._runs[tool]) >= len(totals)
        return FilesRun(
            tool=tool,
            passed=frozenset(
                path
                for path, all_marks in rest.items()
                if not all_marks.strip(mended) and all_marks.endswith(".")
            ),
            failed_once=frozenset(
                path for path, all_marks in rest.items() if all_marks.strip(".") == "F" and "F" not in mended
            ),
            all_names=frozenset(path.rpartition("/")[2] for path in marks if is_whole),
            in_order=all(result.in_order for result, _ in results),
        )
