"""Disputes as someone may see them: players see only their own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from rounds.models import Dispute, DisputeState, Source
from rounds.queries.corrections import CorrectionInRound
from rounds.queries.filters import LARGEST_ID
from rounds.queries.loading import load_rounds
from rounds.queries.scope import Scope
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord


class DisputeInRound(NamedTuple):
    dispute: Dispute
    record: RoundRecord

    @property
    def source(self) -> Source:
        return self.dispute.source

    @property
    def hand(self) -> HandRecord:
        return next(hand for hand in self.record.hands if hand.player_id == self.dispute.player_id)

    @property
    def correction(self) -> CorrectionInRound | None:
        """The one that its outcome points to."""
        outcome = self.dispute.outcome
        for settlement in self.record.corrections:
            if outcome and settlement.id == outcome.correction_id:
                return CorrectionInRound(self.record, settlement)
        return None

    @property
    def amount(self) -> int:
        """What that correction gave the player."""
        correction = self.correction
        return correction.settlement.entries.get(self.hand.seat, 0) if correction else 0

    @property
    def status_path(self) -> str:
        return reverse("dispute_status", args=[self.dispute.pk, status_token(self.dispute)])


def as_player(scope: Scope) -> Scope:
    """Staff who also play have their own disputes like anyone else."""
    return replace(scope, is_auditor=False, is_operator=False)


def visible_disputes(scope: Scope) -> QuerySet[Dispute]:
    return scope.narrow(_disputes())


def get_dispute(scope: Scope, dispute_id: int) -> Dispute:
    dispute = visible_disputes(scope).filter(pk=dispute_id).first() if dispute_id <= LARGEST_ID else None
    if dispute is None:
        raise Http404
    return dispute


def page_of_disputes(
    scope: Scope,
    *,
    limit: int,
    before: int | None = None,
    stage: str = "",
    player: str = "",
    round_id: int | None = None,
) -> tuple[list[DisputeInRound], int | None]:
    """Newest first, and the id that the next page starts before."""
    wanted = {"pk__lt": before, "stage": stage, "dispute__player__name": player, "dispute__round": round_id}
    states = scope.narrow(DisputeState.objects.all(), player="dispute__player").filter(
        **{lookup: value for lookup, value in wanted.items() if value}
    )
    ids = list(states.order_by("-pk").values_list("pk", flat=True)[: limit + 1])
    disputes = list(_disputes().filter(pk__in=ids[:limit]).order_by("-pk"))
    return with_rounds(scope, disputes), ids[limit - 1] if len(ids) > limit else None


def own_disputes_of(scope: Scope, record: RoundRecord) -> list[DisputeInRound]:
    if not scope.sat_in(record):
        return []
    disputes = visible_disputes(as_player(scope)).filter(round=record.id).order_by("pk")
    return [DisputeInRound(dispute, record) for dispute in disputes]


def with_rounds(scope: Scope, disputes: Sequence[Dispute]) -> list[DisputeInRound]:
    records = {each.id: scope.view_of(each) for each in load_rounds([each.round_id for each in disputes])}
    return [DisputeInRound(each, record) for each in disputes if (record := records.get(each.round_id))]


def status_token(dispute: Dispute) -> str:
    """Needs the site's secret key, so nothing is stored and a copy of the database does not yield it."""
    return salted_hmac("dispute status", bytes(dispute.salt), algorithm="sha256").hexdigest()[:32]


def dispute_by_token(dispute_id: int, token: str) -> DisputeInRound:
    """What the holder of a status link may see: one dispute, as its player does."""
    dispute = _disputes().filter(pk=dispute_id).first() if dispute_id <= LARGEST_ID else None
    if dispute is None or not constant_time_compare(token, status_token(dispute)):
        raise Http404
    return with_rounds(Scope.of_player(dispute.player), [dispute])[0]


def _disputes() -> QuerySet[Dispute]:
    return Dispute.objects.select_related("player", "source").prefetch_related("decisions")
