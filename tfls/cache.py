"""Results of pure functions that are kept in memory, and let go when the server has time."""

import functools
import gc
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tfls.interning import sweep_interned

_Reading = TypeVar("_Reading")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_forgetting_texts: list[Callable[[], None]] = []
_forgetting_recent: list[Callable[[], None]] = []


def by_text(read: Callable[[str], _Reading]) -> Callable[[str], _Reading]:
    """Remembers what was read from the texts of data files, until `collect_garbage`."""
    cached = functools.lru_cache(maxsize=1024)(read)
    _forgetting_texts.append(cached.cache_clear)
    return cached


def recent(function: _Function) -> _Function:
    """Remembers the latest results of a function of things that are compared by identity, until `forget_recent`."""
    cached = functools.lru_cache(maxsize=8192)(function)
    _forgetting_recent.append(cached.cache_clear)
    return cast(_Function, cached)


def forget_recent() -> None:
    """They hold on to trees that are no longer in use."""
    for forget in _forgetting_recent:
        forget()


def collect_garbage() -> None:
    """Also forgets data files, since each keystroke in one makes another text, whose reading is many times its size."""
    for forget in (*_forgetting_texts, *_forgetting_recent):
        forget()
    gc.collect()
    sweep_interned()
