"""The auditors' queues and searches. Each is read along an index, so a long queue is no slower."""

from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from rounds.actor import Actor
from rounds.cases.case import Case
from rounds.history.filters import RoundFilter
from rounds.models import Dispute, DisputeState, Hand, Player, Refusal, RoundState, WaitingProposal
from rounds.models.disputes import Stage
from rounds.models.state import IS_FLAGGED
from rules.paging import Page, page_of_ids

# Counting stops here, so that a very long queue does not slow the admin's first page.
MOST_COUNTED = 1000

MOST_MATCHES = 500


class Place(NamedTuple):
    """Where a flagged round stands in its queue."""

    at_stake: int
    round_id: int

    def __str__(self) -> str:
        return f"{self.at_stake}-{self.round_id}"


def disputes_in(actor: Actor, stage: str = Stage.OPEN) -> QuerySet[DisputeState]:
    rows = actor.narrow(DisputeState.objects.all(), player=None)
    return rows.filter(stage=stage) if stage else rows


def flagged_rounds(actor: Actor) -> QuerySet[RoundState]:
    # In any other order, SQLite passes over the small index of flagged rounds and reads every round.
    return actor.narrow(RoundState.objects.filter(IS_FLAGGED).order_by("-at_stake"), player=None)


def waiting_proposals(actor: Actor) -> QuerySet[WaitingProposal]:
    return actor.narrow(WaitingProposal.objects.all(), player=None)


def most_at_stake(flagged: QuerySet[RoundState], after: Place | None, limit: int) -> list[Place]:
    rows = flagged.order_by("-at_stake", "-round_id").values_list("at_stake", "round_id")
    if after is None:
        return list(map(Place._make, rows[:limit]))
    # Two queries each seek the index, where a single condition would read every round with the same stake.
    ties = rows.filter(at_stake=after.at_stake, round__lt=after.round_id)[:limit]
    return list(map(Place._make, [*ties, *rows.filter(at_stake__lt=after.at_stake)[:limit]]))[:limit]


def next_case(actor: Actor, queue: str, case: Case, dispute: Dispute | None) -> Any:
    """A tuple of the ids of the round and any dispute that follow this case's place, or None.

    It wraps around, and skips the cases that the actor may not decide.
    """

    def not_played(rows: QuerySet[Any], to_round: str) -> QuerySet[Any]:
        return rows.exclude(
            Exists(Hand.objects.filter(round=OuterRef(to_round), player__in=actor.player_ids))
        )

    def following(rows: QuerySet[Any], key: str, place: int, *ids: str) -> Any:
        found = not_played(rows, ids[0]).order_by(key).values_list(*ids)
        return found.filter(**{f"{key}__gt": place}).first() or found.filter(**{f"{key}__lt": place}).first()

    if queue == "disputes":
        return following(
            disputes_in(actor), "place", dispute.as_sent.pk if dispute else 0, "dispute__round", "pk"
        )
    if queue == "approvals":
        proposals = waiting_proposals(actor).exclude(proposal__author=actor.user)
        return following(proposals, "pk", case.waiting.pk if case.waiting else 0, "proposal__round")
    if queue == "flagged":
        proposed = Exists(WaitingProposal.objects.filter(proposal__round=OuterRef("round")))
        others = not_played(flagged_rounds(actor), "round").exclude(proposed).exclude(round=case.record.id)
        places = most_at_stake(others, Place(case.record.at_stake, case.record.id), 1)
        return next(((pk,) for _at_stake, pk in places or most_at_stake(others, None, 1)), None)
    return None


def rounds_called(actor: Actor, ref: str, model: type[RoundState | Refusal] = RoundState) -> list[int]:
    """The ids of the rounds, or the refusals, with this ref. Newest first, and withdrawn ones included."""
    # The source is filtered here and not in SQL, so that the database uses the index of refs.
    found = model.objects.filter(ref=ref).values_list("pk", "source")[:MOST_MATCHES]
    visible = set(actor.sources().values_list("pk", flat=True))
    return sorted((pk for pk, source_id in found if source_id in visible), reverse=True)


def disputes_about(actor: Actor, word: str) -> list[int]:
    """The ids of the disputes of the round with this ref, or of the player with this id or nickname."""
    players = list(Player.objects.filter(name=word).values_list("pk", flat=True))
    rounds = rounds_called(actor, word)
    found = Dispute.objects.filter(Q(round__in=rounds) | Q(player__in=players))
    if not rounds and not players:
        # This reads every dispute, so it is tried last.
        seats = Hand.objects.filter(
            round=OuterRef("round"), player=OuterRef("player"), display_name__iexact=word
        )
        found = Dispute.objects.filter(
            Exists(seats) | Q(player__name__iexact=word) | Q(round__ref__iexact=word)
        )
    return list(found.values_list("pk", flat=True))


def search_refusals(
    actor: Actor, word: str, wanted: RoundFilter, code: str, before: int | None, limit: int
) -> Page[int]:
    """A page of refusals' ids, newest first. There may be a next page even if this one is empty."""
    window = page_of_ids(Refusal.objects.all(), settings.REFUSALS_AT_ONCE, after=before, newest_first=True)
    if not window.rows:
        return Page([])
    in_sources = Q(pk__in=[])
    for source in actor.sources():
        in_sources |= Q(wanted.period(source.zone), source=source)
    rows = Refusal.objects.filter(in_sources, pk__range=(window.rows[-1], window.rows[0]))
    for text in filter(None, (word, wanted.player)):
        rows = rows.filter(raw__contains=text)
    rows = rows.filter(Q(table=wanted.table) if wanted.table else Q(), Q(code=code) if code else Q())
    page = page_of_ids(rows, limit, after=None, newest_first=True)
    return Page(page.rows, page.next or window.next)
