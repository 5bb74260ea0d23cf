"""The same sums as the totals hold, read from the hands of one player or one table by their index."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Least

from rounds.core.record import Status
from rounds.core.totals import CARD_SUMS, ROOM_SUMS, TABLE_SUMS, TOP_STRENGTH, TYPE_SUMS, Tally
from rounds.history.queries import visible_rounds
from rounds.ledger.batches import batches_of_ids
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import snapshot
from rounds.models import Correction, Hand
from rounds.reports.selection import Selection
from rules.engine.cards import BY_TEXT
from rules.models import RuleVersion

Sums = dict[str, int]

ROUNDS_AT_ONCE = 200
# What only a whole round shows, and so needs the table-mates' rows as well.
HOUSE_SUMS = ("commission", "house", "unexplained_tax", "rounded_up", "rounded_down")

_STATUS = "round__state__status"
_VOID = Q(**{_STATUS: Status.VOID.value})
_MAY_BE_CORRECTED = [status.value for status in (Status.FLAGGED, Status.ACCEPTED, Status.CORRECTED)]
_BANKER = Q(banker=True)
# Where the due is unknown, the duel decides. The banker has none, and goes by what was paid.
_WON = Q(due__gt=0) | Q(Q(outcome="win") | Q(outcome="", original__gt=0), due=None)
# The nets start as the original settlement. The corrections are added afterwards.
_PLAYER_SUMS = {
    "rounds": Count("seat"),
    "shared_rounds": Count("seat", filter=Q(type=None)),
    "wins": Count("seat", filter=_WON),
    "bet": Sum("bet", filter=~_BANKER, default=0),
    "net": Sum("original"),
    "strength": Sum(Least("type", TOP_STRENGTH), filter=Q(type__isnull=False), default=0),
    "banker_rounds": Count("seat", filter=_BANKER),
    "banker_wins": Count("seat", filter=_BANKER & _WON),
    "banker_net": Sum("original", filter=_BANKER, default=0),
}
_KEYS: dict[str, Any] = {
    "player_id": "player_id",
    "rules_id": "round__rules_id",
    "robot": Coalesce("robot", False),
}


class Entry(NamedTuple):
    """What one correction gave or took from one of the selected hands."""

    round_id: int
    player_id: int | None
    banker: bool
    amount: int


def player_sums(selection: Selection, by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    """The players' sums. The nets, `due` and `void` are available only when grouping by player alone."""
    totals: dict[Any, Sums] = defaultdict(lambda: dict.fromkeys(names, 0))
    counted = [name for name in names if name in _PLAYER_SUMS]
    standing = _hands(selection, Status.VOID).filter(player__isnull=False)
    grouped = standing.values_list(*(_KEYS[name] for name in by))
    for row in grouped.annotate(**{f"sum_{name}": _PLAYER_SUMS[name] for name in counted}):
        totals[row[: len(by)]].update(zip(counted, row[len(by) :], strict=True))
    if "void" in names:
        void = _hands(selection).filter(_VOID, player__isnull=False)
        for player, count in void.values_list("player_id").annotate(Count("seat")):
            totals[player,]["void"] = count
    if "net" in names:
        for entry in _entries(selection):
            if entry.player_id is not None:
                totals[entry.player_id,]["net"] += entry.amount
                totals[entry.player_id,]["banker_net"] += entry.amount if entry.banker else 0
        excess = dict(selection.discrepancies().values_list("player_id").annotate(Sum("excess")))
        for (player,), sums in totals.items():
            sums["due"] = sums["net"] - excess.get(player, 0)
    return dict(totals)


