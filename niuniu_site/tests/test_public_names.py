"""Everything that 1.0 offered under `rules` and `rounds.models` is still there, with the same parameters."""

import re
from functools import reduce
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path

import pytest

LISTED = (Path(__file__).parent / "names_1.0.txt").read_text()
NAMES = {module: names.split() for module, names in re.findall(r"^([\w.]+)(.*(?:\n .*)*)", LISTED, re.M)}


def takes(function, old_parameters):
    """Whether the old parameters are in their places, and every new one has a default."""
    by_place, _star, by_name = (re.findall(r"\w+", part) for part in old_parameters.partition("*"))
    now = {
        name: given for name, given in signature(function).parameters.items() if name not in ("self", "cls")
    }
    added = [given for name, given in now.items() if name not in by_place + by_name]
    optional = all(given.default is not Parameter.empty or "*" in str(given) for given in added)
    return list(now)[: len(by_place)] == by_place and set(by_name) <= set(now) and optional


@pytest.mark.parametrize("module", NAMES)
def test_its_names_stay(module):
    imported, broken = import_module(module), []
    for entry in NAMES[module]:
        path, _bracket, parameters = entry.partition("(")
        try:
            found = reduce(getattr, path.split("."), imported)
        except AttributeError:
            broken.append(entry)
        else:
            if parameters and not takes(found, parameters):
                broken.append(entry)
    assert broken == []
