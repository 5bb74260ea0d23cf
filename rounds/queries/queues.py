"""The auditors' queues. Each is read along an index from a given place, so its length costs nothing."""

from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from rounds.models import DisputeState, Hand, OwedCorrection, RoundState, WaitingProposal
from rounds.models.disputes import Stage
from rounds.models.state import IS_FLAGGED
from rounds.queries.scope import Scope

# A longer queue counts as this long.
MOST_COUNTED = 1000


class Place(NamedTuple):
    """Where a flagged round stands in its queue."""

    at_stake: int
    round_id: int


def disputes_in(scope: Scope, stage: str = Stage.OPEN) -> QuerySet[DisputeState]:
    return _for_staff(
        scope, DisputeState.objects.filter(stage=stage) if stage else DisputeState.objects.all()
    )


def flagged_rounds(scope: Scope) -> QuerySet[RoundState]:
    # In any other order, SQLite passes over the small index of flagged rounds and reads every round.
    return _for_staff(scope, RoundState.objects.filter(IS_FLAGGED).order_by("-at_stake"))


def waiting_proposals(scope: Scope) -> QuerySet[WaitingProposal]:
    return _for_staff(scope, WaitingProposal.objects.all())


def unapplied_corrections(scope: Scope) -> QuerySet[OwedCorrection]:
    return _for_staff(scope, OwedCorrection.objects.all())


def length_of(queue: QuerySet[Any]) -> int:
    return queue.values("pk")[:MOST_COUNTED].count()


def most_at_stake(flagged: QuerySet[RoundState], after: Place | None, limit: int) -> list[Place]:
    rows = flagged.order_by("-at_stake", "-round_id").values_list("at_stake", "round_id")
    if after is None:
        return list(map(Place._make, rows[:limit]))
    # Two seeks, where one condition would read every round that has the same points at stake.
    ties = rows.filter(at_stake=after.at_stake, round__lt=after.round_id)[:limit]
    return list(map(Place._make, [*ties, *rows.filter(at_stake__lt=after.at_stake)[:limit]]))[:limit]


def next_dispute(scope: Scope, after: int) -> tuple[int, int] | None:
    """Its round's id and its own. Like the next two, it wraps around, and skips what is not for the asker."""
    queue = _not_played(scope, disputes_in(scope), "dispute__round").order_by("pk")
    rows = queue.values_list("dispute__round", "pk")
    return rows.filter(pk__gt=after).first() or rows.filter(pk__lt=after).first()


def next_flagged(scope: Scope, after: Place) -> int | None:
    proposed = WaitingProposal.objects.filter(proposal__round=OuterRef("round"))
    queue = _not_played(scope, flagged_rounds(scope), "round").exclude(Exists(proposed))
    others = queue.exclude(round=after.round_id)
    places = most_at_stake(others, after, 1) or most_at_stake(others, None, 1)
    return places[0].round_id if places else None


def next_approval(scope: Scope, after: int) -> int | None:
    queue = _not_played(scope, waiting_proposals(scope), "proposal__round").exclude(
        proposal__author=scope.user
    )
    rows = queue.order_by("pk").values_list("proposal__round", flat=True)
    return rows.filter(pk__gt=after).first() or rows.filter(pk__lt=after).first()


def _for_staff(scope: Scope, rows: QuerySet[Any]) -> QuerySet[Any]:
    return scope.narrow(rows, player=None)


def _not_played(scope: Scope, rows: QuerySet[Any], to_round: str) -> QuerySet[Any]:
    if not scope.players:
        return rows
    return rows.exclude(Exists(Hand.objects.filter(round=OuterRef(to_round), player__in=scope.player_ids)))
