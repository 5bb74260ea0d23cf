"""The sums behind every report.

They come from the totals, where those are fine enough. One player's days, and one table's players, come from
the hands instead. Either way they are read in parts, each a row with the keys `by` and some of the sums.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from operator import itemgetter
from typing import Any

from django.db.models import Count, Exists, Field, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Least

from rounds.core.record import RoundRecord, Status
from rounds.core.totals import CARD_SUMS, TABLE_SUMS, TOP_STRENGTH, TYPE_SUMS, Tally
from rounds.history.search import IS_BETTOR
from rounds.ledger.load import batches_of_ids, load_rounds
from rounds.ledger.sql import any_of, snapshot
from rounds.models import Correction, Hand, PlayerTotal, TableTotal
from rounds.reports.report import Row
from rounds.reports.selection import Selection
from rules.engine.cards import BY_TEXT
from rules.models import RuleVersion

Names = Sequence[str]

ROUNDS_AT_ONCE = 200
# What only a whole round shows, and so needs the table-mates' rows as well.
HOUSE_SUMS = ("commission", "house", "unexplained_tax", "rounded_up", "rounded_down")

_STATUS = "round__state__status"
_BANKER = Q(banker=True)
# Where the due is unknown, the duel decides. The banker has none, and goes by what was paid.
_WON = Q(due__gt=0) | Q(Q(outcome="win") | Q(outcome="", original__gt=0), due=None)
_REPORTED = Exists(Hand.objects.filter(round=OuterRef("round_id"), paid__isnull=False))
_OK = Q(**{_STATUS: Status.OK.value})
_TOLERANT = RuleVersion.objects.filter(options__has_key="tolerance")
# Every net in such a round is its due, so the house kept exactly the commission.
_PLAIN = _OK & Q(round__entry_version=1) & ~Q(round__rules__in=_TOLERANT)
_KEY_OF_HAND: dict[str, Any] = {
    "player": "player__name",
    "robot": Coalesce("robot", False),
    "rules_id": "round__rules_id",
    "table": "round__table",
    "day": "played_at",
}
# The totals' sums, as far as the hands' own rows give them. `_of_hands` adds the rest.
_SUM_OF_HANDS = {
    # Someone who is two players can sit twice in a round.
    "rounds": Count("round", distinct=True),
    "unchecked": Count("round", distinct=True, filter=Q(~_REPORTED, round__deal=None)),
    "shared_rounds": Count("seat", filter=IS_BETTOR),
    "wins": Count("seat", filter=_WON),
    "bet": Sum("bet", filter=~_BANKER, default=0),
    **dict.fromkeys(("net", "due"), Sum("original")),
    **dict.fromkeys(("commission", "house"), Sum("round__commission", filter=_PLAIN, default=0)),
    "strength": Sum(Least("type", TOP_STRENGTH), filter=~IS_BETTOR, default=0),
    "banker_rounds": Count("seat", filter=_BANKER),
    "banker_wins": Count("seat", filter=_BANKER & _WON),
    "banker_net": Sum("original", filter=_BANKER, default=0),
    **{name: Count("seat", filter=Q(type=code)) for code, name in enumerate(TYPE_SUMS)},
    **{CARD_SUMS[card]: Count("seat", filter=Q(cards__contains=text)) for text, card in BY_TEXT.items()},
}


class _Total(Sum):
    """Whole as it leaves the database. Django would convert each value, which is a third of a long report."""

    template, output_field = "CAST(SUM(%(expressions)s) AS bigint)", Field[Any, Any]()


def room_sums(selection: Selection, by: str, names: Names, *, held: bool = False) -> list[Row]:
    """Some of `TABLE_SUMS`, by `day`, `table` or `rules_id`.

    For a player, stakes and cards are their own, and the rest are of the rounds that they sat in. `held`
    leaves out those in which they were a bettor.
    """
    if selection.is_personal:
        return _of_hands(selection, selection.own_hands().exclude(IS_BETTOR if held else Q()), [by], names)
    return list(sums_of(_tables(selection).filter(selection.at_table()), [by], names))


def player_sums(selection: Selection, by: Names, names: Names) -> list[Row]:
    """Some of `PLAYER_SUMS`, by `player` and any of `rules_id` and `robot`."""
    if selection.table and selection.is_personal:
        return _of_hands(selection, selection.own_hands(), by, names)
    if selection.table and _tables(selection).exclude(selection.at_table()).exists():
        # It names only the columns of the index that it should start from.
        at_table = Q(round__state__source=selection.source, round__state__table=selection.table)
        hands = Hand.objects.filter(at_table, selection.period("round__state__played_at"), ~Q(player=None))
        return selection.cached((by, names), lambda: _of_hands(selection, hands, by, names))
    # A query for each span: given them all with OR, SQLite reads every row of the source.
    # And `IN`, because a bare `NOT monthly` keeps it from using the rest of the key.
    spans = [
        PlayerTotal.objects.filter(it.days(), monthly__in=[monthly]) for it, monthly in _spans(selection)
    ]
    parts = (part for rows in spans for part in sums_of(selection.visible(rows), by, names))
    return _added(parts, by, names)


def sums_of(rows: QuerySet[Any], by: Names, names: Names) -> Iterator[Row]:
    """These columns of totals or discrepancies, added up for each value of the keys `by`."""
    groups = rows.values_list(*("player__name" if key == "player" else key for key in by))
    keys = *by, *names
    return (dict(zip(keys, row, strict=True)) for row in groups.annotate(*map(_Total, names)))


def _added(parts: Iterable[Row], by: Names, names: Names) -> list[Row]:
    key_of, rows = itemgetter(*by), dict[Any, Row]()
    for part in parts:
        if (row := rows.setdefault(key_of(part), part)) is not part:
            for name in names:
                row[name] += part[name]
    return list(rows.values())


def _tables(selection: Selection) -> QuerySet[TableTotal]:
    return selection.visible(TableTotal.objects.filter(selection.days()), player=None)


def _spans(selection: Selection) -> list[tuple[Selection, bool]]:
    """The whole months in the range, and the days left at each end. Each comes with whether it is monthly."""
    since, until = selection.since, selection.until
    # The first days of the first whole month, and of the month after the last.
    first = since and ((since - timedelta(1)).replace(day=28) + timedelta(4)).replace(day=1)
    last = until and until.replace(day=1)
    if first and last and first >= last:
        return [(selection, False)]
    spans = (first, last, True), (since, first, False), (last, until, False)
    return [(replace(selection, since=a, until=b), monthly) for a, b, monthly in spans if monthly or a != b]


def _of_hands(selection: Selection, hands: QuerySet[Hand], by: Names, names: Names) -> list[Row]:
    """The database adds up the hands as they were recorded. The other parts are what their rows lack."""
    hands = hands.exclude(**{_STATUS: Status.WITHDRAWN.value})
    zone, standing = selection.source.zone, hands.exclude(**{_STATUS: Status.VOID.value})
    keys = [_KEY_OF_HAND[key] for key in by]

    def grouped(values: Sequence[Any]) -> Row:
        group = dict(zip(by, values, strict=False))
        return {"day": group["day"].astimezone(zone).date()} if "day" in group else group

    def in_their_rounds(among: Q) -> Iterator[tuple[Row, RoundRecord]]:
        groups = {pk: grouped(key) for pk, *key in standing.filter(among).values_list("round", *keys)}
        for ids in batches_of_ids(list(groups), ROUNDS_AT_ONCE):
            yield from ((groups[record.id], record) for record in load_rounds(ids))

    def parts() -> Iterator[Row]:
        counted = {f"sum_{name}": _SUM_OF_HANDS[name] for name in names if name in _SUM_OF_HANDS}
        for status, *values in hands.values_list(_STATUS, *keys).annotate(**counted):
            sums = dict(zip((name.removeprefix("sum_") for name in counted), values[len(by) :], strict=True))
            # Statuses such as `flagged` are sums too. A void round counts in no other.
            yield grouped(values) | {status: sums["rounds"]} | ({} if status == Status.VOID else sums)
        if "net" in names:
            for (banker, *key), amount in _entries(standing, "banker", *keys):
                yield grouped(key) | {"net": amount, "due": amount, "banker_net": amount if banker else 0}
        if "due" in names:
            for gap in sums_of(selection.discrepancies().exclude(player=None), by, ["excess"]):
                yield gap | {"due": -gap["excess"]}
        if "house" in names:
            for group, record in in_their_rounds(~_PLAIN):
                for figures in Tally(zone, [record]).tables.values():
                    yield group | {name: figures[TABLE_SUMS.index(name)] for name in HOUSE_SUMS}
        if "flagged" in names and not selection.actor.sees_all_players:
            # A bettor sees no other bettor's faults, and so may know a round by another status than it has.
            for group, record in in_their_rounds(Q(round__shared=True) & ~_OK):
                yield group | {record.status: -1}
                yield group | {(selection.actor.view_of(record) or record).status: 1}

    with snapshot():
        return _added((dict.fromkeys(names, 0) | part for part in parts()), by, names)


def _entries(hands: QuerySet[Hand], *fields: Any) -> Iterator[tuple[list[Any], int]]:
    """What each correction gave or took from one of these hands, after that hand's `fields`."""
    corrected = hands.filter(~_OK, Exists(Correction.objects.filter(round=OuterRef("round_id"))))
    seats: dict[int, dict[int, list[Any]]] = defaultdict(dict)
    for round_id, seat, *values in corrected.values_list("round", "seat", *fields):
        seats[round_id][seat] = values
    corrections = Correction.objects.filter(round__in=any_of(seats))
    for round_id, entries in corrections.values_list("round", "entries"):
        yield from ((seats[round_id][seat], amount) for seat, amount in entries if seat in seats[round_id])
