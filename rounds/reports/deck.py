"""What was dealt, against the exact odds of the rules that each round was played under."""

from django.utils.translation import gettext_lazy as _

from rounds.fairness.evidence import Dealing, expected_types
from rounds.reports.report import Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import deck_sums
from rules.engine.cards import DECK, HAND_SIZE
from rules.models import RuleVersion
from rules.services import odds_for


def dealings(selection: Selection, *, with_cards: bool) -> dict[int, Dealing]:
    """What was dealt under each stored rule set, by the rule set's id."""
    totals = deck_sums(selection, with_cards=with_cards)
    found = {}
    for pk, version in RuleVersion.objects.in_bulk(list(totals)).items():
        rules = version.named.rule_set
        found[pk] = Dealing.from_sums(rules, odds_for(rules), totals[pk])
    return found


def type_rows(selection: Selection) -> list[Row]:
    return type_rows_of(list(dealings(selection, with_cards=False).values()))


def type_rows_of(dealt: list[Dealing]) -> list[Row]:
    hands = sum(dealing.hands for dealing in dealt)
    return [
        {"type": hand_type.key, "code": int(hand_type)}
        | _against_odds(sum(dealing.types[hand_type] for dealing in dealt), expected, hands)
        for hand_type, expected in expected_types(dealt).items()
    ]


def card_rows(selection: Selection) -> list[Row]:
    return card_rows_of(list(dealings(selection, with_cards=True).values()))


def card_rows_of(dealt: list[Dealing]) -> list[Row]:
    cards = sum(dealing.hands for dealing in dealt) * HAND_SIZE
    rows = []
    for card in DECK:
        decks = [dealing for dealing in dealt if card < dealing.rules.deck_size]
        if expected := sum(dealing.hands * HAND_SIZE / dealing.rules.deck_size for dealing in decks):
            seen = sum(dealing.cards[card] for dealing in decks)
            rows.append({"card": str(card), "index": int(card)} | _against_odds(seen, expected, cards))
    return rows


def _against_odds(seen: int, expected: float, out_of: int) -> Row:
    return {
        "seen": seen,
        "expected": round(expected, 4),
        "share": share(seen, out_of),
        "chance": share(expected, out_of),
    }


_ODDS = [
    Column("expected", _("Expected"), Kind.NUMBER, "By the exact odds."),
    Column("share", _("Share"), Kind.SHARE, "`seen`, as a share of all."),
    Column("chance", _("Exact odds"), Kind.SHARE, "`expected`, as a share of all."),
]
HAND_TYPES = Report(
    "hand-types",
    [Column("type", _("Hand type"), Kind.TEXT), Column("seen", _("Seen"), Kind.COUNT, "Hands.", {}), *_ODDS],
    type_rows,
    tiebreak="code",
)
CARDS = Report(
    "cards",
    [Column("card", _("Card"), Kind.TEXT), Column("seen", _("Seen"), Kind.COUNT), *_ODDS],
    card_rows,
    tiebreak="index",
)
