"""An import from the browser. There is no job queue: each request takes it a few short steps further."""

import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any

from django.utils.timezone import now

from rounds.actor import Actor, require
from rounds.diagnosis.diagnose import diagnose
from rounds.imports.importer import Phase
from rounds.imports.queries import reading_of_upload
from rounds.imports.reading.file import drafts_of
from rounds.imports.reading.stop import Stop
from rounds.imports.upload_state import ORIGINAL, UploadGone, UploadState, open_upload
from rounds.models import Source, Upload
from rounds.sources.services import change_source
from rules import RulesError
from rules.engine.messages import Message, printable
from rules.services import add_rules

SECONDS_A_REQUEST = 1.0
DIAGNOSED_ROUNDS = 5000
KEPT_FOR = timedelta(days=7)


def receive_upload(*, source: Source, name: str, content: Iterable[bytes], actor: Actor) -> Upload:
    require(actor.is_operator)
    for forgotten in Upload.objects.filter(finished=False, at__lt=now() - KEPT_FOR):
        discard_upload(upload=forgotten, actor=actor)
    upload = Upload(
        source=source,
        name=printable(name)[:255],
        by=actor.by,
        timezone=source.timezone,
        profile=source.profile,
    )
    upload.path.mkdir(mode=0o700, parents=True)
    try:
        with (upload.path / ORIGINAL).open("wb") as file:
            file.writelines(content)
        upload.save()
    except BaseException:
        shutil.rmtree(upload.path, ignore_errors=True)
        raise
    return upload


def advance_upload(*, upload: Upload, actor: Actor) -> UploadState:
    require(actor.is_operator)
    with open_upload(upload) as opened:
        state, deadline = opened.state, time.monotonic() + SECONDS_A_REQUEST
        while state.is_working:
            try:
                if state.progress.stage is Phase.RECORDING:
                    opened.importer.record_some(actor=actor)
                else:
                    opened.importer.check_some()
            except Stop as stop:
                state.stopped, state.option = stop.cause, stop.attr
            opened.save()
            if time.monotonic() >= deadline:
                break
        if state.progress.stage is Phase.DONE:
            upload.imported_id, upload.finished = state.progress.import_id, True
            upload.save(update_fields=["imported", "finished"])
            shutil.rmtree(upload.path, ignore_errors=True)
    return state


def change_reading(
    *, upload: Upload, rules: str, timezone: str, profile: Mapping[str, Any], remember: bool, actor: Actor
) -> None:
    """The file is then read again. With `remember`, the source's later files and rounds are read so too."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        _require_unconfirmed(opened.state)
        upload.rules, upload.timezone, upload.profile = rules, timezone, dict(profile)
        reading_of_upload(upload)  # raises if an option is wrong
        if remember:
            lasting = {name: value for name, value in profile.items() if name != "sheet"}
            change_source(
                source=upload.source, actor=actor, timezone=timezone, rules=rules or None, profile=lasting
            )
        upload.save(update_fields=["rules", "timezone", "profile"])


def confirm_upload(*, upload: Upload, seen: str, force: bool, actor: Actor) -> None:
    """`seen` is the fingerprint of the preview that was agreed to. A second click changes nothing."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        if seen != opened.state.fingerprint:
            raise RulesError(
                "conflict", Message("The options have changed since that preview. Check this one.")
            )
        if opened.state.progress.import_id is None:
            upload.imported = opened.importer.confirm(actor=actor, name=upload.name, force=force)
            upload.save(update_fields=["imported"])
            opened.save()


def diagnose_upload(*, upload: Upload, actor: Actor) -> None:
    """From the first rounds only, to fit in a request. The preview under the result then checks them all."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        if opened.state.progress.stage is Phase.CHECKED:
            drafts = drafts_of(opened.importer.rounds, any_play=True)
            opened.state.diagnosis = diagnose(islice(drafts, DIAGNOSED_ROUNDS))
            opened.save()


def adopt_diagnosis(*, upload: Upload, name: str, remember: bool, actor: Actor) -> None:
    """Store the diagnosed rules under a name, and read the file again under them."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        _require_unconfirmed(opened.state)
        if opened.state.diagnosis is None:
            raise RulesError(
                "conflict", Message("The options have changed since that preview. Check this one.")
            )
        upload.rules = add_rules(name=name, rule_set=opened.state.diagnosis.rule_set, by=actor.by).name
        upload.save(update_fields=["rules"])
        if remember:
            change_source(source=upload.source, actor=actor, rules=upload.rules)


def discard_upload(*, upload: Upload, actor: Actor) -> None:
    """Whatever it has recorded so far stays recorded."""
    require(actor.is_operator)
    with suppress(UploadGone), open_upload(upload):
        shutil.rmtree(upload.path, ignore_errors=True)
    upload.delete()


def _require_unconfirmed(state: UploadState) -> None:
    if state.progress.import_id:
        raise RulesError("conflict", Message("This import has begun, so its options can no longer change."))
