"""What was dealt, against the exact odds of the rules that each round was played under."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.utils.translation import gettext_lazy as _

from rounds.checking.fairness.evidence import Dealing, expected_types
from rounds.core.totals import CARD_SUMS, DUEL_SUMS, HEAVY_SUMS, TYPE_SUMS
from rounds.jobs.odds import request_odds
from rounds.reports.report import HELD, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import room_sums
from rules import HandType
from rules.engine.cards import ALL_CARDS, HAND_SIZE
from rules.engine.odds import census_key
from rules.models import RuleVersion
from rules.queries import known_odds


def dealings(selection: Selection, *, with_cards: bool = True) -> dict[tuple[int, ...], Dealing]:
    """What was dealt, by the ids of stored rule sets that have the same odds.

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
    alike = defaultdict(list)
    for pk, rules in rule_sets.items():
        alike[census_key(rules), odds[rules].banker_wins if rules in odds else None].append(pk)
    found = {}
    for ids in alike.values():
        rules, sums = rule_sets[ids[0]], {name: sum(totals[pk][name] for pk in ids) for name in names}
        found[tuple(ids)] = Dealing.from_sums(rules, odds.get(rules), sums)
    return found


def type_rows(dealt: Collection[Dealing]) -> list[Row]:
    hands = sum(dealing.hands for dealing in dealt)
    expected: Mapping[HandType, float | None]
    if all(dealing.odds for dealing in dealt):
        expected = expected_types(list(dealt))
    else:
        expected = dict.fromkeys(sorted({kind for dealing in dealt for kind in dealing.rules.ladder}))
    return [
        {"type": hand_type.key, "code": int(hand_type)}
        | _against_odds(sum(dealing.types[hand_type] for dealing in dealt), count, hands)
        for hand_type, count in expected.items()
    ]


def card_rows(dealt: Collection[Dealing]) -> list[Row]:
    cards = sum(dealing.hands for dealing in dealt) * HAND_SIZE
    rows = []
    for card in ALL_CARDS:
        decks = [dealing for dealing in dealt if card < dealing.rules.deck_size]
        if expected := sum(dealing.hands * HAND_SIZE / dealing.rules.deck_size for dealing in decks):
            seen = sum(dealing.cards[card] for dealing in decks)
            rows.append({"card": str(card), "index": int(card)} | _against_odds(seen, expected, cards))
    return rows


def _against_odds(seen: int, expected: float | None, out_of: int) -> Row:
    return {
        "seen": seen,
        "expected": None if expected is None else round(expected, 4),
        "share": share(seen, out_of),
        "chance": None if expected is None else share(expected, out_of),
    }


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
    lambda selection: type_rows(dealings(selection, with_cards=False).values()),
    tiebreak="code",
)
CARDS = Report(
    "cards",
    "How often each card was dealt, against chance.",
    [Column("card", _("Card"), Kind.TEXT), *_FIGURES],
    lambda selection: card_rows(dealings(selection).values()),
    tiebreak="index",
)
