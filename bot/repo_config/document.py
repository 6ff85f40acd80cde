"""A settings file's bytes to YAML nodes.

Nodes keep their lines and their text as typed, so `off` and `1.10` stay words, and no alias is expanded.
"""

import yaml

from bot.encoding import decode, mend
from bot.limits import MAX_CONFIG_BYTES, in_words

_NULL = "tag:yaml.org,2002:null"


class BrokenFileError(Exception):
    def __init__(self, line: int, words: str, *quoted: str) -> None:
        super().__init__(words)
        self.line = line
        self.words = words
        self.quoted = quoted


class _Loader(yaml.SafeLoader):
    def compose_scalar_node(self, anchor: dict[object, yaml.Node]) -> yaml.ScalarNode:
        """In double quotes, an escape can spell half a surrogate pair."""
        node = super().compose_scalar_node(anchor)
        node.value = mend(node.value)
        return node


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.tag == _NULL


def read_document(data: bytes) -> yaml.Node | None:
    """The file's root, or None when it holds nothing."""
    if len(data) > MAX_CONFIG_BYTES:
        raise BrokenFileError(1, f"the file is larger than the limit of {in_words(MAX_CONFIG_BYTES)}")
    # YAML takes neither tabs nor the no-break spaces of a web page as white space.
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").expandtabs(2)
    try:
        roots = [root for root in yaml.compose_all(text, _Loader) if not is_null(root)]
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BrokenFileError(line, "YAML does not allow the character {}", text[error.position]) from error
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, last_line=text.rstrip().count("\n") + 1) from error
    except RecursionError as error:
        raise BrokenFileError(1, "its brackets or lists are nested too deeply") from error
    except (ValueError, OverflowError) as error:
        raise BrokenFileError(1, "it holds an escape or a number that is out of range") from error
    if len(roots) > 1:
        raise BrokenFileError(line_of(roots[1]), "a second document follows {}", "---")
    return roots[0] if roots else None


def _syntax_error(error: yaml.MarkedYAMLError, *, last_line: int) -> BrokenFileError:
    # For a bracket or quote left open, the problem is only noticed at the file's end.
    left_open = "stream" in str(error.problem) or "simple key" in str(error.context)
    mark = (error.context_mark if left_open else None) or error.problem_mark
    line = min(mark.line + 1, last_line) if mark else 1
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if "alias" in cause:
        return BrokenFileError(line, "a glob that starts with {} must be in quotes, as in {}", "*", '"*.c"')
    return BrokenFileError(line, "this is not valid YAML ({})", cause)
