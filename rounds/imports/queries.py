"""How a source's files are read, and the imports and uploads that there are."""

import json
from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from itertools import chain, count
from typing import Any, NamedTuple

from django.conf import settings
from django.shortcuts import get_object_or_404

from rounds.actor import Actor
from rounds.core.profile import IGNORE, Profile
from rounds.core.record import Status
from rounds.core.schedule import Schedule
from rounds.ledger.holdings import overlaps
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Hand, Import, Player, Replacement, Round, Source, Upload
from rounds.reading.options import ReadingOptions
from rounds.reading.stop import Stop
from rounds.sources.queries import conventions_of, held_rules
from rules.engine.messages import Message, quote
from rules.engine.named import NamedRules
from rules.queries import find_rules, versions_of

LISTED = 20
# As an upload's `rules`, this sets aside those that its source has. No name of rules has a slash.
WORK_OUT = "/"
# The options of a profile that a flag or a field gives as plain text.
PLAIN_OPTIONS = ("encoding", "date", "date_order", "decimal_mark", "merged_cells", "sheet", "backslashes")


class Confirmation(NamedTuple):
    """What an upload was confirmed with. Later changes to its source or to any rules do not reach it."""

    by: str
    force: bool
    # The name of the rules for rounds that name none.
    rules: str
    # The id of the newest stored rule set. Versions after it are passed over.
    newest_rules: int
    # The encoding that the source had saved, by which one that was chosen for this upload is told.
    usual_encoding: str | None
    log_size: int
    # The account that confirmed it, since nobody replaces a round that they played in.
    user_id: int | None = None
    # What to save on the source, as `change_source` takes it. A new zone takes too long for a request.
    for_source: dict[str, Any] | None = None
    # The rules by room and date, beside those named by `rules`.
    sections: dict[str, Any] | None = None
    # The folder, in the upload's, that has the rounds as they were judged for the preview.
    checked: str = "none"


def reading_of(
    source: Source,
    *,
    rules: NamedRules | Schedule | None = None,
    timezone: str | None = None,
    profile: Mapping[str, Any] | None = None,
    chosen: Mapping[str, Any] | None = None,
) -> ReadingOptions:
    """The source's own profile, under a `profile` from a file, under the options `chosen` for this import."""
    profile, chosen = profile or {}, chosen or {}
    options = layered(source.profile, profile, chosen)
    given = Profile.from_options({"encoding": profile.get("encoding"), **chosen})
    return ReadingOptions(conventions_of(source, rules=rules, timezone=timezone, profile=options), given)


def layered(*profiles: Mapping[str, Any]) -> dict[str, Any]:
    """Each profile's options over those before it.

    A column that a later one fills loses its earlier header.
    """
    options: dict[str, Any] = {}
    for layer in profiles:
        columns = Profile.from_options(layer).columns
        replaced = set(columns.values()) - {IGNORE}
        kept = {theirs: ours for theirs, ours in options.get("columns", {}).items() if ours not in replaced}
        options |= {**layer, "columns": kept | dict(columns)}
    return options


def reading_of_upload(upload: Upload) -> ReadingOptions:
    """An upload has a zone and a profile of its own, in place of the source's."""
    source, confirmed = copy(upload.source), upload.confirmation and Confirmation(**upload.confirmation)
    usual = confirmed.usual_encoding if confirmed else source.profile.get("encoding")
    encoding = upload.profile.get("encoding")
    source.timezone, source.profile = upload.timezone, upload.profile

    @lru_cache(maxsize=256)
    def find(name: str, fingerprint: str | None = None) -> NamedRules:
        return find_rules(name, fingerprint, up_to=confirmed.newest_rules if confirmed else None)

    reading = reading_of(source, chosen={} if encoding == usual else {"encoding": encoding})
    conventions = replace(reading.conventions, find_rules=find)
    if confirmed:
        given: Schedule | None = Schedule.from_options(confirmed.sections or {}, find(confirmed.rules))
    else:
        given = _given_rules(upload)
    is_named = upload.rules not in ("", WORK_OUT)
    conventions = conventions.under(given, named=is_named) if given else conventions.lenient()
    return replace(reading, conventions=conventions, unpacked_limit=settings.LARGEST_UNPACKED_UPLOAD)


