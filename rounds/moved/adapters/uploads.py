"""An upload that its caller takes forward, with no worker, and under no rules but those that were chosen."""

import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db.models import F, Max

from rounds.actor import Actor, require
from rounds.diagnosis.diagnose import Diagnosis, diagnose
from rounds.imports import services
from rounds.imports.preview import UploadPreview, fingerprint_of
from rounds.imports.queries import Confirmation, reading_of_upload
from rounds.imports.reading.stop import Stop
from rounds.imports.tasks import ORIGINAL
from rounds.models import Checkpoint, Upload
from rounds.moved.adapters.importing import Importer, Progress, Stage
from rounds.moved.adapters.reading import FileState, Scratch, drafts_of
from rounds.sources.services import change_source
from rules import RulesError
from rules.engine.messages import Message
from rules.models import RuleVersion
from rules.services import add_rules

DIAGNOSED_ROUNDS = 5000


@dataclass
class UploadState:
    fingerprint: str
    progress: Progress
    stopped: Message | None = None
    option: str | None = None
    diagnosis: Diagnosis | None = None

    @property
    def is_working(self) -> bool:
        return not self.stopped and self.progress.stage not in (Stage.CHECKED, Stage.DONE)


@dataclass
class OpenUpload:
    state: UploadState
    importer: Importer
    scratch: Scratch
    upload: Upload

    def save(self) -> None:
        upload, state, checked = self.upload, self.state, self.importer.checked
        if state.progress.stage is Stage.DONE:
            upload.imported_id, upload.finished, upload.preview = state.progress.import_id, True, None
            upload.save(update_fields=["imported", "finished", "preview"])
            shutil.rmtree(upload.path, ignore_errors=True)
            return
        if checked:
            preview = UploadPreview.of(checked, self.importer.reading, upload).to_json()
            # The new turn drops any check that the worker has yet to finish.
            Upload.objects.filter(pk=upload.pk, confirmation__isnull=True).update(
                preview=preview,
                profile=upload.profile,
                found_rules="",
                replace_because="",
                job="",
                turn=F("turn") + 1,
            )
        if state.diagnosis:
            _diagnosis_path(upload, state.fingerprint).write_bytes(pickle.dumps(state.diagnosis))


@contextmanager
def open_upload(upload: Upload) -> Iterator[OpenUpload]:
    try:
        file = (upload.path / ORIGINAL).open("rb")
    except FileNotFoundError:
        raise services.UploadGone from None
    with file, Scratch() as scratch:
        upload.refresh_from_db()
        if not upload.confirmation:
            # Release 1.0 neither worked out rules by itself nor replaced rounds.
            upload.found_rules = upload.replace_because = ""
        reading = reading_of_upload(upload)
        state = _state_of(upload, fingerprint_of(reading, upload.replace_because))
        importer = Importer(
            source=upload.source, file=file, reading=reading, scratch=scratch, progress=state.progress
        )
        yield OpenUpload(state, importer, scratch, upload)


def advance_upload(*, upload: Upload, actor: Actor) -> UploadState:
    """Does the whole check or, once the upload is confirmed, the whole recording."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        state = opened.state
        # One that was confirmed in the browser is the worker's.
        if not state.is_working or upload.job == Upload.Job.RECORD:
            return state
        try:
            if state.progress.stage is Stage.RECORDING:
                opened.importer.record_some(actor=actor)
            else:
                opened.importer.check_some()
        except Stop as stop:
            state.stopped, state.option = stop.cause, stop.attr
        opened.save()
    return state


def confirm_upload(*, upload: Upload, seen: str, force: bool, actor: Actor) -> None:
    """`seen` is the fingerprint of the preview that was agreed to. A second click changes nothing."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        if seen != opened.state.fingerprint:
            raise _stale()
        if not upload.confirmation:
            upload.imported = opened.importer.confirm(actor=actor, name=upload.name, force=force)
            upload.confirmation = Confirmation(
                by=actor.by,
                force=force,
                rules=opened.importer.reading.conventions.rules.name,
                newest_rules=RuleVersion.objects.aggregate(newest=Max("pk"))["newest"] or 0,
                usual_encoding=upload.source.profile.get("encoding"),
                log_size=Checkpoint.objects.get(source=upload.source).size,
            )._asdict()
            upload.save(update_fields=["imported", "confirmation", "found_rules", "replace_because"])


def diagnose_upload(*, upload: Upload, actor: Actor) -> None:
    require(actor.is_operator)
    with open_upload(upload) as opened:
        if opened.state.progress.stage is Stage.CHECKED:
            drafts = drafts_of(opened.importer.rounds, any_play=True)
            opened.state.diagnosis = diagnose(islice(drafts, DIAGNOSED_ROUNDS))
            opened.save()


def adopt_diagnosis(*, upload: Upload, name: str, remember: bool, actor: Actor) -> None:
    """Store the diagnosed rules under a name, and read the file again under them."""
    require(actor.is_operator)
    with open_upload(upload) as opened:
        diagnosis = opened.state.diagnosis
    if diagnosis is None:
        raise _stale()
    rules = add_rules(name=name, rule_set=diagnosis.rule_set, by=actor.by).name
    services.change_reading(
        upload=upload,
        rules=rules,
        timezone=upload.timezone,
        profile=upload.profile,
        remember=False,
        actor=actor,
    )
    if remember:
        change_source(source=upload.source, actor=actor, rules=rules)


def _state_of(upload: Upload, fingerprint: str) -> UploadState:
    preview, progress = UploadPreview.from_json(upload.preview), Progress(FileState(upload.name))
    if not upload.confirmation and (upload.job or preview.fingerprint != fingerprint):
        return UploadState(fingerprint, progress)
    state = UploadState(preview.fingerprint, progress, preview.stopped, preview.option)
    progress.file.encoding, progress.file.header = preview.summary.encoding, preview.header
    progress.preview, progress.first_rounds = preview.summary, preview.records()
    progress.doubt_cause = preview.doubt
    if upload.confirmation:
        progress.stage, progress.import_id = Stage.RECORDING, upload.imported_id
    elif not preview.stopped:
        progress.file.copied, progress.stage, progress.share = True, Stage.CHECKED, 1
        with suppress(FileNotFoundError):
            # Only this module writes it, in the folder that also holds the site's keys.
            state.diagnosis = pickle.loads(_diagnosis_path(upload, fingerprint).read_bytes())
    return state


def _diagnosis_path(upload: Upload, fingerprint: str) -> Path:
    return upload.path / f"diagnosis.{fingerprint}"


def _stale() -> RulesError:
    return RulesError("conflict", Message("The options have changed since that preview. Check this one."))
