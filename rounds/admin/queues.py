"""The work that is waiting, for the admin's first page."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from rounds.queries import queues
from rounds.queries.scope import Scope


class WorkQueue(NamedTuple):
    label: str
    url: str
    # At most `queries.queues.MOST_COUNTED`, which then means that many or more.
    length: int


def work_queues(scope: Scope) -> list[WorkQueue]:
    listed = [
        (_("Open disputes"), "dispute", queues.disputes_in(scope)),
        (_("Flagged rounds"), "flaggedround", queues.flagged_rounds(scope)),
        (_("Awaiting approval"), "proposal", queues.waiting_proposals(scope)),
        (_("Not yet applied"), "correction", queues.unapplied_corrections(scope)),
    ]
    return [
        WorkQueue(label, reverse(f"admin:rounds_{model}_changelist"), queues.length_of(rows))
        for label, model, rows in listed
    ]
