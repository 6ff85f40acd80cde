"""Building an index once for all the legs of a matrix that would give the same one."""

from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def shared(build: Callable[[K], V]) -> Callable[[K], V]:
    """Like `functools.cache`, but a result is kept only while it is in use."""
    in_use: WeakValueDictionary[K, V] = WeakValueDictionary()

    def find(key: K) -> V:
        if (result := in_use.get(key)) is None:
            result = in_use[key] = build(key)
        return result

    return find
