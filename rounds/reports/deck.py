"""What was dealt, against the exact odds of the rules that each round was played under."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from rounds.checking.fairness.evidence import Dealing, expected_types
from rounds.jobs.odds import request_odds
from rounds.reports.report import HELD, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import deck_sums
from rules import HandType
from rules.engine.cards import ALL_CARDS, HAND_SIZE
from rules.engine.odds import census_key
from rules.models import RuleVersion
from rules.queries import known_odds


def dealings(selection: Selection, *, with_cards: bool) -> dict[int, Dealing]:
    """What was dealt, by the id of each stored rule set. Those with the same odds share one `Dealing`.

    Counting odds takes about a second, so any that are missing are left to the worker.
    """
    totals = deck_sums(selection, with_cards=with_cards)
    rule_sets = {
        pk: version.named.rule_set for pk, version in RuleVersion.objects.in_bulk(list(totals)).items()
    }
    odds = known_odds(rule_sets.values())
    if missing := set(rule_sets.values()) - odds.keys():
        request_odds(missing)
        odds |= known_odds(missing)
    alike = defaultdict(list)
    for pk, rules in rule_sets.items():
        alike[census_key(rules), odds[rules].banker_wins if rules in odds else None].append(pk)
    found: dict[int, Dealing] = {}
    for ids in alike.values():
        sums: Counter[str] = Counter()
        for pk in ids:
            sums.update(totals[pk])
        rules = rule_sets[ids[0]]
        found |= dict.fromkeys(ids, Dealing.from_sums(rules, odds.get(rules), sums))
    return found


def distinct(by_rules: dict[int, Dealing]) -> list[Dealing]:
    return list({id(dealing): dealing for dealing in by_rules.values()}.values())


def type_rows(selection: Selection) -> list[Row]:
    return type_rows_of(distinct(dealings(selection, with_cards=False)))


def type_rows_of(dealt: list[Dealing]) -> list[Row]:
    hands = sum(dealing.hands for dealing in dealt)
    expected: Mapping[HandType, float | None]
    if all(dealing.odds for dealing in dealt):
        expected = expected_types(dealt)
    else:
        expected = dict.fromkeys(sorted({kind for dealing in dealt for kind in dealing.rules.ladder}))
    return [
        {"type": hand_type.key, "code": int(hand_type)}
        | _against_odds(sum(dealing.types[hand_type] for dealing in dealt), count, hands)
        for hand_type, count in expected.items()
    ]


def card_rows(selection: Selection) -> list[Row]:
    return card_rows_of(distinct(dealings(selection, with_cards=True)))


def card_rows_of(dealt: list[Dealing]) -> list[Row]:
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


_ODDS = [
    Column(
        "expected",
        _("Expected"),
        Kind.NUMBER,
        "By the exact odds. Null while they are being counted.",
        nullable=True,
    ),
    Column("share", _("Share"), Kind.SHARE, "`seen`, as a share of all."),
    Column("chance", _("Exact odds"), Kind.SHARE, "`expected`, as a share of all.", nullable=True),
]
HAND_TYPES = Report(
    "hand-types",
    [
        Column("type", _("Hand type"), Kind.TEXT),
        Column("seen", _("Seen"), Kind.COUNT, "Hands.", HELD),
        *_ODDS,
    ],
    type_rows,
    tiebreak="code",
)
CARDS = Report(
    "cards",
    [Column("card", _("Card"), Kind.TEXT), Column("seen", _("Seen"), Kind.COUNT), *_ODDS],
    card_rows,
    tiebreak="index",
)
