"""Gives each diagnostic its part, its package and its full path, once all of the log is known."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.model.scan import Diagnostic, Kind
from bot.parsers import TOOLS, javascript, jvm
from bot.scan.parts import PartRecord, StepParts
from bot.scan.paths import is_absolute, repo_path, with_slashes

_RUN_BY_PACKAGES = frozenset(tool.name for tool in javascript.TOOLS)
_RUN_BY_BUILDS = frozenset(tool.name for tool in jvm.TOOLS)


class PrintContext(NamedTuple):
    """Where a diagnostic, or a runner's result for a file, was printed."""

    part: PartRecord | None
    # Where its tool ran, by the script or by the tool's own word. A package's own folder outranks it.
    folder: str
    printed: str  # Its path as printed, if that starts from where the tool ran.

    def home(self) -> PartRecord | None:
        """The part that is its package."""
        home = self.part and self.part.in_package()
        return None if home and home.is_guess and self.folder else home

    def scope(self, found: Diagnostic) -> str:
        """What keeps it apart from its namesakes while the log is being read."""
        home = self.home()
        if home and not (home.wrapper.attribute and found.kind is not Kind.TEST):
            return home.package
        return self.folder if self.printed or found.test else ""

    def path(self, roots: Sequence[str]) -> str | None:
        home = self.home()
        folder = home.folder if home else self.folder
        # Some tools print paths from the workspace's root, wherever they are started.
        if not (folder and self.printed) or self.printed.startswith(f"{folder.partition('/')[0]}/"):
            return None
        return repo_path(self.printed, roots, folder)


def relative(tool: str, path: str | None) -> str:
    """The path, if it is whole and starts from the folder where the tool ran."""
    if not path or path[0] in "</" or (tool in TOOLS and not TOOLS[tool].whole_paths):
        return ""
    return "" if is_absolute(path := with_slashes(path)) else path


def owner(part: PartRecord | None, tool: str) -> PartRecord | None:
    """Nothing marks the end of a package's script, so another language's tool may have run after it."""
    if part and part.wrapper.guesses and tool not in _RUN_BY_PACKAGES and not part.runs_tool(tool):
        return part.parent
    return part


class Places:
    def __init__(self, steps: Sequence[StepParts], roots: Sequence[str], *, evidence: bool) -> None:
        self._roots, self._evidence = roots, evidence
        every = [part for parts in steps for part in parts.all]
        folders = {part.package: part.folder for part in every if part.package and part.folder}
        packages = {part.package for part in every if part.wrapper.guesses and part.package}
        for parts in steps:
            for part in parts.all:
                part.folder = part.folder or folders.get(part.package, "")
                if part.is_guess and len(packages) < 2 and not part.folder:
                    # On the other side, the script may have chosen another package.
                    part.package, part.is_guess = "", not (parts.is_scripted and part.package)
        self.kept = [[part for part in parts.all if part.package or not part.is_guess] for parts in steps]
        self._indexes = {part: index for parts in self.kept for index, part in enumerate(parts)}
        self._ran: dict[int, dict[str, PartRecord]] = {}
        self._attributed: dict[tuple[object, ...], PartRecord | None] = {}
        for step, kept in enumerate(self.kept):
            for part in kept:
                if part.wrapper.attribute and part.ran:
                    self._ran.setdefault(step, {})[part.own_name] = part

    def placed(self, found: Diagnostic, origin: PrintContext) -> Diagnostic:
        part = self._part(found, origin.part)
        if part is not origin.part:
            origin = origin._replace(part=part)
        full, home = origin.path(self._roots), origin.home()
        if home:
            # A build's paths are absolute, and which task printed them is too unsure to tell two apart.
            package = "" if home.wrapper.attribute and found.kind is not Kind.TEST else home.package
        else:
            is_inside = full.startswith(f"{origin.folder}/") if full else not origin.printed and found.test
            package = origin.folder if is_inside else ""
        index = (
            next((self._indexes[each] for each in part.and_outer() if each in self._indexes), None)
            if part and (self._evidence or found.fixable)
            else None
        )
        # Until the build ends, the task that printed it may yet be named.
        is_unit = part and part.wrapper.parts_are_units and (part.told or part.implied) and self._evidence
        if not (full or package or self._evidence or found.fixable):
            return found
        return replace(
            found,
            path=full or found.path,
            package=found.package or package,
            part=index,
            unit=part.own_name if part and is_unit and found.tool in _RUN_BY_BUILDS else found.unit,
        )

    def _part(self, found: Diagnostic, heading: PartRecord | None) -> PartRecord | None:
        """Under a build tool whose parts' lines mingle, the heading is only one of the clues."""
        ran = self._ran.get(found.step)
        if not ran or found.tool not in _RUN_BY_BUILDS:
            return heading
        above = heading.own_name if heading else ""
        project, _, source = f"/{found.path}".partition("/src/")
        clues = found.step, found.tool, above, *((project, source.partition("/")[0]) if source else ())
        if clues not in self._attributed:
            attribute = next(iter(ran.values())).wrapper.attribute
            name = attribute(found, above, list(ran)) if attribute else None
            self._attributed[clues] = heading if name == above else ran.get(name or "")
        outer = heading.parent if heading and heading.wrapper.attribute else heading
        return self._attributed[clues] or outer
