"""Finds a text on which a pattern takes more than linear time, by counting steps. No clock is read.

Time can grow faster than the text only where one unit can be taken by a repeat, by a later repeat, and
by the way between them. A search counts as a first repeat that takes anything. `_Automaton` lists such
units, heeding no anchor, look-around or possessive. `_Matcher` heeds them all, as `re` does, and counts
its steps on runs of three lengths. The counts of a linear pattern lie exactly on a line.
"""

import re
import string
import sys
from collections import defaultdict, deque
from functools import cache
from itertools import product, repeat
from re import _compiler, _parser
from re import _constants as op
from typing import NamedTuple

# In the order in which they are picked for a text.
ALPHABET = f"a1 {string.ascii_letters}{string.digits}{string.punctuation}\té\0"
ANCHORED = ("match", "fullmatch")
# A repeat with a bound up to this costs a constant. It is modelled with a few turns.
LARGEST_BOUND = 1024
_MODELLED_TURNS = 2
_MOST_STEPS = 200_000
_DEEPEST_CALLS = 100_000
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_CHARACTERS = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)


class SlowText(NamedTuple):
    start: str
    unit: str
    end: str

    def with_run(self, units):
        return self.start + self.unit * units + self.end


def slow_text(pattern, flags, method):
    """A text that makes `method` of the pattern superlinear, or None.

    It holds line feeds only if the pattern speaks of them, since other patterns are given single lines.
    """
    if isinstance(pattern, bytes):
        pattern, flags = pattern.decode("latin-1"), flags | re.ASCII
    tree = _parser.parse(pattern, flags)
    flags = tree.state.flags
    has_lines = flags & (re.MULTILINE | re.DOTALL) or re.search(r"\n|\\n|\(\?[a-z]*[ms][a-z]*:", pattern)
    own = "".join(sorted(char for char in set(pattern) if not char.isascii()))
    alphabet = ALPHABET + own + ("\n" if has_lines else "")
    nodes = _simplified(tree, flags, alphabet)
    matcher = _Matcher(nodes, method)
    suspects = dict.fromkeys(_Automaton(nodes, alphabet, searches=method not in ANCHORED).suspects())
    # Short runs clear most texts. Longer ones clear those whose first turns merely cost less.
    return next((text for text in suspects if matcher.bends(text, 3) and matcher.bends(text, 12)), None)


def _simplified(tree, flags, alphabet):
    """The parsed pattern with its flags applied, and each class as a set of the alphabet's characters."""
    nodes = []
    for kind, value in tree:
        if kind is op.LITERAL and not flags & re.IGNORECASE:
            nodes.append((op.IN, frozenset(chr(value))))
        elif kind in _CHARACTERS:
            nodes.append((op.IN, _members(kind, tuple(value) if kind is op.IN else value, flags, alphabet)))
        elif kind is op.AT:
            nodes.append((kind, _compiled(kind, value, flags)))
        elif kind is op.SUBPATTERN:
            _, added, removed, body = value
            nodes += _simplified(body, (flags | added) & ~removed, alphabet)
        elif kind is op.BRANCH:
            nodes.append((kind, [_simplified(each, flags, alphabet) for each in value[1]]))
        elif kind is op.GROUPREF_EXISTS:
            nodes.append((op.BRANCH, [_simplified(each or (), flags, alphabet) for each in value[1:]]))
        elif kind in _REPEATS:
            least, most, body = value
            most = min(most, least + _MODELLED_TURNS) if most <= LARGEST_BOUND else None
            turns = (least, most, _simplified(body, flags, alphabet))
            is_possessive = kind is op.POSSESSIVE_REPEAT
            nodes.append((op.ATOMIC_GROUP, [(op.MAX_REPEAT, turns)]) if is_possessive else (kind, turns))
        elif kind is op.ATOMIC_GROUP:
            nodes.append((kind, _simplified(value, flags, alphabet)))
        elif kind in (op.ASSERT, op.ASSERT_NOT):
            direction, body = value
            behind = body.getwidth()[0] if direction < 0 else 0
            nodes.append((op.ASSERT, (kind is op.ASSERT, behind, _simplified(body, flags, alphabet))))
        elif kind is op.FAILURE:
            nodes.append((op.IN, frozenset()))
        else:
            assert kind is op.GROUPREF, kind  # Taken as empty: what it repeats has been counted once.
    return nodes


