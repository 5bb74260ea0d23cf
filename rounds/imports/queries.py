"""How a source's files are read, and the imports that have been made."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from django.shortcuts import get_object_or_404

from rounds.actor import Actor
from rounds.core.profile import IGNORE, Profile
from rounds.imports.reading.options import Reading
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Import, Source, Upload
from rounds.sources.queries import conventions_of
from rules.engine.named import NamedRules
from rules.queries import find_rules

LISTED = 20
LARGEST_UPLOAD = 100 << 20
LARGEST_UNPACKED = 1 << 30


def reading_of(
    source: Source,
    *,
    rules: NamedRules | None = None,
    timezone: str | None = None,
    profile: Mapping[str, Any] | None = None,
    chosen: Mapping[str, Any] | None = None,
) -> Reading:
    """The source's own profile, under a `profile` from a file, under the options `chosen` for this file."""
    layers = [source.profile, {} if profile is None else profile, chosen or {}]
    options: dict[str, Any] = {}
    for layer in layers:
        columns = Profile.from_options(layer).columns
        replaced = set(columns.values()) - {IGNORE}
        kept = {theirs: ours for theirs, ours in options.get("columns", {}).items() if ours not in replaced}
        options |= {**layer, "columns": kept | dict(columns)}
    conventions = conventions_of(source, rules=rules, timezone=timezone, profile=options)
    return Reading(conventions, Profile.from_options(chosen or {}))


def reading_of_upload(upload: Upload) -> Reading:
    """An upload has a zone and a profile of its own, in place of the source's."""
    source = copy(upload.source)
    source.timezone, source.profile = upload.timezone, upload.profile
    encoding = upload.profile.get("encoding")
    chosen = {} if encoding == upload.source.profile.get("encoding") else {"encoding": encoding}
    reading = reading_of(source, rules=find_rules(upload.rules) if upload.rules else None, chosen=chosen)
    return replace(reading, unpacked_limit=LARGEST_UNPACKED)


def get_upload(actor: Actor, upload_id: int) -> Upload:
    uploads = actor.narrow(Upload.objects.select_related("source"), player=None)
    return get_object_or_404(uploads, pk=min(upload_id, LARGEST_ID))


def get_import(actor: Actor, import_id: int) -> Import:
    imports = actor.narrow(Import.objects.select_related("source"), player=None)
    return get_object_or_404(imports, pk=min(import_id, LARGEST_ID))


def waiting_uploads(actor: Actor) -> list[Upload]:
    uploads = actor.narrow(Upload.objects.filter(finished=False), player=None)
    return list(uploads.select_related("source").order_by("-pk")[:LISTED])


def latest_imports(actor: Actor) -> list[Import]:
    return list(actor.narrow(Import.objects.select_related("source"), player=None).order_by("-pk")[:LISTED])
