"""Queries that today's pages no longer ask, or whose answers changed their shape."""

from dataclasses import replace
from typing import NamedTuple

from rounds.actor import Actor
from rounds.cases.case import Case
from rounds.core.record import RoundRecord
from rounds.dealing.queries import MOST_SHOWN, Commitment, get_deal
from rounds.history.filters import RoundFilter
from rounds.history.queries import Cursor, find_rounds
from rounds.ledger.load import load_rounds
from rounds.models import Deal, Decline, OpenDeal, Player, Round, Source
from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.receipts import Receipt, Verified
from rounds.receipts import queries as receipts


class Checked(NamedTuple):
    verified: Verified
    used_our_key: bool
    still_in_log: bool | None


def check_receipt(receipt: Receipt, key: VerifierKey | None) -> Checked:
    checked = receipts.check_receipt(receipt, key)
    return Checked(checked.verified, checked.used_our_key, checked.still_in_log)


def declines_of(case: Case) -> list[Decline]:
    return list(Decline.objects.filter(round=case.record.id).select_related("proposal").order_by("pk"))


def search_rounds(
    scope: Actor, word: str, wanted: RoundFilter, after: Cursor | None, limit: int
) -> list[Cursor]:
    """`word` is taken for a player where there is one of that name, and otherwise for a table."""
    if word:
        field = "player" if scope.narrow(Player.objects.filter(name=word)).exists() else "table"
        if getattr(wanted, field) not in ("", word):
            return []
        wanted = replace(wanted, player=word) if field == "player" else replace(wanted, table=word)
    return find_rounds(scope, wanted, after=after, limit=limit)


def open_deals(scope: Actor, source: Source) -> list[Commitment]:
    """The newest that this person committed to."""
    deals = Deal.objects.filter(pk__in=OpenDeal.objects.values("pk"), source=source, by=scope.by)
    ids = scope.narrow(deals, player=None).order_by("-pk").values_list("pk", flat=True)[:MOST_SHOWN]
    return [deal for pk in ids if (deal := get_deal(scope, pk)).state == "open"]


def dealt_rounds(scope: Actor, source: Source) -> list[RoundRecord]:
    """The newest."""
    # Ordered by deal and with the source left to `exclude`, the one index that fits is that of dealt rounds.
    dealt = Round.objects.filter(deal__isnull=False).exclude(source__in=Source.objects.exclude(pk=source.pk))
    ids = list(dealt.order_by("-deal_id").values_list("pk", flat=True)[:MOST_SHOWN])
    return [seen for record in load_rounds(ids) if (seen := scope.view_of(record))]
