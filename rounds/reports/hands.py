"""The same sums as the totals hold, read from the hands of one player or one table by their index."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Least

from rounds.core.record import Status
from rounds.core.totals import CARD_SUMS, ROOM_SUMS, TOP_STRENGTH, TYPE_SUMS
from rounds.models import Discrepancy, Hand
from rounds.reports.selection import Selection
from rules.engine.cards import TEXTS

Sums = dict[str, int]

_STATUS = "round__state__status"
_VOID = Q(**{_STATUS: Status.VOID.value})
_BANKER = Q(banker=True)
_WON = Q(due__gt=0)
# The nets start as the dues; `Discrepancy` has the difference.
_PLAYER_SUMS = {
    "rounds": Count("seat"),
    "wins": Count("seat", filter=_WON),
    "bet": Sum("bet", filter=~_BANKER, default=0),
    "net": Sum("due"),
    "due": Sum("due"),
    "strength": Sum(Least("type", TOP_STRENGTH)),
    "banker_rounds": Count("seat", filter=_BANKER),
    "banker_wins": Count("seat", filter=_BANKER & _WON),
    "banker_net": Sum("due", filter=_BANKER, default=0),
}
_KEYS: dict[str, Any] = {
    "player_id": "player_id",
    "rules_id": "round__rules_id",
    "robot": Coalesce("robot", False),
}


def player_sums(selection: Selection, by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    """The players' sums. The nets and `void` are available only when grouping by player alone."""
    totals: dict[Any, Sums] = defaultdict(lambda: dict.fromkeys(names, 0))
    counted = [name for name in names if name in _PLAYER_SUMS]
    grouped = _hands(selection).exclude(_VOID).values_list(*(_KEYS[name] for name in by))
    for row in grouped.annotate(**{f"sum_{name}": _PLAYER_SUMS[name] for name in counted}):
        totals[row[: len(by)]].update(zip(counted, row[len(by) :], strict=True))
    if "void" in names:
        void = _hands(selection).filter(_VOID)
        for player, count in void.values_list("player_id").annotate(Count("seat")):
            totals[player,]["void"] = count
    if "net" in names:
        gaps = selection.discrepancies().exclude(excess=0).values_list("player_id", "banker")
        for player, banker, excess in gaps.annotate(Sum("excess")):
            totals[player,]["net"] += excess
            totals[player,]["banker_net"] += excess if banker else 0
    return totals


def room_sums(selection: Selection, by: str) -> dict[Any, Sums]:
    """The room's sums. `bet` and `net` are the players' own; the rest are of the rounds that they sat in."""
    own = _hands(selection)
    excess: Counter[int] = Counter()
    own_excess: Counter[int] = Counter()
    gaps = Discrepancy.objects.filter(round__in=own.values("round_id")).exclude(excess=0)
    for round_id, player, amount in gaps.values_list("round_id", "player_id", "excess"):
        excess[round_id] += amount
        own_excess[round_id] += amount if player in selection.player_ids else 0

    paid = Hand.objects.filter(round=OuterRef("round_id"), paid__isnull=False)
    rows = own.order_by("played_at", "round_id").values_list(
        "played_at" if by == "day" else "round__table",
        *("round_id", _STATUS, "banker", "bet", "due", "round__commission", "round__deal_id", Exists(paid)),
    )
    totals: dict[Any, Sums] = defaultdict(lambda: dict.fromkeys((*ROOM_SUMS, "net"), 0))
    zone, previous = selection.source.zone, None
    for key, round_id, status, banker, bet, due, commission, deal, checked in rows.iterator():
        sums = totals[key.astimezone(zone).date() if by == "day" else key]
        # Someone who is two players can sit twice in a round.
        is_new, previous = round_id != previous, round_id
        if status == Status.VOID:
            sums["void"] += is_new
            continue
        sums["bet"] += 0 if banker else bet or 0
        sums["net"] += due
        if is_new:
            sums["rounds"] += 1
            sums["flagged"] += status == Status.FLAGGED
            sums["unchecked"] += not checked and deal is None
            sums["commission"] += commission
            sums["house"] += commission - excess[round_id]
            sums["net"] += own_excess[round_id]
    return totals


def deck_sums(selection: Selection, *, with_cards: bool) -> dict[int, Sums]:
    """What the selected hands held. Each counts as a round, because table-mates' cards are left out."""
    totals: dict[int, Sums] = defaultdict(Counter)
    own = _hands(selection)
    for rules, status, code, count in own.values_list("round__rules_id", _STATUS, "type").annotate(
        Count("seat")
    ):
        for name in ["void"] if status == Status.VOID else ["rounds", TYPE_SUMS[code]]:
            totals[rules][name] += count
    if with_cards:
        names = dict(zip(TEXTS, CARD_SUMS, strict=False))
        for rules, cards in own.exclude(_VOID).values_list("round__rules_id", "cards").iterator():
            sums = totals[rules]
            for card in cards.split():
                sums[names[card]] += 1
    return totals


def _hands(selection: Selection) -> QuerySet[Hand]:
    """The selected hands. Each branch names only the columns of the index that it should start from."""
    if selection.is_personal:
        chosen = Q(selection.period(), selection.at_table("round__table"), player__in=selection.player_ids)
    else:
        chosen = Q(
            selection.period("round__state__played_at"),
            round__state__source=selection.source,
            round__state__table=selection.table,
        )
    return Hand.objects.filter(chosen).exclude(**{_STATUS: Status.WITHDRAWN.value})
