"""What an operator does with an upload. Each step only notes a job, which the worker then runs."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils.timezone import now

from rounds.actor import Actor, require
from rounds.core.schedule import Schedule, as_json
from rounds.imports.preview import Preview
from rounds.imports.queries import WORK_OUT, Confirmation, fingerprint_of, free_rules_name, reading_of_upload
from rounds.imports.tasks import KEPT_FOR, ORIGINAL, check_upload, job_of, preview_of, record_upload
from rounds.jobs.odds import request_odds
from rounds.models import Checkpoint, Source, Upload
from rounds.sources.queries import find_source
from rounds.sources.services import add_source, change_source
from rules import RulesError
from rules.engine.messages import Message, printable, quote
from rules.engine.named import NamedRules, read_rules_name
from rules.engine.values import read_reason
from rules.models import RuleVersion
from rules.queries import versions_of
from rules.services import add_rules


class UploadGone(RulesError):
    def __init__(self) -> None:
        super().__init__("not_found", Message("This file is no longer on the server. Upload it again."))


def source_named(*, name: str, actor: Actor) -> Source:
    """It is added unless it exists, as it does when a form is sent twice."""
    try:
        return add_source(name=name, actor=actor)
    except RulesError as error:
        if error.code != "conflict":
            raise
    return find_source(name)


def receive_upload(
    *,
    source: Source,
    name: str,
    content: Iterable[bytes],
    actor: Actor,
    more: Sequence[tuple[str, Iterable[bytes]]] = (),
) -> Upload:
    """`more` has the name and the content of each further file of the same import."""
    require(actor.is_operator)
    for forgotten in Upload.objects.filter(finished=False, at__lt=now() - KEPT_FOR):
        recording = record_upload.find(upload_id=forgotten.pk)
        if forgotten.path.exists() and (recording is None or recording.is_finished):
            discard_upload(upload=forgotten, actor=actor)
    files = [(name, content), *more]
    upload = Upload(
        source=source,
        name=printable(", ".join(name for name, _content in files))[:255],
        by=actor.by,
        timezone=source.timezone,
        profile=source.profile,
    )
    upload.path.mkdir(mode=0o700, parents=True)
    try:
        with (upload.path / ORIGINAL).open("wb") as original:
            if more:
                _write_archive(original, files)
            else:
                original.writelines(content)
        upload.save()
    except BaseException:
        shutil.rmtree(upload.path, ignore_errors=True)
        raise
    job_of(upload)
    return upload


def change_reading(
    *, upload: Upload, rules: str, timezone: str, profile: Mapping[str, Any], remember: bool, actor: Actor
) -> None:
    """The file is then read again. With `remember`, the source's later files and rounds are read so too."""
    with _next_job(upload, actor):
        _require_unconfirmed(upload)
        # Answers are about the rules of one reading. A first zone changes nothing of that.
        if (rules, profile, upload.timezone or timezone) != (upload.rules, upload.profile, timezone):
            upload.answered = None
        upload.rules, upload.timezone, upload.profile = rules, timezone, dict(profile)
        reading_of_upload(upload)  # This raises if an option is wrong.
        if remember:
            change_source(
                source=upload.source,
                actor=actor,
                timezone=timezone,
                rules=None if rules in ("", WORK_OUT) else rules,
                profile=_lasting(profile),
            )


def answer_question(*, upload: Upload, seen: str, key: str, is_rule: bool, actor: Actor) -> None:
    """The file is judged again by the answer, which reaches the source when the file is recorded."""
    with _next_job(upload, actor):
        _require_unconfirmed(upload)
        upload.answered = as_json(_seen(upload, seen)[1].answered(key, is_rule).options)


def replace_on_upload(*, upload: Upload, reason: str, actor: Actor) -> None:
    """Previews it with its differing rounds in place of the recorded ones, or without a reason as before."""
    with _next_job(upload, actor):
        _require_unconfirmed(upload)
        upload.replace_because = reason and read_reason(reason)


