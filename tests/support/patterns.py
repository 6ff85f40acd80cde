"""Finds every regular expression in `bot`, and the methods that it is used with."""

import ast
import dataclasses
import importlib
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from types import BuiltinMethodType, FunctionType
from typing import NamedTuple

from bot.parsers.base import FactLine, LineParser, _CompiledPattern, _LazyPattern
from bot.parsers.tool import Tool
from bot.scan.runner_lines import Landmark
from tests.support.shared import ROOT

# Of the methods that go on after a match, `findall` stands for all.
_METHODS = {"match": "match", "fullmatch": "fullmatch", "search": "search"} | dict.fromkeys(
    ("findall", "finditer", "sub", "subn", "split"), "findall"
)
# It is fed by our own demo and tests alone.
_UNEXPOSED = "fake_github"


class Use(NamedTuple):
    pattern: str | bytes
    flags: int
    method: str


def uses():
    """Each use of a pattern, with the module that holds it."""
    trees = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
            path.read_bytes()
        )
        for path in sorted((ROOT / "bot").rglob("*.py"))
        if not {_UNEXPOSED, "migrations", "__main__.py"} & set(path.parts)
    }
    scopes = {name: vars(importlib.import_module(name)) for name in trees}
    finder = _Finder()
    for name, tree in trees.items():
        for statement in _statements(tree):
            finder.read_calls(name, statement, scopes[name])
    # Registries are read last, so that a pattern is found in the module that declares it.
    for name in sorted(trees, key=lambda name: "__path__" in scopes[name] or name == "bot.scan.dispatch"):
        for value in _assigned(trees[name], scopes[name]):
            finder.read_value(name, value)
    return finder.found


def _statements(tree):
    return [part for each in tree.body for part in (each.body if isinstance(each, ast.ClassDef) else [each])]


def _assigned(tree, scope):
    statements = (each for each in tree.body if isinstance(each, ast.Assign | ast.AnnAssign))
    names = (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [scope[name.id] for name in names if isinstance(name.ctx, ast.Store) and name.id in scope]


def _source(value):
    if isinstance(value, _LazyPattern | _CompiledPattern):
        return value._arguments
    return (value.pattern, value.flags) if isinstance(value, re.Pattern) else None


def _evaluated(node, scope):
    """The value of an expression that needs only the module's names, or None."""
    if any(isinstance(each, ast.Name) and each.id not in scope for each in ast.walk(node)):
        return None
    return eval(compile(ast.Expression(node), "", "eval"), dict(scope))


class _Finder:
    def __init__(self):
        self.found = {}
        self._seen = {}
        self._called = set()
        # The methods called on local variables: by the variable's name, and by each table in their function.
        self._on_local = defaultdict(set)
        self._beside = defaultdict(set)

    def _add(self, module, pattern, flags, *methods):
        for method in methods if pattern else ():
            self.found.setdefault(Use(pattern, flags, _METHODS[method]), module)

    def read_calls(self, module, statement, scope):
        """Patterns that are written into a call, or whose method is called by name."""
        names, owners, on_locals = [], set(), set()
        for node in ast.walk(statement):
            match node:
                case ast.Call(ast.Attribute(ast.Name("re"), method), [pattern, *_]) if method in _METHODS:
                    flags = (_evaluated(each.value, scope) for each in node.keywords if each.arg == "flags")
                    self._add(module, _evaluated(pattern, scope), next(flags, 0), method)
                case ast.Attribute(ast.Name() | ast.Attribute() as owner, method) if method in _METHODS:
                    owners.add(owner)
                    if source := _source(value := _evaluated(owner, scope)):
                        self._called.add(id(value))
                        self._add(module, *source, method)
                    elif value is None and method != "split":
                        on_locals.add(method)
                        self._on_local[module, ast.unparse(owner)].add(method)
                case ast.Attribute(owner):
                    owners.add(owner)
                case ast.Name(name) if name in scope and node not in owners:
                    names.append(name)
        for name in names if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) else ():
            self._beside[id(scope[name])] |= on_locals or {"search"}

    def read_value(self, module, value, methods=frozenset()):
        """Patterns in tables, declarations and closures. One whose use is unknown counts as searched for."""
        methods = frozenset(methods | self._beside.get(id(value), set()))
        if (id(value), methods) in self._seen:
            return
        self._seen[id(value), methods] = value
        if source := _source(value):
            self._add(module, *source, *(methods or ([] if id(value) in self._called else ["search"])))
        elif isinstance(value, BuiltinMethodType) and (source := _source(value.__self__)):
            self._add(module, *source, value.__name__)
        elif isinstance(value, LineParser | FactLine):
            self._add(module, value.pattern, 0, "fullmatch" if isinstance(value, LineParser) else "search")
        elif isinstance(value, Landmark):
            self._add(module, *_source(value.pattern), "match")
        elif isinstance(value, Tool):
            # Its other patterns are joined in `conventions`, and found there.
            self._add(module, value.command, 0, "search")
            self._add(module, value.flags.stop, 0, "search")
            self._add(module, value.needs_clean_file, 0, "fullmatch")
        elif isinstance(value, FunctionType):
            for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
                self.read_value(module, cell.cell_contents, self._on_local[value.__module__, name])
        else:
            for part in _parts(value):
                self.read_value(module, part, methods)


def _parts(value):
    if isinstance(value, Mapping):
        return [*value.keys(), *value.values()]
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return value if isinstance(value, tuple | list | set | frozenset) else ()