@cache
def _compiled(kind, value, flags):
    return _compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]), flags)


@cache
def _members(kind, value, flags, alphabet):
    return frozenset(_compiled(kind, value, flags).findall(alphabet))


class _Automaton:
    """Has a state for each character of the pattern. State 0 is the start."""

    def __init__(self, nodes, alphabet, *, searches):
        self._alphabet = alphabet
        self._takes = [frozenset(alphabet if searches else "")]
        self._next = [{0} if searches else set()]
        self._loops = {0: None} if searches else {}  # The first states of the unbounded repeats.
        self._nested = set()  # Those in a repeat of more than one character.
        self._add(nodes, {0})
        self._before = defaultdict(set)
        for state, following in enumerate(self._next):
            for each in following:
                self._before[each].add(state)
        self._leading_to = cache(self._states_leading_to)

    def _add(self, nodes, ends):
        """Join the nodes to the states `ends`, and return the states that they end in."""
        for kind, value in nodes:
            if kind is op.IN:
                for state in ends:
                    self._next[state].add(len(self._takes))
                ends = {len(self._takes)}
                self._takes.append(value)
                self._next.append(set())
            elif kind is op.BRANCH:
                ends = set().union(*(self._add(each, ends) for each in value))
            elif kind is op.ATOMIC_GROUP:
                ends = self._add(value, ends)
            elif kind is op.ASSERT and not value[1]:
                self._add(value[2], ends)
            elif kind in _REPEATS:
                ends = self._add_repeat(*value, ends)
        return ends

    def _add_repeat(self, least, most, body, ends):
        for _ in range(least if most is not None else least - 1):
            ends = self._add(body, ends)
        if most is not None:
            for _ in range(most - least):
                ends = ends | self._add(body, ends)
            return ends
        first = len(self._takes)
        lasts = self._add(body, ends)
        heads = sorted({state for end in ends for state in self._next[end] if state >= first})
        for last in lasts - ends:
            self._next[last].update(heads)
        self._loops.update(dict.fromkeys(heads))
        if len(body) > 1 or body[0][0] is not op.IN:
            self._nested.update(range(first, len(self._takes)))
        return lasts if least else lasts | ends

    def suspects(self):
        for early, late in product(self._loops, repeat=2):
            if early not in (self._nested if early == late else self._leading_to(late)):
                continue
            if not (unit := self._spelt((early, early, late), (early, late, late))):
                continue
            start = self._spelt((0,), (early,)) or "" if early else ""
            refused = self._first(frozenset(self._alphabet) - self._takes[late])
            for mark, end in product(("", *self._marks(early, late)), ("", "\0", f"{refused}\0")):
                yield SlowText(start, unit + mark, end)
                yield SlowText(start, unit[:-1] + mark, end)

    def _marks(self, early, late):
        """One character of each kind that both repeats take. An anchor or a look-around may need it."""
        classes = [takes for takes in dict.fromkeys(self._takes) if len(takes) > 2]
        kinds = {}
        for char in filter((self._takes[early] & self._takes[late]).__contains__, self._alphabet):
            kinds.setdefault((char.isalnum(), char == "\n", *(char in each for each in classes)), char)
        return kinds.values()

    def _first(self, chars):
        return next(filter(chars.__contains__, self._alphabet), min(chars, default=""))

    def _spelt(self, origins, goals):
        """The shortest text that leads from each origin to its goal."""
        seen, queue = set(), deque([(origins, "")])
        ways = [self._leading_to(goal) for goal in goals]
        while queue:
            states, text = queue.popleft()
            for following in product(
                *(sorted(self._next[at] & way) for at, way in zip(states, ways, strict=True))
            ):
                if following in seen:
                    continue
                seen.add(following)
                if shared := frozenset.intersection(*(self._takes[state] for state in following)):
                    if following == goals:
                        return text + self._first(shared)
                    queue.append((following, text + self._first(shared)))
        return None

    def _states_leading_to(self, goal):
        states, waiting = {goal}, [goal]
        while waiting:
            earlier = self._before[waiting.pop()] - states
            states |= earlier
            waiting += earlier
        return states


