"""Disputes and corrections as someone may see them. Players see only their own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.core.seats import Stake
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.history.queries import as_many_as_fit
from rounds.ledger.load import load_rounds
from rounds.ledger.replace import latest_dispute, latest_round_id
from rounds.models import AppliedMark, Correction, Dispute, DisputeState, OwedCorrection, Source
from rules.paging import Page, page_of_ids, paginate

CorrectionInRound = tuple[RoundRecord, SettlementRecord]


class DisputeInRound(NamedTuple):
    dispute: Dispute
    record: RoundRecord

    @property
    def source(self) -> Source:
        return self.dispute.source

    @property
    def stake(self) -> Stake:
        return next(stake for stake in self.record.stakes if stake.player_id == self.dispute.player_id)

    @property
    def correction(self) -> SettlementRecord | None:
        """The correction that the dispute's outcome points to."""
        pk = self.dispute.outcome and self.dispute.outcome.correction_id
        return next((made for made in self.record.corrections if made.id == pk), None)

    @property
    def amount(self) -> int:
        """What that correction gave the player."""
        return self.correction.entries.get(self.stake.seat, 0) if self.correction else 0

    @property
    def successor(self) -> "DisputeInRound | None":
        """The same dispute beside the round that has replaced its own, if the player is in that."""
        if not self.record.replaced_by:
            return None
        [record] = load_rounds([latest_round_id(self.record.id)])
        seen = Actor.of_player(self.dispute.player).view_of(record)
        return DisputeInRound(self.dispute, seen) if seen else None

    @property
    def corrections(self) -> list[tuple[SettlementRecord, int, bool]]:
        """The corrections that answer the dispute, change the player's net or void the round.

        Each comes with the player's entry, and whether that is applied.
        """
        answer, seat = self.correction, self.stake.seat
        return [
            (made, made.entries.get(seat, 0), bool(made.applied_at) or seat in made.applied_seats)
            for made in self.record.corrections
            if made.kind != SettlementKind.WITHDRAW
            and (seat in made.entries or made.kind.ends_round or made is answer)
        ]

    @property
    def status_path(self) -> str:
        return status_path(self.dispute)


def find_corrections(
    actor: Actor, limit: int, after: int | None, applied: bool | None, round_ids: list[int] | None
) -> Page[int]:
    """A page of corrections' ids, oldest first. `applied=False` finds those that are still owed."""
    rows: QuerySet[Any]
    if applied is None:
        rows, key, to_round = Correction.objects.all(), "pk", "round"
    else:
        rows = AppliedMark.objects.all() if applied else OwedCorrection.objects.all()
        key, to_round = "correction_id", "correction__round"
    rows = actor.narrow(rows, player=f"{to_round}__hands__player").filter(**{f"{key}__gt": after or 0})
    if round_ids is not None:
        of_rounds = Correction.objects.filter(round__in=round_ids).values_list("pk", flat=True)
        rows = rows.filter(**{f"{key}__in": list(of_rounds)})
    ids = rows.order_by(key).values_list(key, flat=True).distinct()
    return fitting(paginate(lambda count: ids[:count], limit), Correction)


def fitting(ids: Page[int], model: Any) -> Page[int]:
    """As much of a page of facts' ids as can be loaded with their rounds."""
    return as_many_as_fit(ids, dict(model.objects.filter(pk__in=ids.rows).values_list("pk", "round")).get)


def corrections_in_rounds(actor: Actor, ids: list[int]) -> list[CorrectionInRound]:
    round_ids = set(Correction.objects.filter(pk__in=ids).values_list("round", flat=True))
    found = {
        settlement.id: (seen, settlement)
        for record in load_rounds(list(round_ids))
        if (seen := actor.view_of(record))
        for settlement in seen.corrections
    }
    return [found[correction_id] for correction_id in ids if correction_id in found]


def page_of_disputes(actor: Actor, limit: int, before: int | None, **wanted: Any) -> Page[DisputeInRound]:
    """A page of disputes, newest first. `wanted` may have their `state`, `player` and `round`."""
    paths = {"state": "stage", "player": "dispute__player__name", "round": "dispute__round"}
    states = DisputeState.objects.filter(**{paths[name]: wanted[name] for name in paths if wanted.get(name)})
    states = actor.narrow(states, player="dispute__player")
    ids = fitting(page_of_ids(states, limit, after=before, newest_first=True), Dispute)
    return Page(with_rounds(actor, list(loaded_disputes().filter(pk__in=ids.rows).order_by("-pk"))), ids.next)


def with_rounds(actor: Actor, disputes: Sequence[Dispute]) -> list[DisputeInRound]:
    loaded = load_rounds([dispute.round_id for dispute in disputes])
    views = {record.id: actor.view_of(record) for record in loaded}
    return [DisputeInRound(dispute, seen) for dispute in disputes if (seen := views.get(dispute.round_id))]


def status_path(dispute: Dispute) -> str:
    return reverse("dispute_status", args=[dispute.pk, status_token(dispute)])


def status_token(dispute: Dispute) -> str:
    """The token in a dispute's status link. It needs the secret key, so a copy of the database lacks it."""
    return salted_hmac("dispute status", bytes(dispute.salt), algorithm="sha256").hexdigest()[:32]


def dispute_by_token(dispute_id: int, token: str) -> DisputeInRound:
    """What the holder of a status link may see: one dispute, as its player does."""
    dispute = get_object_or_404(loaded_disputes(), pk=dispute_id)
    if not constant_time_compare(token, status_token(dispute)):
        raise Http404
    # If its round has been replaced, the dispute has gone on with the successor.
    return with_rounds(Actor.of_player(dispute.player), [latest_dispute(dispute)])[0]


def loaded_disputes() -> QuerySet[Dispute]:
    return Dispute.objects.select_related("player", "source", "first").prefetch_related("decisions")
