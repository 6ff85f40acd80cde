"""Telling apart diagnostics of different packages or folders that share a relative path or a test's id."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from bot.compare.occurrences import Occurrence, Source
from bot.compare.steps import part_of
from bot.diff.path_resolution import PathIndex, basename, is_foreign
from bot.model.scan import Diagnostic, Part, Step

_MOST_NAMESAKES = 256
_WORD = re.compile(r"[\w.-]+")
_SETS_FOLDER = re.compile(r"(?i)with (?:working.directory|workdir|cwd|directory|project|package)=")


class Folders:
    """Finds the folder that a relative path starts from, where its own log does not say.

    `files` is the whole tree if `is_tree`, and otherwise some of its files.
    """

    def __init__(self, occurrences: Iterable[Occurrence], files: PathIndex, *, is_tree: bool) -> None:
        self._files, self._is_tree = files, is_tree
        parts = _parts(occurrences)
        # A package's folder is often shown only by a side on which its task failed.
        self._known = {part.package: part.folder for part in parts if part.package and part.folder}
        self._choices = cache(self._find_choices)
        self._input_folders, self._job_words = cache(_input_folders), cache(_job_words)
        self._turns = cache(_turns)

    def place(self, occurrences: Iterable[Occurrence]) -> Iterator[Occurrence]:
        for occurrence in occurrences:
            printed = occurrence.printed
            if not (printed.path and (printed.package or self._choices(printed.path))):
                yield occurrence
                continue
            placed = [(each, self._placed(each)) for each in occurrence.apart()]
            is_alike = all(diagnostic == placed[0][1] for _, diagnostic in placed)
            for each, diagnostic in [(occurrence, placed[0][1])] if is_alike else placed:
                each.printed = each.shown = diagnostic
                yield each

    def _find_choices(self, path: str) -> list[str]:
        """The folders that hold a file of this name, if the root may not."""
        if is_foreign(path) or path in self._files.paths:
            return []
        fitting = islice(self._files.fitting(path), _MOST_NAMESAKES)
        return [each.removesuffix(f"/{path}") for each in fitting if each.endswith(f"/{path}")]

    def _placed(self, occurrence: Occurrence) -> Diagnostic:
        printed, source, step = occurrence.printed, occurrence.source, occurrence.printed.step
        path, part = printed.path or "", part_of(_step_of(source, step), printed)
        if is_foreign(path) or (printed.package and (part is None or part.folder)):
            return printed if printed.test else replace(printed, package="")
        names = {basename(printed.package).lower()} if printed.package else self._input_folders(source, step)
        folder = self._folder_of_package(path, printed.package) or self._named_folder(path, names)
        if folder:
            package = (printed.package or folder) if printed.test else ""
            return replace(printed, path=f"{folder}/{path}", package=package)
        if not printed.package:
            # A job's name is enough to tell namesakes apart, and too little to say where a file is.
            named = self._named_folder(path, self._job_words(source))
            return replace(printed, package=named or self._among_repeats(path, source, step) or "")
        # A tool that printed a whole path has told namesakes apart itself.
        is_whole = path in self._files.paths or basename(printed.package) in path.split("/")[:-1]
        return replace(printed, package="") if is_whole and not printed.test else printed

    def _among_repeats(self, path: str, source: Source, step: int) -> str | None:
        """A name for the folder of one of several identical steps. No log shows a `working-directory`."""
        return self._turns(source).get(step) if len(self._choices(path)) > 1 else None

    def _folder_of_package(self, path: str, package: str) -> str | None:
        folder = self._known.get(package)
        if not folder or self._is_tree:
            return folder if f"{folder}/{path}" in self._files.paths else None
        return None if path.partition("/")[0] == folder.partition("/")[0] else folder

    def _named_folder(self, path: str, names: set[str]) -> str | None:
        """The one folder with such a file that has one of these names, which are in lower case."""
        named = [folder for folder in self._choices(path) if basename(folder).lower() in names]
        return named[0] if len(named) == 1 else None


def _step_of(source: Source, index: int) -> Step:
    return source.scan.steps[index] if index < len(source.scan.steps) else Step()


def _parts(occurrences: Iterable[Occurrence]) -> Iterator[Part]:
    """Every part of the scans that hold these occurrences."""
    scans = {id(source.scan): source.scan for each in occurrences for source in each.sources}
    return (part for scan in scans.values() for step in scan.steps for part in step.parts)


def _input_folders(source: Source, index: int) -> set[str]:
    inputs = filter(_SETS_FOLDER.match, _step_of(source, index).inputs)
    return {basename(line.partition("=")[2].rstrip("/")).lower() for line in inputs}


def _turns(source: Source) -> dict[int, str]:
    """A name, such as "folder 2", for each step that has the same script and inputs as another."""
    alike = defaultdict(list)
    for index, step in enumerate(source.scan.steps):
        if step.script:
            alike[step.script, step.inputs].append(index)
    twins = (indexes for indexes in alike.values() if len(indexes) > 1)
    return {index: f"folder {turn}" for indexes in twins for turn, index in enumerate(indexes, start=1)}


def _job_words(source: Source) -> set[str]:
    """A log does not show a script's `working-directory`, but its job is often named after it."""
    words = _WORD.findall(f"{source.job.name} {source.job.workflow}".lower())
    return {*words, *(piece for word in words for piece in word.split("-"))}


def keep_only_telling_packages(
    base: Sequence[Occurrence], head: Sequence[Occurrence], renames: Mapping[str, str]
) -> None:
    """Drop each package that tells nothing apart, so that logs, reports and renamed packages agree."""
    if not any(each.printed.package for side in (base, head) for each in side):
        return
    renamed = _renamed_packages(_packages(base), _packages(head), renames)
    seen: dict[Hashable, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for index, side in enumerate((base, head)):
        for one in (each.printed for each in side if not each.source.scan.is_report):
            seen[one.test or one.path][index].add(renamed.get(one.package, one.package))
    for each in (each for side in (base, head) for each in side if each.printed.package):
        olds, news = seen[each.printed.test or each.printed.path]
        is_telling = len(olds) > 1 or len(news) > 1 or len((olds | news) - {""}) > 1
        package = renamed.get(each.printed.package, each.printed.package) if is_telling else ""
        each.printed = each.shown = replace(each.printed, package=package)


def _packages(occurrences: Sequence[Occurrence]) -> set[str]:
    named = {part.package for part in _parts(occurrences)}
    return named.union(each.printed.package for each in occurrences) - {""}


def _renamed_packages(olds: set[str], news: set[str], renames: Mapping[str, str]) -> dict[str, str]:
    """The base's names for packages that the head spells in another way, or has moved."""
    by_ending = {basename(new): new for new in news - olds}
    moves = {
        pair for old, new in renames.items() for pair in zip(old.split("/"), new.split("/"), strict=False)
    }
    endings = {old: new for old, new in moves if old != new}
    spellings = ((old, by_ending.get(endings.get(basename(old), basename(old)))) for old in olds - news)
    return {old: new for old, new in spellings if new}
