"""`--rules` for the commands that judge logs: a preset, a stored name, or a file with a schedule."""

from rounds.core.schedule import Schedule
from rules.management.rules_option import read_rules_file, resolve_rules, rules_file_named


def resolve_schedule(given: str) -> Schedule:
    path = rules_file_named(given)
    return read_rules_file(path, Schedule.from_options) if path else Schedule.of(resolve_rules(given))
