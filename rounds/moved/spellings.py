"""Gives today's functions and classes the keywords and members that they had in release 1.0."""

import sys
import warnings
from collections.abc import Callable, Mapping
from functools import cache, partial, wraps
from inspect import isfunction, signature
from pkgutil import resolve_name
from typing import Any

from rounds.moved.table import ADAPTERS, KEYWORDS, LOST_MEMBERS, RENAMED


def restore_loaded_classes() -> None:
    """An old function may return a class that its caller never names, so every loaded one is restored."""
    for path in (*RENAMED, *LOST_MEMBERS):
        home, _dot, name = path.rpartition(".")
        if loaded := getattr(sys.modules.get(home), name, None):
            with_old_spellings(loaded)


@cache
def with_old_spellings(found: Any) -> Any:
    """A class is changed in place, so that it stays one class. A function may come back wrapped."""
    if not isinstance(found, type):
        return _with_old_keywords(found, KEYWORDS)
    path = f"{found.__module__}.{found.__name__}"
    renamed = RENAMED.get(path, {})
    for name, member in list(vars(found).items()):
        function = member.__func__ if isinstance(member, classmethod | staticmethod) else member
        if (
            isfunction(function)
            and (wrapped := _with_old_keywords(function, KEYWORDS | renamed)) is not function
        ):
            setattr(found, name, wrapped if member is function else type(member)(wrapped))
    for old, new in renamed.items():
        if not hasattr(found, old):
            setattr(found, old, property(partial(_old_attribute, old, new)))
    if path in LOST_MEMBERS:
        for name, member in vars(resolve_name(f"{ADAPTERS}.{LOST_MEMBERS[path]}")).items():
            if not name.startswith("_"):
                setattr(found, name, member)
    return found


def warn(message: str) -> None:
    warnings.warn(message, DeprecationWarning, stacklevel=3)


def _with_old_keywords(function: Callable[..., Any], changes: Mapping[str, str]) -> Callable[..., Any]:
    parameters = signature(function).parameters
    renamed = {old: new for old, new in changes.items() if new in parameters and old not in parameters}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for old in renamed.keys() & keywords.keys():
            warn(f"The keyword {old} is now {renamed[old]}.")
            keywords[renamed[old]] = keywords.pop(old)
        return function(*arguments, **keywords)

    return call if renamed else function


def _old_attribute(old: str, new: str, instance: object) -> Any:
    warn(f"The attribute {old} is now {new}.")
    return getattr(instance, new)
