"""What was dealt, against the exact odds of the rules that each round was played under."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.utils.translation import gettext_lazy as _

from rounds.checking.fairness.counts import Dealing, count_cards, count_types, total
from rounds.core.totals import CARD_SUMS, DUEL_SUMS, HEAVY_SUMS, TYPE_SUMS
from rounds.jobs.odds import request_odds
from rounds.reports.report import HELD, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import room_sums
from rules.engine.cards import ALL_CARDS, HAND_SIZE
from rules.engine.odds import census_key
from rules.models import RuleVersion
from rules.queries import known_odds


def dealings(selection: Selection, *, with_cards: bool = True) -> dict[Dealing, list[int]]:
    """What was dealt under stored rule sets that have the same odds, with their ids.

    Counting odds takes about a second, so any that are missing are left to the worker.
    """
    names = ["rounds", "void", *TYPE_SUMS, *(CARD_SUMS if with_cards else ())]
    names += () if selection.is_personal else (*DUEL_SUMS, *HEAVY_SUMS)
    totals = {row["rules_id"]: row for row in room_sums(selection, "rules_id", names, held=True)}
    rule_sets = {version.pk: version.named.rule_set for version in RuleVersion.objects.filter(pk__in=totals)}
    odds = known_odds(rule_sets.values())
    if missing := set(rule_sets.values()) - odds.keys():
        request_odds(missing)
        odds |= known_odds(missing)
    alike, found = dict[object, Dealing](), defaultdict[Dealing, list[int]](list)
    for pk, rules in rule_sets.items():
        key = census_key(rules), odds[rules].banker_wins if rules in odds else None
        dealing = alike.setdefault(key, Dealing(rules, odds.get(rules), Counter()))
        dealing.sums.update({name: totals[pk][name] for name in names})
        found[dealing].append(pk)
    return found


def type_rows(dealt: Collection[Dealing]) -> list[Row]:
    hands, rows = sum(dealing.hands for dealing in dealt), []
    for kind in sorted({kind for dealing in dealt for kind in dealing.rules.ladder}):
        expected = count_types(dealt, kind).expected if all(dealing.odds for dealing in dealt) else None
        if expected != 0:
            figures = _against_odds(total(dealt, TYPE_SUMS[kind]), expected, hands)
            rows.append({"type": kind.key, "code": int(kind)} | figures)
    return rows


def card_rows(dealt: Collection[Dealing]) -> list[Row]:
    cards = sum(dealing.hands for dealing in dealt) * HAND_SIZE
    return [
        {"card": str(card), "index": int(card)} | _against_odds(count.seen, count.expected, cards)
        for card in ALL_CARDS
        if (count := count_cards(dealt, [card])).expected
    ]


def _against_odds(seen: int, expected: float | None, out_of: int) -> Row:
    rounded, chance = (None, None) if expected is None else (round(expected, 4), share(expected, out_of))
    return {"seen": seen, "expected": rounded, "share": share(seen, out_of), "chance": chance}


_FIGURES = [
    Column("seen", _("Seen"), Kind.COUNT, "", HELD),
    Column("expected", _("Expected"), Kind.NUMBER, "Null until the odds are counted.", nullable=True),
    Column("share", _("Share"), Kind.SHARE, "`seen`, as a share of all."),
    Column("chance", _("Exact odds"), Kind.SHARE, "`expected`, as a share of all.", nullable=True),
]
HAND_TYPES = Report(
    "hand-types",
    "Hand types, against the exact odds of the rules that each round was played under.",
    [Column("type", _("Hand type"), Kind.TEXT), *_FIGURES],
    lambda selection: type_rows(dealings(selection, with_cards=False)),
    tiebreak="code",
)
CARDS = Report(
    "cards",
    "How often each card was dealt, against chance.",
    [Column("card", _("Card"), Kind.TEXT), *_FIGURES],
    lambda selection: card_rows(dealings(selection)),
    tiebreak="index",
)
