"""The queue that an auditor is working through, carried from case to case in the address."""

from dataclasses import dataclass
from typing import Self

from django.http import HttpRequest
from django.urls import reverse

from rounds.admin.cases.lists import case_url
from rounds.models import Dispute
from rounds.queries import queues
from rounds.queries.cases import Case
from rounds.queries.scope import Scope

LISTS = {"disputes": "dispute", "flagged": "flaggedround", "approvals": "proposal"}


@dataclass(frozen=True)
class Trail:
    # Empty for a case that was looked up.
    queue: str
    # The source that the list was narrowed to.
    source: str

    @classmethod
    def of(cls, request: HttpRequest, case: Case) -> Self:
        queue, source = request.GET.get("queue", ""), request.GET.get("source")
        return cls(queue if queue in LISTS else "", case.source.name if source == case.source.name else "")

    @property
    def list_url(self) -> str:
        query = {"source": self.source} if self.source else {}
        return reverse(f"admin:rounds_{LISTS.get(self.queue, 'round')}_changelist", query=query)

    def url(self, round_id: int, dispute_id: int | None = None) -> str:
        return case_url(round_id, queue=self.queue, source=self.source, dispute=dispute_id)

    def next_url(self, scope: Scope, case: Case, dispute: Dispute | None) -> str | None:
        """The case after this one, by the place that this one had when it was loaded."""
        scope = scope.within(case.source) if self.source else scope
        round_id = None
        if self.queue == "disputes":
            following = queues.next_dispute(scope, dispute.pk if dispute else 0)
            return self.url(*following) if following else None
        if self.queue == "flagged":
            round_id = queues.next_flagged(scope, queues.Place(case.record.at_stake, case.record.id))
        elif self.queue == "approvals":
            round_id = queues.next_approval(scope, case.waiting.pk if case.waiting else 0)
        return self.url(round_id) if round_id else None
