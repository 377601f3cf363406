"""The ways to look at the disk whose answers a cached result may rest on. The cache can have no other one called."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

_Search = TypeVar("_Search", bound=Callable[..., Any])

SEARCHES: dict[str, Callable[..., Any]] = {}


def search(function: _Search) -> _Search:
    """It must only read, and be in a file that is loaded with `WorkspaceFiles`."""
    assert function.__qualname__ not in SEARCHES
    SEARCHES[function.__qualname__] = function
    return function


@search
def is_folder(path: Path) -> bool:
    return os.path.isdir(path)


@search
def is_link(path: Path) -> bool:
    return os.path.islink(path)


@search
def is_entry(path: Path) -> bool:
    """Whether a folder lists it, though it may be a link to nothing."""
    return os.path.lexists(path)
