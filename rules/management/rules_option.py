"""`--rules`, which is a preset, a stored name or a file, and the commands that only ask about those rules."""

import os
import tomllib
from argparse import ArgumentParser
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from rules import Classification, RulesError, RuleSet
from rules.engine.card_codes import SCHEMES
from rules.engine.exact_json import read_json
from rules.engine.messages import Message
from rules.engine.named import FILE_SUFFIXES, NamedRules
from rules.engine.options import SCHEDULE_KEYS
from rules.engine.presets import LATER_PRESETS, PRESETS
from rules.management.base import ProductCommand, has_database, prepare_database
from rules.queries import find_rules
from rules.wording import explain_hand, type_name

Rules = TypeVar("Rules")


def resolve_rules(given: str) -> NamedRules:
    # Only a database can hold rules that had a preset's name first, and none should be made to find out.
    if given in LATER_PRESETS and not has_database():
        return NamedRules.preset(given)
    if path := rules_file_named(given):
        return NamedRules.of(read_rules_file(path, one_rule_set))
    if given not in PRESETS:
        prepare_database()
    return find_rules(given)


def rules_file_named(given: str) -> Path | None:
    path = Path(given)
    is_file = path.suffix.lower() in FILE_SUFFIXES or os.path.isfile(given)  # noqa: PTH113 (Path raises on a long name)
    return path if is_file and given not in PRESETS else None


def one_rule_set(options: object) -> RuleSet:
    """A file that `check_log` saved will do, if it has the same rules for every round."""
    if isinstance(options, dict):
        if options.get("menu") or options.get("override"):
            message = Message(
                "It has rules by room or date, and one rule set is needed here. Leave out the sections "
                "[[menu]] and [[override]]."
            )
            raise RulesError("malformed", message)
        options = {key: value for key, value in options.items() if key not in SCHEDULE_KEYS}
    return RuleSet.from_options(options)


def read_rules_file(path: Path, read: Callable[[object], Rules]) -> Rules:
    options = read_options_file(path)
    try:
        return read(options)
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


class JudgingCommand(ProductCommand):
    """A question about the rules. It opens the database only to look up a stored name."""

    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rules", default="classic", help="a preset, a stored name or a TOML file")
        parser.add_argument(
            "--card-codes", metavar="SCHEME", help=f"where cards are numbers: {', '.join(SCHEMES)}"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON document")


def hand_line(classification: Classification, rules: RuleSet) -> str:
    hand, hand_type = classification
    names = " ".join(dict.fromkeys([type_name(hand_type), hand_type.chinese]))
    return f"{hand}: {names} (×{rules.multipliers[hand_type]})\n  {explain_hand(classification, rules)}"
