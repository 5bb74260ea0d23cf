"""Making all derived state again from the facts."""

from rounds.audit.derived import STATE_COLUMNS, state_rows
from rounds.audit.strays import orphaned_state
from rounds.audit.walk import ENTRIES_AT_ONCE, Progress
from rounds.models import Round, RoundState, Source
from rounds.queries.loading import load_rounds
from rounds.queries.scope import Scope
from rounds.services.bulk import insert_rows
from rounds.services.casework import derive_casework
from rounds.services.errors import require
from rounds.services.log import open_log
from rounds.services.totals import rebuild_totals


def rebuild_derived(*, source: Source, actor: Scope, progress: Progress = lambda *_: None) -> int:
    """In one transaction, which the source's writers wait for. Returns the number of rounds."""
    require(actor.is_operator)
    count = 0
    with open_log(source, actor.by) as log:
        for rows in orphaned_state():
            rows.delete()
        # All at once: a wrong row might hold the ref of a round that comes before it.
        RoundState.objects.filter(round__source=source).delete()
        for start in range(0, log.size, ENTRIES_AT_ONCE):
            end = min(start + ENTRIES_AT_ONCE, log.size)
            stretch = Round.objects.filter(source=source, log_index__gte=start, log_index__lt=end)
            records = load_rounds(list(stretch.values_list("pk", flat=True)))
            insert_rows(RoundState, STATE_COLUMNS, state_rows(records))
            derive_casework(records)
            count += len(records)
            progress(end, log.size)
        rebuild_totals(log)
    return count
