"""`--rules`: a preset, a stored name, or a file."""

import os
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.db import connection

from rules import RulesError, RuleSet
from rules.engine.exact_json import read_json
from rules.engine.messages import Message
from rules.engine.named import FILE_SUFFIXES, NamedRules
from rules.engine.presets import LATER_PRESETS, PRESETS
from rules.management.base import prepare_database
from rules.queries import find_rules


def resolve_rules(given: str) -> NamedRules:
    if given in LATER_PRESETS and not _has_database():
        return NamedRules(given, 1, RuleSet.preset(given))
    if given not in PRESETS:
        path = Path(given)
        if path.suffix.lower() in FILE_SUFFIXES or os.path.isfile(given):  # noqa: PTH113 (Path raises on a long name)
            return NamedRules.of(read_rules_file(path))
        prepare_database()
    return find_rules(given)


def _has_database() -> bool:
    """Only a database can hold rules that had a preset's name first, and none should be made to find out."""
    if connection.vendor != "sqlite" or connection.connection is not None:
        return True
    return Path(connection.settings_dict["NAME"]).exists()


def read_rules_file(path: Path) -> RuleSet:
    options = read_options_file(path)
    try:
        return RuleSet.from_options(options)
    except RulesError as error:
        raise _in_file(path, error.message) from None


def read_options_file(path: Path) -> Any:
    """TOML, or JSON if the name says so."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return read_json(text) if path.suffix.lower() == ".json" else tomllib.loads(text, parse_float=Decimal)
    except UnicodeDecodeError:
        raise _in_file(path, Message("Save this file as UTF-8.")) from None
    except RulesError as error:
        raise _in_file(path, error.message) from None
    except (ValueError, RecursionError) as error:
        raise _in_file(path, Message("Not valid TOML: %(cause)s.", cause=error)) from None


def _in_file(path: Path, cause: Message) -> RulesError:
    return RulesError("malformed", Message("%(place)s: %(cause)s", place=path, cause=cause))
