"""Which function each line of a patch lies in, as far as the patch shows."""

from functools import cache

from bot.diff.changes import Changes
from bot.diff.syntax import LONGEST_LINE, function_defined

_LONGEST_SIGNATURE = 16


class Outline:
    """One side of a patch."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._homes = cache(self._find_homes)
        self.redefined = cache(self._find_redefined)
        self.partly_kept = cache(self._find_partly_kept)

    def home(self, path: str, line: int) -> str | None:
        """The name of the function that holds the line, or that it defines."""
        return self._homes(path).get(line)

    def signature(self, path: str, line: int) -> str | None:
        """The definition of a function up to this line, on one line, if the line is part of it."""
        text = self._changes.code(path, line)[:LONGEST_LINE].strip()
        for above in range(line - 1, line - _LONGEST_SIGNATURE, -1):
            before = self._changes.code(path, above)[:LONGEST_LINE].strip()
            if not before.endswith(("(", ",")):
                break
            text = before + text
        return text if function_defined(text) else None

    def _find_redefined(self, path: str) -> set[str | None]:
        """The functions whose first line the other commit lacks."""
        return {function_defined(text) for block in self._changes.blocks(path) for text in block}

    def _find_partly_kept(self, path: str) -> set[str]:
        """The functions that have a line of code which the other commit has too."""
        changes = self._changes
        return {
            home
            for line, home in self._homes(path).items()
            if not changes.touches(path, line) and any(map(str.isalnum, changes.code(path, line)))
        }

    def _find_homes(self, path: str) -> dict[int, str]:
        homes = {}
        for heading, lines in self._changes.excerpts(path):
            # Git heads a hunk with the last line before it that is not indented.
            outer = function_defined(heading)
            around = [(0, outer)] if outer else []
            for number, text in lines:
                code = text.lstrip()
                indent = len(text) - len(code)
                # Braces and the end of a long signature stand at the function's own depth.
                while around and code and code[0] not in "{)#" and indent <= around[-1][0]:
                    around.pop()
                if ("(" in code or code.startswith("def ")) and (name := function_defined(code)):
                    around.append((indent, name))
                if around:
                    homes[number] = around[-1][1]
        return homes