class _TooManyStepsError(Exception):
    pass


class _Matcher:
    """Backtracks as `re` does. Each node becomes a function from an offset to the match's end, or None."""

    def __init__(self, nodes, method):
        self._method = method
        self._text, self._steps = "", 0
        whole = method == "fullmatch"
        self._match = self._chain(nodes, lambda at: None if whole and at < len(self._text) else at)

    def bends(self, text, units):
        depth = sys.getrecursionlimit()
        sys.setrecursionlimit(_DEEPEST_CALLS)
        try:
            short, middle, long = (self._count(text.with_run(units * times)) for times in (2, 4, 6))
        except _TooManyStepsError:
            return True
        finally:
            sys.setrecursionlimit(depth)
        return long - middle > middle - short

    def _count(self, text):
        self._text, self._steps, at = text, 0, 0
        while at <= len(text):
            end = self._match(at)
            if self._method in ANCHORED or (self._method == "search" and end is not None):
                break
            at = max(at + 1, end or 0)
        return self._steps

    def _chain(self, nodes, then):
        for kind, value in reversed(nodes):
            then = self._link(kind, value, then)
        return then

    def _takes(self, chars, at):
        self._steps += 1
        if self._steps > _MOST_STEPS + len(self._text) * LARGEST_BOUND:
            raise _TooManyStepsError
        return self._text[at : at + 1] in chars

    def _link(self, kind, value, then):
        if kind is op.IN:
            return lambda at: then(at + 1) if self._takes(value, at) else None
        if kind is op.AT:
            return lambda at: then(at) if value.match(self._text, at) else None
        if kind is op.BRANCH:
            ways = [self._chain(each, then) for each in value]
            return lambda at: _first_end((way, at) for way in ways)
        if kind is op.ATOMIC_GROUP:
            group = self._chain(value, int)
            return lambda at: None if (end := group(at)) is None else then(end)
        if kind is op.ASSERT:
            wanted, behind, body = value
            look = self._chain(body, int)
            return lambda at: then(at) if (at >= behind and look(at - behind) is not None) == wanted else None
        least, most, body = value
        if most is None and len(body) == 1 and body[0][0] is op.IN:
            return self._run(least, body[0][1], then, greedy=kind is op.MAX_REPEAT)
        return self._repeat(least, most, body, then, greedy=kind is op.MAX_REPEAT)

    def _run(self, least, chars, then, *, greedy):
        """A repeat of one character, which needs no recursion."""

        def offsets(start):
            at = start
            while True:
                if at - start >= least:
                    yield at
                if not self._takes(chars, at):
                    return
                at += 1

        return lambda at: _first_end(zip(repeat(then), reversed([*offsets(at)]) if greedy else offsets(at)))

    def _repeat(self, least, most, body, then, *, greedy):
        turns = []  # Of the turns under way, how many there have been and where the last began.

        def turn(at, done):
            turns.append((done + 1, at))
            end = once(at)
            turns.pop()
            return end

        def step(at, done):
            if done < least:
                return turn(at, done)
            if done == most:
                return then(at)
            end = turn(at, done) if greedy else then(at)
            if end is None:
                return then(at) if greedy else turn(at, done)
            return end

        def again(at):
            done, began = last = turns.pop()
            end = then(at) if at == began and done >= least else step(at, done)
            turns.append(last)
            return end

        once = self._chain(body, again)
        return lambda at: step(at, 0)


def _first_end(tries):
    for way, at in tries:
        if (end := way(at)) is not None:
            return end
    return None
