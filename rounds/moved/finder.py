"""The import hook that answers for the modules of release 1.0."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from inspect import isfunction
from types import ModuleType
from typing import Any

from rounds.moved.spellings import restore_loaded_classes, warn, with_old_spellings
from rounds.moved.table import ADAPTERS, MOVED


class OldPaths:
    """It makes up the modules that are gone, and adds the old names to those that remain."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _RemainingModule(name, spec.origin)
            return spec
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _add_old_names(module)
        vars(module)["__all__"] = list(MOVED[module.__name__])


class _RemainingModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)


def _add_old_names(module: ModuleType) -> None:
    names, old = vars(module), module.__name__
    names["__getattr__"] = partial(_look_up, old)
    for name, place in MOVED[old].items():
        # Such a name has not moved, and only one of its keywords has changed.
        if place == (old, name):
            names[name] = with_old_spellings(names[name])
    # `admin` was a package, and the modules in it can only be imported from one.
    if any(other.startswith(f"{old}.") for other in MOVED):
        names.setdefault("__path__", [])


def _look_up(old: str, name: str) -> Any:
    if name not in MOVED[old]:
        raise AttributeError(f"module {old!r} has no attribute {name!r}")
    module, new_name = MOVED[old][name]
    if module.startswith(ADAPTERS):
        warn(f"{old}.{name} is kept only for programs written against release 1.0.")
    else:
        warn(f"{old}.{name} is now {module}.{new_name}.")
    found = getattr(import_module(module), new_name)
    restore_loaded_classes()
    return with_old_spellings(found) if isinstance(found, type) or isfunction(found) else found
