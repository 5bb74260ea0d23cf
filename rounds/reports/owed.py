"""Who is owed what. Amounts are signed: above zero the game must pay the player, and below it collect.

An amount is *uncorrected* from its finding until an auditor posts a correction, and then *unapplied* until
the game has booked that correction. So it is in one column at a time, and their total counts it once.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from rounds.ledger.sql import any_of, snapshot
from rounds.models import AppliedEntry, Correction, Hand, Handover, OwedCorrection, Round
from rounds.reports.findings import PLAYER
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.selection import Selection

AMOUNTS = ("uncorrected", "unapplied", "total")


class Unapplied(NamedTuple):
    """One player's entry in a correction that the game has yet to book."""

    correction_id: int
    round_id: int
    player_id: int | None
    amount: int


def unapplied_entries(selection: Selection) -> Iterator[Unapplied]:
    """The selected players' entries. Call it inside `snapshot`."""
    queued = OwedCorrection.objects.filter(source=selection.source).values("pk")
    # A correction of a replaced round counts under the successor, which has the right time and table.
    taken_over = Handover.objects.filter(correction__in=queued).order_by("round")
    successors = dict(taken_over.values_list("correction", "round"))
    corrections = list(Correction.objects.filter(pk__in=queued).values_list("pk", "round", "entries"))
    posted_to = [round_id for _pk, round_id, _entries in corrections]
    rounds = Round.objects.filter(
        selection.period(), selection.at_table(), pk__in=any_of([*posted_to, *successors.values()])
    )
    selected = set(rounds.values_list("pk", flat=True))
    marked = set(AppliedEntry.objects.filter(correction__in=queued).values_list("correction", "seat"))
    hands = Hand.objects.filter(round__in=any_of(posted_to))
    if selection.is_personal:
        hands = hands.filter(player__in=selection.player_ids)
    players = {
        (round_id, seat): player for round_id, seat, player in hands.values_list("round", "seat", "player")
    }
    for pk, round_id, entries in corrections:
        for seat, amount in entries if (holder := successors.get(pk, round_id)) in selected else ():
            if (round_id, seat) in players and (pk, seat) not in marked:
                yield Unapplied(pk, holder, players[round_id, seat], amount)


def _amounts(selection: Selection) -> dict[tuple[int | None, int], Row]:
    """By player and round. Both kinds are read at one moment, or a correction could be counted twice."""
    found: dict[tuple[int | None, int], Row] = defaultdict(lambda: dict.fromkeys(AMOUNTS, 0))
    gaps = selection.discrepancies().exclude(still_owed=0, still_overpaid=0)
    with snapshot():
        for player, round_id, gap in gaps.values_list(
            "player", "round", F("still_owed") - F("still_overpaid")
        ):
            found[player, round_id]["uncorrected"] += gap
        for entry in unapplied_entries(selection):
            found[entry.player_id, entry.round_id]["unapplied"] += entry.amount
    for row in found.values():
        row["total"] = row["uncorrected"] + row["unapplied"]
    return found


def owed_rows(selection: Selection) -> list[Row]:
    totals: dict[int | None, Row] = defaultdict(
        lambda: dict.fromkeys((*AMOUNTS, "uncorrected_rounds", "unapplied_rounds"), 0)
    )
    for (player, _round), row in _amounts(selection).items():
        for key in AMOUNTS:
            totals[player][key] += row[key]
        for key in ("uncorrected", "unapplied"):
            totals[player][f"{key}_rounds"] += bool(row[key])
    names = selection.names_of(totals)
    return [{"player": names[player], **sums} for player, sums in totals.items()]


def owed_round_rows(selection: Selection) -> list[Row]:
    amounts = _amounts(selection)
    names = selection.names_of({player for player, _round in amounts})
    rounds = Round.objects.filter(pk__in=any_of([round_id for _player, round_id in amounts]))
    refs = dict(rounds.values_list("pk", "ref"))
    return [
        {"ref": refs[round_id], "round": round_id, "player": names[player], **row}
        | {"place": f"{round_id:020} {names[player]}"}
        for (player, round_id), row in amounts.items()
    ]


_UNCORRECTED = Column(
    "uncorrected",
    _("Uncorrected"),
    Kind.GAIN,
    "Wrong payouts that no correction has put right: `still_owed` less `still_overpaid`.",
)
_UNAPPLIED = Column(
    "unapplied", _("Not yet applied"), Kind.GAIN, "Corrections that the game has yet to book."
)
_TOTAL = Column(
    "total", _("Total"), Kind.GAIN, "Above zero, the player is to get it; below, to give it back."
)

OWED = Report(
    "owed",
    [
        *(PLAYER, _UNCORRECTED, _UNAPPLIED, _TOTAL),
        Column("uncorrected_rounds", _("Rounds uncorrected"), Kind.COUNT, "The rounds behind `uncorrected`."),
        Column("unapplied_rounds", _("Rounds not yet applied"), Kind.COUNT, "The rounds behind `unapplied`."),
    ],
    owed_rows,
    ordering="-total",
)
OWED_ROUNDS = Report(
    "owed/rounds",
    [
        Column("ref", _("Round"), Kind.TEXT),
        Column("round", _("Round"), Kind.COUNT, "The round's id."),
        *(PLAYER, _UNCORRECTED, _UNAPPLIED, _TOTAL),
    ],
    owed_round_rows,
    tiebreak="place",
)
