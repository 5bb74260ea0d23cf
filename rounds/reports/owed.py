"""Who is owed what. Amounts are signed: above zero the game must pay the player, and below it collect.

An amount is *uncorrected* from its finding until an auditor posts a correction, and then *unapplied* until
the game has booked that correction. So it is in one column at a time, and their total counts it once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from rounds.ledger.sql import any_of, snapshot
from rounds.models import AppliedEntry, Correction, Hand, Handover, OwedCorrection, Round
from rounds.reports.report import PLAYER, Column, Kind, Report, Row
from rounds.reports.selection import Selection

AMOUNTS = ("uncorrected", "unapplied", "total")


def unapplied_entries(selection: Selection) -> Iterator[tuple[int, int, str, int]]:
    """The correction, round, player and amount of each selected entry. Call it inside `snapshot`."""
    queued = OwedCorrection.objects.filter(source=selection.source).values("pk")
    # A correction of a replaced round counts under the successor, which has the right time and table.
    taken_over = Handover.objects.filter(correction__in=queued).order_by("round")
    successors = dict(taken_over.values_list("correction", "round"))
    corrections = list(Correction.objects.filter(pk__in=queued).values_list("pk", "round", "entries"))
    posted_to = [round_id for _pk, round_id, _entries in corrections]
    rounds = Round.objects.filter(pk__in=any_of([*posted_to, *successors.values()]))
    selected = set(rounds.filter(selection.period(), selection.at_table()).values_list("pk", flat=True))
    marked = set(AppliedEntry.objects.filter(correction__in=queued).values_list("correction", "seat"))
    hands = Hand.objects.filter(round__in=any_of(posted_to)).values_list("round", "seat", "player__name")
    own = hands.filter(player__in=selection.player_ids) if selection.is_personal else hands
    players = {(round_id, seat): player or "" for round_id, seat, player in own}
    for pk, round_id, entries in corrections:
        for seat, amount in entries if (holder := successors.get(pk, round_id)) in selected else ():
            if (round_id, seat) in players and (pk, seat) not in marked:
                yield pk, holder, players[round_id, seat], amount


def owed_round_rows(selection: Selection) -> list[Row]:
    found: dict[tuple[int, str], Counter[str]] = defaultdict(lambda: Counter(dict.fromkeys(AMOUNTS, 0)))
    gaps = selection.discrepancies().exclude(still_owed=0, still_overpaid=0)
    gap = F("still_owed") - F("still_overpaid")
    # Both kinds are read at one moment, or a correction could be counted twice.
    with snapshot():
        for round_id, player, amount in gaps.values_list("round", "player__name", gap):
            found[round_id, player or ""].update(uncorrected=amount, total=amount)
        for _correction, round_id, player, amount in unapplied_entries(selection):
            found[round_id, player].update(unapplied=amount, total=amount)
    refs = dict(Round.objects.filter(pk__in=any_of({pk for pk, _player in found})).values_list("pk", "ref"))
    return [
        {"ref": refs[pk], "round": pk, "player": player, "place": f"{pk:020} {player}", **amounts}
        for (pk, player), amounts in found.items()
    ]


def owed_rows(selection: Selection) -> list[Row]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for row in owed_round_rows(selection):
        for key in AMOUNTS:
            totals[row["player"]].update({key: row[key], f"{key}_rounds": 1 if row[key] else 0})
    return [{"player": player, **sums} for player, sums in totals.items()]


_FIGURES = [
    Column("uncorrected", _("Uncorrected"), Kind.GAIN, "Wrong payouts that no correction has put right."),
    Column("unapplied", _("Not yet applied"), Kind.GAIN, "Corrections that the game has yet to book."),
    Column("total", _("Total"), Kind.GAIN, "Above zero, the player is to get it; below, to give it back."),
]
OWED = Report(
    "owed",
    "Who is owed what: each player's amounts that are uncorrected, and corrected but unapplied.",
    [
        PLAYER,
        *_FIGURES,
        Column("uncorrected_rounds", _("Rounds uncorrected"), Kind.COUNT, "The rounds behind `uncorrected`."),
        Column("unapplied_rounds", _("Rounds not yet applied"), Kind.COUNT, "The rounds behind `unapplied`."),
    ],
    owed_rows,
    ordering="-total",
)
OWED_ROUNDS = Report(
    "owed/rounds",
    "The rounds behind `reports/owed/`, with a row for each round and player.",
    [
        Column("ref", _("Round"), Kind.TEXT),
        Column("round", _("Round"), Kind.COUNT, "Its id."),
        PLAYER,
        *_FIGURES,
    ],
    owed_round_rows,
    tiebreak="place",
)