def _given_rules(upload: Upload) -> Schedule | None:
    """The rules that hold for an upload. None if they are to be worked out."""
    if upload.rules == WORK_OUT:
        given = None
    else:
        given = Schedule(find_rules(upload.rules)) if upload.rules else held_rules(upload.source)
    if upload.answered is None:
        return given
    answered = Schedule.from_options(upload.answered)
    # The options do not say what the default rules are called.
    is_same = given and given.default.rule_set == answered.default.rule_set
    return replace(answered, default=given.default) if given and is_same else answered


def fingerprint_of(upload: Upload) -> str:
    """It changes with anything that the rounds of an upload are read or judged by."""
    reading = reading_of_upload(upload)
    schedule = reading.conventions.schedule
    rules = schedule and [str(schedule.default), schedule.sections]
    options = [reading.fingerprint, reading.chosen.encoding, rules]
    return sha256(json.dumps(options, sort_keys=True, default=str).encode()).hexdigest()[:32]


def check_not_stored_uncleaned(source: Source, cleaned: Collection[tuple[str, str, str]]) -> None:
    """Stops if a ref or a player is on record as the file spells it, since its clean form would double it."""
    refs, players = (
        {old: new for kind, old, new in cleaned if kind == wanted} for wanted in ("ref", "player")
    )
    in_force = Round.objects.filter(source=source, state__vacated=0)
    found = None
    if refs and (held := in_force.filter(state__ref__in=refs, state__source=source).first()):
        found = held, held.ref, refs[held.ref]
    for player in Player.objects.filter(source=source, name__in=players) if players and not found else ():
        if hand := Hand.objects.filter(player=player, round__state__vacated=0).first():
            found = hand.round, player.name, players[player.name]
            break
    if found is None:
        return
    held, old, new = found
    way_out = (
        Message("Withdraw import %(id)s first: withdraw_rounds --import %(id)s.", id=held.imported_id)
        if held.imported_id
        else Message("Withdraw the rounds that have it first, starting with %(ref)s.", ref=quote(held.ref))
    )
    cause = Message(
        "%(old)s is read as %(new)s, but is on record as it is written, and so would be there twice. "
        "%(way_out)s",
        old=quote(old),
        new=quote(new),
        way_out=way_out,
    )
    raise Stop(cause, code="conflict")


def free_rules_name(source: Source) -> str:
    """A name for the source's rules that no other rules have."""
    stem = f"{source.name[:80]}-rules"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if not versions_of(name).exists())


def withdrawn_of(imported: Import) -> int:
    """How many of its rounds have been withdrawn, and not by a replacement."""
    withdrawn = Round.objects.filter(imported=imported, state__status=Status.WITHDRAWN.value)
    return withdrawn.exclude(pk__in=Replacement.objects.values("replaced")).count()


def get_upload(actor: Actor, upload_id: int) -> Upload:
    uploads = actor.narrow(Upload.objects.select_related("source"), player=None)
    return get_object_or_404(uploads, pk=min(upload_id, LARGEST_ID))


def get_import(actor: Actor, import_id: int) -> Import:
    imports = actor.narrow(Import.objects.select_related("source"), player=None)
    return get_object_or_404(imports, pk=min(import_id, LARGEST_ID))


def waiting_uploads(actor: Actor) -> list[Upload]:
    uploads = actor.narrow(Upload.objects.filter(finished=False), player=None)
    return list(uploads.select_related("source").order_by("-pk")[:LISTED])


def latest_imports(actor: Actor) -> dict[Import, list[int]]:
    """Each with the ids of the other imports that hold some of the same rounds."""
    imports = list(
        actor.narrow(Import.objects.select_related("source"), player=None).order_by("-pk")[:LISTED]
    )
    others = overlaps(imports)
    return {imported: others.get(imported.pk, []) for imported in imports}
