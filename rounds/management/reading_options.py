"""The options that say how a file of rounds is read, for every command that reads one."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import OutputWrapper

from rounds.checking.check import check_files, plain_reading
from rounds.checking.findings import Findings
from rounds.core.profile import Profile
from rounds.core.schedule import Schedule, as_json
from rounds.core.times import DATE_ORDERS
from rounds.imports.queries import PLAIN_OPTIONS, layered, reading_of
from rounds.ledger.cores import on_every_core
from rounds.management.progress import progress_line
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.reading.files import opened
from rounds.reading.layouts import shipped_profiles
from rounds.reading.options import ReadingOptions
from rounds.sources.queries import find_source
from rules import RulesError
from rules.engine.card_codes import SCHEMES
from rules.engine.exact_json import read_json
from rules.engine.messages import Message, listing, quote
from rules.management.base import prepare_database
from rules.management.rules_option import read_options_file, read_rules_file, resolve_rules, rules_file_named


def add_reading_options(parser: ArgumentParser, *, source: str | None = DEFAULT_SOURCE) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="tables, workbooks, JSON, logs or SQL dumps; plain, compressed or in an archive",
    )
    add("--source", default=source, help="whose rounds these are; its rules, zone and profile apply")
    add("--rules", help="a preset, a stored name or a TOML file, for rounds that name none")
    add("--timezone", help="the zone of times without an offset, such as Asia/Shanghai")
    add_profile_option(parser)
    schemes = "; ".join(f"{name} ({codes.example})" for name, codes in SCHEMES.items())
    add("--card-codes", metavar="SCHEME", help=f"for cards as numbers: {schemes}; or keys as JSON")
    add("--type-codes", metavar="CODES", help='for types as numbers: classic, or JSON like {"-1": "no_niu"}')
    add("--encoding", help="such as gbk or big5")
    add("--date", metavar="YYYY-MM-DD", help="the day on which a log without times was played")
    add("--date-order", choices=DATE_ORDERS, help="for dates like 03/04/2026")
    add(
        "--decimal-mark",
        choices=(".", ","),
        metavar="MARK",
        help="a point or a comma, for amounts like 1.480",
    )
    add(
        "--column",
        action="append",
        type=_pair,
        metavar="THEIRS=OURS",
        help="read a header or a path as one of our columns: coins=paid, room+round=round, name=ignore",
    )
    add(
        "--merged-cells",
        choices=("within", "across"),
        help="across: a blank date or table at the top of a round repeats the round above",
    )
    add("--sheet", help="read only this sheet of a workbook, or this table of a SQL dump")
    add("--backslashes", choices=("escape", "plain"), help="escape: two stand for one, as MySQL writes them")


def add_profile_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile", help=f"a reading profile: a TOML file, or {', '.join(shipped_profiles())}"
    )


def read_profile(given: str | Path) -> dict[str, Any]:
    if str(given) in shipped_profiles():
        return shipped_profiles()[str(given)].options
    if not Path(given).suffix and not Path(given).exists():
        message = Message(
            "There is no file or profile %(name)s. The profiles that ship are %(shipped)s.",
            name=quote(given),
            shipped=listing(shipped_profiles()),
        )
        raise RulesError("not_found", message, "profile")
    options = read_options_file(Path(given))
    if isinstance(options, dict):
        # A user may start from a copy of a shipped profile.
        options.pop("recognised_by", None)
    Profile.from_options(options)
    # A source keeps its profile as JSON, which has no exact fractions, so they become text.
    return as_json(options)


def resolve_schedule(given: str) -> Schedule:
    """`--rules` is a preset, a stored name, or a file that may hold rules by room and date."""
    path = rules_file_named(given)
    return read_rules_file(path, Schedule.from_options) if path else Schedule(resolve_rules(given))


def paths_of(options: Mapping[str, Any]) -> list[Path]:
    """`call_command` may be given one file by keyword."""
    given = options["file"]
    return list(map(Path, given if isinstance(given, list | tuple) else [given]))


def read_reading_options(options: Mapping[str, Any]) -> tuple[Source, ReadingOptions, dict[str, Any]]:
    """The source, the reading and its profile's options. Only a `--source` makes this open the database."""
    source = Source()
    if options["source"]:
        prepare_database()
        source = find_source(options["source"])
    chosen = {name: options[name] for name in PLAIN_OPTIONS if options[name]}
    for name in ("card_codes", "type_codes"):
        if given := options[name]:
            chosen[name] = read_json(given) if given.lstrip().startswith("{") else given
    chosen["columns"] = dict(options["column"] or ())
    profile = read_profile(options["profile"]) if options["profile"] else {}
    rules = resolve_schedule(options["rules"]) if options["rules"] else None
    reading = reading_of(source, rules=rules, timezone=options["timezone"], profile=profile, chosen=chosen)
    if not options["source"]:
        presets_only = plain_reading().conventions.find_rules
        reading = replace(reading, conventions=replace(reading.conventions, find_rules=presets_only))
    return source, reading, layered(source.profile, profile, chosen)


def audit_files(
    paths: list[Path], stderr: OutputWrapper, reading: ReadingOptions, profile: Mapping[str, Any], **how: Any
) -> Findings:
    """`check_files` as a command runs it: on every core, and showing its progress."""
    with opened(paths) as files, progress_line(stderr) as show:
        return check_files(
            files=files, reading=reading, options=profile, spread=on_every_core, show_progress=show, **how
        )


def _pair(given: str) -> tuple[str, str]:
    theirs, equals, ours = given.rpartition("=")
    if not (theirs.strip() and equals):
        raise ArgumentTypeError(f"write the file's header, = and our column, like coins=paid, not {given!r}")
    return theirs.strip(), ours.strip().lower()
