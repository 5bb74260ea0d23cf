"""The one write path for rounds. The API, the form, the importer and the dealer all end here."""

from collections.abc import Sequence
from hashlib import sha256

from rounds.drafts.draft import Draft, Refused
from rounds.models import ImportRefusal, Refusal, Source
from rounds.queries.retries import JudgedEarlier, Recorded, Result, judge_all, sort_out
from rounds.queries.scope import Scope
from rounds.services.errors import require
from rounds.services.log import Log, open_log
from rounds.services.storing import store_rounds

# Smaller batches spend their time committing; larger ones keep other writers waiting.
BATCH_SIZE = 5000


def record_rounds(
    *,
    source: Source,
    drafts: Sequence[Draft | JudgedEarlier | Refused],
    actor: Scope,
    import_id: int | None = None,
) -> list[Result]:
    """Judge, store and log up to `BATCH_SIZE` rounds in one transaction. One result for each, in order."""
    require(actor.may_record)
    batch = judge_all(drafts)  # before the lock, which other writers wait for
    with open_log(source, actor.by) as log:
        results = sort_out(source, batch)
        store_rounds(log, [each.record for each in results if isinstance(each, Recorded)], import_id)
        _keep_refusals(log, [each for each in results if isinstance(each, Refused)], import_id)
    return results


def _keep_refusals(log: Log, refused: Sequence[Refused], import_id: int | None) -> None:
    rows: dict[str, Refusal] = {}
    for each in refused:
        raw = each.raw_text
        digest = sha256(f"{each.code}\n{raw}".encode()).hexdigest()
        rows[digest] = Refusal(
            ref=each.ref,
            table=each.table,
            played_at=each.played_at,
            code=each.code,
            message=each.detail.to_json(),
            raw=raw,
            digest=digest,
            imported_id=import_id,
        )
    kept = set(Refusal.objects.filter(source=log.source, digest__in=rows).values_list("digest", flat=True))
    log.add_all([row for digest, row in rows.items() if digest not in kept])
    if import_id and rows:
        ids = Refusal.objects.filter(source=log.source, digest__in=rows).values_list("pk", flat=True)
        listed = [ImportRefusal(imported_id=import_id, refusal_id=each) for each in ids]
        ImportRefusal.objects.bulk_create(listed, ignore_conflicts=True)