def confirm_upload(
    *,
    upload: Upload,
    seen: str,
    force: bool,
    actor: Actor,
    rules_name: str = "",
    remember: bool = False,
    change_zone: bool = False,
) -> None:
    """`seen` is the fingerprint of the preview that was agreed to. A second click changes nothing.

    Rules that have no name are stored as `rules_name`. With `remember`, the rules and the profile become the
    source's. A source without a zone gets the upload's, and one with another does so with `change_zone`.
    """
    with _next_job(upload, actor):
        if upload.confirmation or upload.finished:
            return
        (preview, schedule), source = _seen(upload, seen), upload.source
        if preview.stop:
            raise _stale()
        if preview.doubt and not force:
            raise RulesError("conflict", preview.doubt.cause)
        if fingerprint_of(upload) == preview.checked:
            rules = _stored(schedule.default, rules_name or free_rules_name(source), actor)
            gets_zone = upload.timezone and (change_zone or not source.timezone)
            upload.profile = preview.findings.profile
            upload.confirmation = Confirmation(
                by=actor.by,
                force=force,
                rules=rules.name,
                newest_rules=RuleVersion.objects.aggregate(newest=Max("pk"))["newest"] or 0,
                usual_encoding=source.profile.get("encoding"),
                log_size=Checkpoint.objects.get(source=source).size,
                user_id=actor.user.pk if actor.user else None,
                for_source={"timezone": upload.timezone} if gets_zone else None,
                sections=as_json(schedule.sections),
                checked=preview.checked,
            )._asdict()
            if remember:
                # At once, so that they hold for the next file, however long this one waits for the worker.
                schedule = replace(schedule, default=rules)
                change_source(source=source, actor=actor, rules=schedule, profile=_lasting(upload.profile))
            record_upload.cancel(upload_id=upload.pk)
            return
    # The source or its rules have changed, so the file is being checked again.
    raise _stale()


def _seen(upload: Upload, fingerprint: str) -> tuple[Preview, Schedule]:
    """The preview that someone acts on, and its rules."""
    preview = preview_of(upload)
    if preview.findings.schedule is None or fingerprint != preview.fingerprint:
        raise _stale()
    return preview, preview.findings.schedule


def _stored(rules: NamedRules, name: str, actor: Actor) -> NamedRules:
    """A new version would change the rules of every source that uses a name, so one in use is refused."""
    if not rules.is_unnamed:
        return rules
    rule_set = rules.rule_set
    newest = versions_of(read_rules_name(name)).first()
    if newest and newest.fingerprint != rule_set.fingerprint:
        message = Message(
            "Other rules are called %(name)s, and every source that uses them would change with them. "
            "Choose another name.",
            name=quote(name),
        )
        raise RulesError("conflict", message, "rules_name")
    stored = add_rules(name=name, rule_set=rule_set, by=actor.by, with_odds=False)
    transaction.on_commit(lambda: request_odds([rule_set]))
    return stored.named


def _lasting(profile: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out what is true of one file only."""
    return {name: value for name, value in profile.items() if name not in ("sheet", "date")}


def retry_upload(*, upload: Upload, actor: Actor) -> None:
    """Tries again after a fault of the server's. A confirmed upload goes on as it was confirmed."""
    require(actor.is_operator)
    if preview_of(upload).may_retry:
        job_of(upload).remove()
        job_of(upload)


def discard_upload(*, upload: Upload, actor: Actor) -> None:
    """Whatever it has recorded so far stays recorded."""
    require(actor.is_operator)
    for task in (check_upload, record_upload):
        task.cancel(upload_id=upload.pk)
    upload.remove()


@contextmanager
def _next_job(upload: Upload, actor: Actor) -> Iterator[None]:
    """Holds the upload's row, as it is now, while the caller changes it. Then the worker is given the job."""
    require(actor.is_operator)
    with transaction.atomic():
        try:
            upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
        except Upload.DoesNotExist:
            raise UploadGone from None
        if not upload.finished and not (upload.path / ORIGINAL).exists():
            raise UploadGone
        yield
        if upload.finished:
            return
        if not upload.confirmation:
            check_upload.cancel(upload_id=upload.pk)
        upload.save()
    job_of(upload)


def _write_archive(target: Any, files: Sequence[tuple[str, Iterable[bytes]]]) -> None:
    """The members carry no date, so that the same files are the same import whenever they come."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files:
            with archive.open(zipfile.ZipInfo(printable(name).lstrip(".")), "w") as member:
                member.writelines(content)


def _require_unconfirmed(upload: Upload) -> None:
    if upload.confirmation or upload.finished:
        raise RulesError("conflict", Message("This import has begun, so its options can no longer change."))


def _stale() -> RulesError:
    return RulesError("conflict", Message("The options have changed since that preview. Check this one."))