def room_sums(selection: Selection, by: str, *, with_house: bool = True) -> dict[Any, Sums]:
    """The room's sums. `bet` and `net` are the players' own; the rest are of the rounds that they sat in."""
    corrected: Counter[int] = Counter()
    for entry in _entries(selection):
        corrected[entry.round_id] += entry.amount
    paid = Hand.objects.filter(round=OuterRef("round_id"), paid__isnull=False)
    rows = (
        _hands(selection)
        .order_by("played_at", "round_id")
        .values_list(
            "played_at" if by == "day" else "round__table",
            *("round_id", _STATUS, "banker", "bet", "original", "round__deal_id", Exists(paid)),
            *("round__commission", "round__entry_version", "round__rules_id"),
        )
    )
    totals: dict[Any, Sums] = defaultdict(lambda: dict.fromkeys(ROOM_SUMS, 0))
    tolerant = set(RuleVersion.objects.filter(options__has_key="tolerance").values_list("pk", flat=True))
    to_load: dict[int, Sums] = {}
    zone, previous, as_seen = selection.source.zone, None, _statuses_as_seen(selection)
    # A pooler in transaction mode keeps a cursor open only inside a transaction.
    with snapshot():
        for key, round_id, status, banker, bet, original, deal, checked, *of_house in rows.iterator():
            sums = totals[key.astimezone(zone).date() if by == "day" else key]
            # Someone who is two players can sit twice in a round.
            is_new, previous = round_id != previous, round_id
            if status == Status.VOID:
                sums["void"] += is_new
                continue
            sums["bet"] += 0 if banker else bet or 0
            sums["net"] += original
            if not is_new:
                continue
            sums["rounds"] += 1
            sums["net"] += corrected[round_id]
            sums["flagged"] += as_seen.get(round_id, status) == Status.FLAGGED
            sums["partly_checked"] += as_seen.get(round_id, status) == Status.PARTLY_CHECKED
            sums["unchecked"] += not checked and deal is None
            commission, version, rules = of_house
            if status == Status.OK and version == 1 and rules not in tolerant:
                # Every net in such a round is its due, so the house kept exactly the commission.
                sums["commission"] += commission
                sums["house"] += commission
            elif with_house:
                to_load[round_id] = sums
    _add_house_sums(selection, to_load)
    return totals


def deck_sums(selection: Selection, *, with_cards: bool) -> dict[int, Sums]:
    """What the selected hands held. Each counts as a round, because table-mates' cards are left out."""
    totals: dict[int, Sums] = defaultdict(Counter)
    # A bettor at a shared table holds no cards.
    own = _hands(selection).filter(type__isnull=False)
    for rules, status, code, count in own.values_list("round__rules_id", _STATUS, "type").annotate(
        Count("seat")
    ):
        for name in ["void"] if status == Status.VOID else ["rounds", TYPE_SUMS[code]]:
            totals[rules][name] += count
    if with_cards:
        names = {text: CARD_SUMS[card] for text, card in BY_TEXT.items()}
        with snapshot():
            for rules, cards in own.exclude(_VOID).values_list("round__rules_id", "cards").iterator():
                sums = totals[rules]
                for card in cards.split():
                    sums[names[card]] += 1
    return totals


def _statuses_as_seen(selection: Selection) -> dict[int, Status]:
    """A bettor sees no other bettor's faults, and so may know a round by another status than it has."""
    if selection.actor.sees_all_players:
        return {}
    doubtful = _hands(selection, Status.OK, Status.VOID).filter(round__shared=True)
    batches = batches_of_ids(list(doubtful.values_list("round_id", flat=True)), ROUNDS_AT_ONCE)
    return {seen.id: seen.status for ids in batches for seen in visible_rounds(selection.actor, ids)}


def _add_house_sums(selection: Selection, sums_of_round: dict[int, Sums]) -> None:
    """Count these rounds as the totals do, and add the house's part of each to the sums given for it."""
    batches = batches_of_ids(list(sums_of_round), ROUNDS_AT_ONCE)
    for record in chain.from_iterable(map(load_rounds, batches)):
        tally = Tally(selection.source.zone, lambda _name, _version: 0)
        tally.add([record])
        for counted in tally.tables.values():
            for name in HOUSE_SUMS:
                sums_of_round[record.id][name] += counted[TABLE_SUMS.index(name)]


def _entries(selection: Selection) -> Iterator[Entry]:
    corrected = _hands(selection).filter(
        Exists(Correction.objects.filter(round=OuterRef("round_id"))), **{f"{_STATUS}__in": _MAY_BE_CORRECTED}
    )
    rows = corrected.values_list("round_id", "seat", "player_id", "banker")
    holders = {(round_id, seat): (player, banker) for round_id, seat, player, banker in rows}
    if not holders:
        return
    corrections = Correction.objects.filter(round__in=corrected.values("round_id"))
    for round_id, entries in corrections.values_list("round_id", "entries"):
        for seat, amount in entries:
            if holder := holders.get((round_id, seat)):
                yield Entry(round_id, *holder, amount)


def _hands(selection: Selection, *left_out: Status) -> QuerySet[Hand]:
    """The selected hands. Each branch names only the columns of the index that it should start from."""
    if selection.is_personal:
        chosen = Q(selection.period(), selection.at_table("round__table"), player__in=selection.player_ids)
    else:
        chosen = Q(
            selection.period("round__state__played_at"),
            round__state__source=selection.source,
            round__state__table=selection.table,
        )
    statuses = [status.value for status in (Status.WITHDRAWN, *left_out)]
    return Hand.objects.filter(chosen).exclude(**{f"{_STATUS}__in": statuses})
